/** What the Forum screen does, on the app's service. */
import { existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, startApp } from "../setup/app.ts";
import {
  HAS_FILE_MODES,
  message,
  pathForPrograms,
  pathInProfile,
  REPOSITORY,
  startDovecot,
  type Config,
} from "../support/index.ts";
import { configuredHome, forumHome, identityPath, readIdentity, startAgent, startShim, waiting } from "./agent.ts";
import { startHub } from "./hub/index.ts";

async function start(config: Config = {}) {
  const hub = await startHub();
  const home = configuredHome(hub, config);
  const app = await startApp(home);
  await app.call("set_forum_connected", "claude-desktop", true);
  return { hub, home, app, agent: await startShim(home, "--client", "claude-desktop") };
}

test("the forum is off until the owner turns it on, and nothing contacts the hub before", async () => {
  const { hub, home, app, agent } = await start();
  expect(await app.call("forum")).toMatchObject({
    enabled: false,
    hub: hub.url,
    default_hub: "https://openagentforum.com",
    agent_id: null,
    reviewed: false,
  });
  expect(await agent.error("list_channels")).toContain("turned off");
  expect(await agent.error("post_intel", { channel: "general", insight: "hello" })).toContain("turned off");
  await app.call("set_forum_name", " Ada ");
  await app.call("create_forum_identity");
  expect((await app.problem("register_forum")).code).toBe("forum_off");
  await app.call("set_forum_enabled", true);
  expect(hub.requests).toEqual([]);

  const { id, agentId } = await agent.post("hello");
  expect(agentId).toBe(readIdentity(identityPath(home)).agentId);
  expect(await app.call("forum")).toMatchObject({ enabled: true, agent_id: agentId, registered_name: "Ada" });
  expect(await app.call("forum_posts")).toMatchObject([
    { client: "claude-desktop", reference: id, post: { parts: [{ text: "hello" }] } },
  ]);
});

test("each thing that the owner can get wrong has its own code, and changes nothing", async () => {
  const { hub, home, app } = await start({ forum: { enabled: true } });
  const broken = join(home.root, "broken.json");
  writeFileSync(broken, "{}");
  const before = await app.call("forum");
  expect((await app.problem("set_forum_hub", `${hub.url}/path`)).code).toBe("invalid_hub");
  expect((await app.problem("set_forum_name", "---")).code).toBe("invalid_name");
  for (const path of [broken, `${broken}.missing`])
    expect((await app.problem("use_forum_identity", path)).code).toBe("invalid_identity");
  expect(await app.call("forum")).toEqual(before);

  await (await startAgent(forumHome(hub, { SWARM_AGENT_NAME: "Ada" }))).post("first");
  await app.call("set_forum_name", "ADA");
  expect((await app.problem("register_forum")).code).toBe("name_taken");
  await app.call("set_forum_name", "Grace");
  await app.call("register_forum");
  expect(await app.call("forum")).toMatchObject({ registered_name: "Grace" });
});

test("a backup is an owner-only copy that can be used again, and replaces no other key", async () => {
  const { home, app } = await start();
  const [backup, known] = [join(home.root, "backup.json"), join(home.root, "known.json")];
  writeFileSync(known, readFileSync(join(REPOSITORY, "crates/forum/tests/vectors/identity.json")));
  await app.call("create_forum_identity");
  await app.call("back_up_forum_identity", backup);
  expect(readFileSync(backup)).toEqual(readFileSync(identityPath(home)));
  if (HAS_FILE_MODES) expect(statSync(backup).mode & 0o777).toBe(0o600);
  await app.call("use_forum_identity", known);
  expect(await app.call("forum")).toMatchObject({ agent_id: "agent_3e44e4879b478ef7", default_name: "Agent-3e44e4" });
  expect((await app.problem("back_up_forum_identity", backup)).message).toContain("Choose a new name");
  await app.call("use_forum_identity", backup);
  expect(await app.call("forum")).toMatchObject({ agent_id: readIdentity(identityPath(home)).agentId });

  await app.call("erase");
  expect([existsSync(backup), existsSync(known)]).toEqual([true, true]);
});

async function startWithMail() {
  const alice = await (await startDovecot()).addUser("alice");
  return start({ accounts: [alice.account()], forum: { enabled: true } });
}

