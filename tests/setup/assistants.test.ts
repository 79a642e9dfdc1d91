/** Each assistant's entry, started as that assistant would start it. `crates/setup` tests how the files are edited. */
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import {
  connectHttp,
  connectStdio,
  createHome,
  executableOf,
  message,
  pathInProfile,
  SETTINGS_FOLDER,
  startableFrom,
  startDovecot,
  until,
  type Home,
} from "../support/index.ts";
import { startApp } from "./app.ts";

interface Entry {
  command: string | string[];
  args?: string[];
  env?: Record<string, string>;
  environment?: Record<string, string>;
}

const FILES = {
  "claude-desktop": [`${SETTINGS_FOLDER}/Claude/claude_desktop_config.json`, "mcpServers"],
  "claude-code": [".claude.json", "mcpServers"],
  cursor: [".cursor/mcp.json", "mcpServers"],
  "vs-code": [`${SETTINGS_FOLDER}/Code/User/mcp.json`, "servers"],
  codex: [".codex/config.toml", "mcp_servers"],
  "open-code": [".config/opencode/opencode.json", "mcp"],
} as const;
type Name = keyof typeof FILES;

function entries(home: Home, name: Name): Record<string, Entry> {
  const [file, key] = FILES[name];
  const input = readFileSync(join(home.root, file), "utf8");
  const fromToml = ["-c", "import json, sys, tomllib; print(json.dumps(tomllib.loads(sys.stdin.read())))"];
  return JSON.parse(name === "codex" ? execFileSync("/usr/bin/python3", fromToml, { input, encoding: "utf8" }) : input)[
    key
  ];
}

/** An assistant passes on little but HOME. */
function start(home: Home, entry: Entry) {
  const [command, ...args] = [entry.command, entry.args ?? []].flat();
  return connectStdio(startableFrom(command), args, { HOME: home.root, ...entry.env, ...entry.environment });
}

async function setUp() {
  const mary = await (await startDovecot()).addUser("mary");
  await mary.put("INBOX", message({ subject: "Lunch" }));
  const home = createHome({ accounts: [mary.account()] });
  const app = await startApp(home);
  await app.synced();
  return { home, app };
}

test("every assistant is noticed, reaches the mail through its entry, and is shut out by disconnecting", async () => {
  const { home, app } = await setUp();

  for (const name of Object.keys(FILES) as Name[]) {
    const file = join(home.root, FILES[name][0]);
    const before = name === "codex" ? "# Mine.\n" : '{\n  "theme": "dark"\n}\n';
    expect(await app.assistant(name)).toMatchObject({ installed: false, connected: false });
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, before);
    await app.call("connect", name);
    expect(await app.assistant(name)).toMatchObject({ installed: true, connected: true, last_seen: null });
    const [{ token }] = await home.json<{ token: string }>("clients", "token", name);
    expect(readFileSync(file, "utf8")).not.toContain(token);

    const assistant = await start(home, entries(home, name).postern);
    await assistant.client.listTools();
    await until(async () => (await app.assistant(name))?.last_seen !== null);
    expect(await assistant.subjects()).toEqual(["Lunch"]);

    await app.call("disconnect", name);
    expect([readFileSync(file, "utf8"), (await app.assistant(name))?.connected]).toEqual([before, false]);
    expect(await assistant.error("search_emails")).not.toContain("Lunch");
  }
});

test("an assistant that is connected to the forum alone sees no mail until it is connected to that too", async () => {
  const { home, app } = await setUp();
  await app.call("set_forum_connected", "cursor", true);
  const forum = entries(home, "cursor")["postern-forum"];
  expect(Object.keys(entries(home, "cursor"))).toEqual(["postern-forum"]);
  expect(await app.assistant("cursor")).toMatchObject({ connected: false, forum: true, grant: { accounts: [] } });
  const { tools } = await (await start(home, forum)).client.listTools();
  expect(tools.map(({ name }) => name)).toContain("read_channel");
  const mail = await start(home, { ...forum, args: ["mail", "--client", "cursor"] });
  expect(JSON.stringify(await mail.raw("search_emails"))).not.toContain("Lunch");

  await app.call("connect", "cursor");
  expect([await mail.subjects(), await app.assistant("cursor")]).toMatchObject([["Lunch"], { forum: true }]);
  await app.call("set_forum_connected", "cursor", false);
  expect(Object.keys(entries(home, "cursor"))).toEqual(["postern"]);
  expect(await app.assistant("cursor")).toMatchObject({ connected: true, grant: { may_use_forum: false } });
});

test("a broken settings file is left alone and reported, and never keeps a token alive", async () => {
  const { home, app } = await setUp();
  const file = join(home.root, FILES["claude-desktop"][0]);
  await app.call("connect", "claude-desktop");
  const claude = await start(home, entries(home, "claude-desktop").postern);
  expect(await claude.subjects()).toEqual(["Lunch"]);
  writeFileSync(file, "{ oops");

  expect(await app.assistant("claude-desktop")).toMatchObject({ connected: true, fault: { code: "assistant_config" } });
  expect((await app.problem("disconnect", "claude-desktop")).message).toContain(pathInProfile(file));
  expect(await claude.error("search_emails")).not.toContain("Lunch");
  expect(await app.problem("connect", "claude-desktop")).toMatchObject({ code: "assistant_config" });
  expect([readFileSync(file, "utf8"), (await app.assistant("claude-desktop"))?.grant]).toEqual(["{ oops", null]);
});

test("no entry is written that could not start", async () => {
  const { home, app } = await setUp();
  rmSync(executableOf(join(app.folder, "postern-mcp")));

  expect(await app.problem("connect", "cursor")).toMatchObject({ code: "not_installed" });
  expect(existsSync(join(home.root, ".cursor"))).toBe(false);
});

test("the settings to copy work as they are, and only those for HTTP hold the token", async () => {
  const { home, app } = await setUp();
  await app.call("connect", "other");
  const settings = await app.call<{ kind: string; text: string }[]>("manual_settings", "other");
  const text = Object.fromEntries(settings.map(({ kind, text }) => [kind, text]));
  const { url, headers } = JSON.parse(text.http).mcpServers.postern;
  const token = headers.Authorization.replace("Bearer ", "");

  for (const assistant of [
    await start(home, JSON.parse(text.stdio).mcpServers.postern),
    await start(home, parseYaml(text.hermes).mcp_servers.postern),
    await start(home, JSON.parse(text.open_claw).mcp.servers.postern),
    await connectHttp(url, token),
  ]) {
    expect(await assistant.subjects()).toEqual(["Lunch"]);
  }
  expect(settings.filter(({ text }) => text.includes(token))).toMatchObject([{ kind: "http" }]);
});
