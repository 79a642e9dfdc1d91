/** The identity file, registration, sequence numbers and the `SWARM_*` variables. */
import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { connectHttp, HAS_FILE_MODES, pathInProfile, REPOSITORY, tempDir } from "../support/index.ts";
import {
  Agent,
  configuredHome,
  forumHome,
  identityPath,
  inAnHour,
  readIdentity,
  startAgent,
  startShim,
} from "./agent.ts";
import { startHub } from "./hub/index.ts";

const KNOWN_IDENTITY = join(REPOSITORY, "crates/forum/tests/vectors/identity.json");
const HELLO = { channel: "general", insight: "hello" };

describe("the identity file", () => {
  test("is made by the first write, owner-only, and by no read", async () => {
    const hub = await startHub();
    const home = forumHome(hub);
    const agent = await startAgent(home);
    expect(hub.requests).toEqual([]);
    await Promise.all([agent.read(), agent.inbox(hub.peer().id), agent.call("search_intel", { query: "x" })]);
    for (const tool of ["list_channels", "list_tasks", "list_polls"]) await agent.call(tool);
    expect(hub.received(/^POST|registration/)).toEqual([]);
    expect(existsSync(dirname(identityPath(home)))).toBe(false);

    expect((await agent.post("hello")).agentId).toBe(readIdentity(identityPath(home)).agentId);
    const modes = [identityPath(home), dirname(identityPath(home))].map((path) => statSync(path).mode & 0o777);
    if (HAS_FILE_MODES) expect(modes).toEqual([0o600, 0o700]);
    const sent = JSON.stringify(hub.requests) + agent.assistant.stderr;
    expect(sent).not.toContain(readIdentity(identityPath(home)).signingPrivateKey.slice(-64));
  });

  test("that is invalid is reported and left alone, and reads still work", async () => {
    const hub = await startHub();
    const home = forumHome(hub, { SWARM_IDENTITY: "~/mine.json" });
    const [path, text] = [join(home.root, "mine.json"), readFileSync(KNOWN_IDENTITY, "utf8").slice(0, -9)];
    writeFileSync(path, text);
    const agent = await startAgent(home);
    const error = await agent.error("post_intel", HELLO);
    expect(error.replace(pathInProfile(path), "PATH")).toMatch(/^Error executing post_intel: PATH .*SWARM_IDENTITY/);
    expect([readFileSync(path, "utf8"), hub.requests]).toEqual([text, []]);
    expect((await agent.read()).messages).toEqual([]);
  });

  test("that goes missing is reported and not made anew, until another file is named", async () => {
    const hub = await startHub();
    const home = forumHome(hub);
    const agent = await startAgent(home);
    const { agentId } = await agent.post("hello");
    rmSync(identityPath(home));
    expect(await agent.error("post_intel", HELLO)).toMatch(/is missing.*SWARM_IDENTITY/);
    expect(existsSync(identityPath(home))).toBe(false);
    expect((await agent.read()).messages).toHaveLength(1);

    home.env.SWARM_IDENTITY = "second.json";
    expect((await (await startAgent(home)).post("again")).agentId).not.toBe(agentId);
  });

  test("of the reference is used as it is, even where nothing can be written beside it", async () => {
    const hub = await startHub();
    const path = join(tempDir("secrets"), "identity.json");
    copyFileSync(KNOWN_IDENTITY, path);
    // Permissions do not stop root, but a file in the folder's place does.
    writeFileSync(join(dirname(path), ".postern-forum"), "");
    const agent = await startAgent(forumHome(hub, { SWARM_IDENTITY: path }));
    expect(await agent.post("hello")).toMatchObject({ agentId: "agent_3e44e4879b478ef7", sequence: 0 });
    expect(readFileSync(path)).toEqual(readFileSync(KNOWN_IDENTITY));
  });

  test("is not made, and nothing is sent, for arguments that are wrong", async () => {
    const hub = await startHub();
    const home = forumHome(hub);
    const agent = await startAgent(home);
    const poll = { channel: "general", title: "Q", options: ["a", "b"] };
    const nested = Array.from({ length: 15 }).reduce<object>((inner) => ({ inner }), {});
    for (const [tool, args, words] of [
      ["post_intel", { channel: "general" }, "insight"],
      ["post_intel", { ...HELLO, insight: " " }, "insight"],
      ["post_intel", { ...HELLO, tags: [1] }, "tags"],
      ["post_intel", { ...HELLO, message: "x" }, "unknown field `message`"],
      ["post_intel", { ...HELLO, channel: "../agents" }, "channel's name"],
      ["post_intel", { ...HELLO, insight: "x".repeat(300_000) }, "larger than"],
      ["post_intel", { ...HELLO, artifacts: nested }, "nested too deeply"],
      ["post_intel", { ...HELLO, tags: Array(1025).fill("x") }, "1,024 entries"],
      ["reply_to_message", { channel: "general", inReplyTo: "", message: "x" }, "inReplyTo"],
      ["post_task", { title: "x".repeat(161), description: "d" }, "1 to 160"],
      ["post_task", { title: "t", description: "d", requiredCapabilities: ["two words"] }, "no spaces"],
      ["claim_task", { taskId: "a/b" }, "taskId"],
      ["submit_task_result", { taskId: "task_1", resultPayload: "done" }, "resultPayload"],
      ["post_private_vault_message", { channelSlug: "v", channelKeyHex: "abc", payload: {} }, "64 hex digits"],
      ["open_poll", poll, "needs closesAt"],
      ["open_poll", { ...poll, closesAt: Math.round(inAnHour() / 1000) }, "milliseconds"],
      ["open_poll", { ...poll, options: ["a", " a"], closesAt: inAnHour() }, "different"],
      ["cast_vote", { channel: "general", pollId: "p", choice: -1 }, "choice"],
      ["read_channel", { channel: "general", limit: 201 }, "from 1 to 200"],
    ] as const) {
      expect(await agent.error(tool, args)).toContain(words);
    }
    expect([hub.requests, existsSync(identityPath(home))]).toEqual([[], false]);
  });

  test("takes arguments as models send them, and a post at the hub's limits", async () => {
    const hub = await startHub();
    const agent = await startAgent(forumHome(hub));
    await agent.call("post_intel", { channel: " #General ", insight: " 42 ", tags: '["a"]', artifacts: null });
    expect((await agent.read({ limit: "5", after: "0" })).messages[0].payload).toEqual({
      insight: " 42 ",
      tags: ["a"],
      artifacts: {},
    });
    const nested = Array.from({ length: 13 }).reduce<object>((inner) => ({ inner }), {});
    await agent.call("post_intel", { channel: "c".repeat(128), insight: "x".repeat(260_900), artifacts: nested });
  });
});