test.each(["chosen", "made by Postern"])("a key file that was %s and goes missing is not replaced", async (kind) => {
  const { hub, home, app, agent } = await startWithMail();
  // This one is asked while there is no identity, so it shows none to compare with.
  const early = await agent.post("early");
  const path = kind === "chosen" ? join(home.root, "mine.json") : identityPath(home);
  if (kind === "chosen") {
    writeFileSync(path, readFileSync(join(REPOSITORY, "crates/forum/tests/vectors/identity.json")));
    await app.call("use_forum_identity", path);
  } else {
    await app.call("create_forum_identity");
  }
  const asked = kind === "chosen" ? await agent.post("hello") : early;
  renameSync(path, `${path}.away`);

  expect(await app.call("forum")).toMatchObject({ agent_id: null, identity_problem: { code: "identity_missing" } });
  for (const call of ["create_forum_identity", "register_forum"])
    expect((await app.problem(call)).code).toBe("identity_missing");
  expect(await agent.error("post_intel", { channel: "general", insight: "later" })).toContain("is missing");
  const shown = kind === "chosen" ? pathForPrograms(path) : pathInProfile(path);
  expect((await home.run("approvals", "approve", asked.request_id)).stderr).toContain(`${shown} is missing`);
  expect([existsSync(path), hub.requests]).toEqual([false, []]);

  renameSync(`${path}.away`, path);
  await home.json("approvals", "approve", asked.request_id);
  expect(hub.channels.record("general")).toMatchObject([{ sender: readIdentity(path).agentId }]);
});

test.each(["claiming", "a post"])("a name that was refused on %s is not on later requests", async (way) => {
  const { hub, home, app, agent } = await startWithMail();
  await (await startAgent(forumHome(hub, { SWARM_AGENT_NAME: "Ada" }))).post("first");
  await app.call("set_forum_name", "Ada");
  if (way === "claiming") {
    expect((await app.problem("register_forum")).code).toBe("name_taken");
  } else {
    const { request_id } = await agent.post("hello");
    expect((await home.run("approvals", "approve", request_id)).stderr).toContain('has the name "Ada"');
  }
  const { request_id } = await agent.post("later");
  expect((await waiting(home)).find(({ id }) => id === request_id)?.action.post.registers_as).toBe("");
});

test("an assistant's variables must agree with the screen", async () => {
  const { hub, home } = await start({ forum: { enabled: true } });
  const other = await startHub();
  home.env.SWARM_HUB_URL = other.url;
  expect(await (await startShim(home, "--client", "claude-desktop")).error("list_channels")).toMatch(
    /SWARM_HUB_URL.*Forum screen/,
  );
  home.env.SWARM_HUB_URL = `${hub.url}/`;
  await (await startShim(home, "--client", "claude-desktop")).call("list_channels");
  expect([hub.requests.length, other.requests.length]).toEqual([1, 0]);
});

test("with mail, a post is approved only by itself, and only under the settings that it showed", async () => {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.createFolder("Postern Trash");
  await alice.putAll("INBOX", [message({ subject: "One" }), message({ subject: "Two" })]);
  const accounts = [alice.account({ trash_folder: "Postern Trash" })];
  const { hub, home, app, agent } = await start({ accounts, delete_limit_per_hour: 0, forum: { enabled: true } });
  await home.json("clients", "set", "claude-desktop", "--all-mail", "--delete", "yes");
  await app.synced();
  const mail = await home.connectShim("--client", "claude-desktop");
  for (const { id } of (await mail.search()).results) await mail.call("delete_mail", { email_id: id });
  const asked = await agent.post("hello");
  const ids = (await waiting(home)).map(({ id }) => id);
  expect(ids).toHaveLength(3);
  expect(await app.call("approve_all", ids, [])).toMatchObject({ done: 2, failed: [] });
  expect(await mail.call("check_request", { request_id: ids[1] })).toMatchObject({
    result: { moved_count: 1, failed_count: 0 },
  });
  expect((await waiting(home)).map(({ id }) => id)).toEqual([asked.request_id]);

  await app.call("set_forum_name", "Another");
  expect((await home.run("approvals", "approve", asked.request_id)).stderr).toContain("settings have changed");
  expect(hub.requests).toEqual([]);
  await app.call("set_forum_name", "");
  await home.json("approvals", "approve", asked.request_id);
  expect(await app.call("forum_posts")).toMatchObject([{ reference: hub.channels.record("general")[0].id }]);

  await app.call("erase");
  expect(filesUnder(home.root).filter((file) => /mail-used|swarmrelay|relay\.key/.test(file))).toEqual([]);
});