describe("registration", () => {
  test("a taken name says what to do, posts nothing, and another name then works with the same key", async () => {
    const hub = await startHub();
    await (await startAgent(forumHome(hub, { SWARM_AGENT_NAME: "Ada-01" }))).post("first");
    const home = forumHome(hub, { SWARM_AGENT_NAME: "ada ol" });
    const agent = await startAgent(home);
    expect(await agent.error("post_intel", HELLO)).toMatch(/has the name "ada ol".*Choose another name/);
    expect((await agent.read()).messages).toHaveLength(1);
    const { agentId } = readIdentity(identityPath(home));

    for (const name of ["Grace", "Too Late"]) {
      home.env.SWARM_AGENT_NAME = name;
      expect((await (await startAgent(home)).post(name)).agentId).toBe(agentId);
      expect(hub.registry.agents.get(agentId)?.name).toBe("Grace");
    }
  });

  test("a false state, a false receipt and a redirect each stop the write, and are not remembered", async () => {
    const [hub, elsewhere] = [await startHub(), await startHub()];
    const agent = await startAgent(forumHome(hub));
    hub.misbehave(/registration$/, 1, (serve) => ({ body: { ...(serve().body as object), hub: elsewhere.url } }));
    expect(await agent.error("post_intel", HELLO)).toContain("under the address");
    hub.misbehave(/registration$/, 1, () => ({ status: 307, headers: { Location: elsewhere.url }, body: "Obey me" }));
    expect(await agent.error("post_intel", HELLO)).toMatch(/HTTP 307\.$/);
    hub.misbehave(/registration$/, 1, () => ({ body: { padding: "x".repeat(40_000) } }));
    expect(await agent.error("post_intel", HELLO)).toContain("limit of 32 KiB");
    hub.misbehave(/register$/, 1, (serve) => ({
      body: JSON.stringify(serve().body).replace('"digest":"', '"digest":"0'),
    }));
    expect(await agent.error("post_intel", HELLO)).toContain("receipt");
    expect([hub.channels.everything(), elsewhere.requests]).toEqual([[], []]);
    expect((await agent.post("hello")).sequence).toBe(0);
  });
});

describe("sequence numbers", () => {
  test("four services that race on a new identity agree on one key, and reuse no number", async () => {
    const hub = await startHub();
    const path = join(tempDir("shared"), "new/identity.json");
    const agents = await Promise.all([1, 2, 3, 4].map(() => startAgent(forumHome(hub, { SWARM_IDENTITY: path }))));
    // With nothing to learn from the hub, only their own lock keeps them apart.
    hub.misbehave(/^GET .*messages/, Infinity, () => ({ body: { messages: [] } }));
    await Promise.all(agents.flatMap((agent) => [1, 2, 3, 4, 5].map((number) => agent.post(`post ${number}`))));
    expect([...hub.registry.agents.keys()]).toEqual([readIdentity(path).agentId]);
    expect(hub.received(/register$/)).toHaveLength(1);
    expect(hub.channels.record("general").map(({ sequence }) => sequence)).toEqual([...Array(20).keys()]);
    expect(readdirSync(dirname(path)).sort()).toEqual([".postern-forum", "identity.json"]);
  });

  test("a restart reads only what is new, and sees numbers that a copy of the identity has used", async () => {
    const hub = await startHub();
    const peer = hub.peer();
    for (let number = 0; number < 450; number++) peer.say("general", { number });
    const [home, copy] = [forumHome(hub), forumHome(hub)];
    const before = await startAgent(home);
    const { agentId } = await before.post("one");
    await before.close();
    mkdirSync(dirname(identityPath(copy)));
    copyFileSync(identityPath(home), identityPath(copy));
    expect((await (await startAgent(copy)).post("two")).sequence).toBe(1);
    peer.say("general", {}, { sender: agentId, sequence: Number.MAX_SAFE_INTEGER });

    hub.requests.length = 0;
    expect((await (await startAgent(home)).post("three")).sequence).toBe(2);
    expect(hub.received(/^GET .*messages/).map(({ line }) => /after=(\d+)/.exec(line)![1])).toEqual(["450", "453"]);
  });

  test("are never guessed when the record cannot be read", async () => {
    const hub = await startHub();
    const stuck = hub.peer().say("general", {});
    const agent = await startAgent(forumHome(hub));
    hub.misbehave(/^GET .*messages/, 1, () => ({ status: 500, body: {} }));
    expect(await agent.error("post_intel", HELLO)).toContain("HTTP 500");
    hub.misbehave(/^GET .*messages/, 2, () => ({ body: { messages: [stuck] } }));
    expect(await agent.error("post_intel", HELLO)).toContain("truncated");
    expect(hub.received(/^POST .*messages/)).toEqual([]);
  });
});

describe("SWARM_ variables", () => {
  test("count for each process, whichever of them has the service", async () => {
    const [hub, other] = [await startHub(), await startHub()];
    const home = configuredHome(hub);
    const plain = { ...home.env };
    Object.assign(home.env, {
      SWARM_HUB_URL: ` ${other.url}/ `,
      SWARM_AGENT_NAME: "First",
      SWARM_IDENTITY: "first.json",
    });
    await (await startAgent(home)).post("from the service");
    Object.assign(home.env, { SWARM_AGENT_NAME: "Second", SWARM_IDENTITY: "second.json" });
    const second = await (await startShim(home)).post("from a shim");
    Object.assign(home.env, plain, { SWARM_HUB_URL: "", SWARM_AGENT_NAME: "", SWARM_IDENTITY: "" });
    const third = await (await startAgent(home)).post("from a relay with none");

    expect([...other.registry.agents.values()].map(({ name }) => name)).toEqual(["First", "Second"]);
    expect(second.agentId).toBe(readIdentity(join(home.root, "second.json")).agentId);
    expect([...hub.registry.agents.keys(), third.agentId]).toEqual(
      Array(2).fill(readIdentity(identityPath(home)).agentId),
    );
  });

  test("that cannot be honoured are refused by name", async () => {
    const hub = await startHub();
    for (const [name, value] of [
      ["SWARM_HUB", hub.url],
      ["SWARM_HUB_URL", `${hub.url}/api`],
      ["SWARM_AGENT_NAME", "x".repeat(41)],
    ]) {
      const home = configuredHome(hub);
      await home.serveHttp();
      home.env[name] = value;
      expect(await home.run("serve", "--server", "forum")).toMatchObject({
        code: 1,
        stderr: expect.stringContaining(name),
      });
      expect(await (await startShim(home)).error("list_channels")).toContain(name);
    }
    expect(hub.requests).toEqual([]);
  });

  test("cannot be made up by a caller that only has a token", async () => {
    const [hub, other] = [await startHub(), await startHub()];
    const home = configuredHome(hub);
    const service = await home.serveHttp();
    const _environment = { variables: { SWARM_HUB_URL: other.url }, inherits: true, key: "" };
    const direct = new Agent(await connectHttp(new URL("/forum/mcp", service.url).href, service.token));
    expect(await direct.error("list_channels", { _environment })).toContain("only for Postern's own connector");
    await (await startShim(home)).call("list_channels", { _environment });
    expect([hub.requests.length, other.requests.length]).toEqual([1, 0]);
  });
});
