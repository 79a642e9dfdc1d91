/** One assistant does not get another's grant by naming it, or by reading Postern's files. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, startApp } from "../setup/app.ts";
import {
  connectCommand,
  createHome,
  executableOf,
  message,
  pathForPrograms,
  programPath,
  startDovecot,
  tempDir,
  UNDER_WINE,
} from "../support/index.ts";
import { startedBy, throughShell } from "../support/stand-in.ts";

async function setUp(...clients: string[]) {
  const mary = await (await startDovecot()).addUser("mary");
  await mary.put("INBOX", message({ subject: "Lunch" }));
  const home = createHome({ accounts: [mary.account()] });
  const app = await startApp(home);
  await app.synced();
  for (const client of clients) await app.call("connect", client);
  const folder = tempDir("programs");
  const at = (path: string) => join(folder, path);
  const shown = (path: string) => pathForPrograms(executableOf(at(path)));
  const shim = (client: string) => [programPath("postern-mcp"), "--client", client];
  const start = (path: string, command: string[]) => connectCommand(startedBy(at(path), command), home.env);
  const questions = async () => (await app.call<{ starter_questions: unknown[] }>("overview")).starter_questions;
  return { home, app, at, shown, shim, start, questions };
}

test("no file in the app's home holds a token", async () => {
  const { home, app } = await setUp("codex", "other");
  expect(await (await home.connectShim("--client", "codex")).subjects()).toEqual(["Lunch"]);
  for (const client of ["codex", "other"]) expect(app.filesShowing(await app.call("token", client))).toEqual([]);

  const run = join(home.dir, "run");
  const texts = filesUnder(run).map((file) => readFileSync(join(run, file), "utf8"));
  for (const word of texts.join(" ").match(/[\w-]{12,}/g) ?? []) {
    const response = await fetch(app.mailUrl(), { method: "POST", headers: { Authorization: `Bearer ${word}` } });
    expect(response.status).toBe(401);
  }
});

test("another program is refused until the owner answers, even if it comes first", async () => {
  const { app, shown, shim, start, questions } = await setUp("claude-code");
  const codex = await start("bin/codex", throughShell(shim("claude-code")));
  expect(await codex.error("search_emails")).toContain(
    `does not know ${shown("bin/codex")} as the assistant claude-code`,
  );
  expect(await app.assistant("claude-code")).toMatchObject({ last_seen: null });
  expect(await (await start("bin/claude", shim("claude-code"))).subjects()).toEqual(["Lunch"]);
  const namesake = await start("elsewhere/claude", shim("claude-code"));
  expect(await namesake.error("search_emails")).toContain("ask the user to allow this program");
  expect(await questions()).toEqual([
    { client: "claude-code", program: shown("bin/codex"), looks_like: "codex", known: [shown("bin/claude")] },
    {
      client: "claude-code",
      program: shown("elsewhere/claude"),
      looks_like: "claude-code",
      known: [shown("bin/claude")],
    },
  ]);

  await app.call("answer_starter", "claude-code", shown("bin/codex"), false);
  await app.call("answer_starter", "claude-code", shown("elsewhere/claude"), true);
  expect(await codex.error("search_emails")).toContain("The user has refused this program");
  expect([await namesake.subjects(), await questions()]).toEqual([["Lunch"], []]);
  expect(await app.problem("answer_starter", "claude-code", shown("bin/codex"), true)).toMatchObject({
    code: "not_found",
  });
});

test("an update, a wrapper or a restart asks nothing, and a disconnect forgets the program", async () => {
  const { home, app, shim, start } = await setUp("claude-code");
  const old = await start("claude/versions/2.1.9", shim("claude-code"));
  expect(await old.subjects()).toEqual(["Lunch"]);
  await app.quit();
  const again = await startApp(home);
  const wrapped = [...(UNDER_WINE ? ["cmd", "/c"] : ["timeout", "100"]), ...throughShell(shim("claude-code"))];
  expect(await (await start("claude/versions/2.2.10", wrapped)).subjects()).toEqual(["Lunch"]);
  expect(await old.subjects()).toEqual(["Lunch"]);
  expect(await again.call("overview")).toMatchObject({ starter_questions: [] });

  await again.call("disconnect", "claude-code");
  expect(await old.error("search_emails")).toContain("knows no assistant named");
  await again.call("connect", "claude-code");
  expect(await (await start("moved/claude", shim("claude-code"))).subjects()).toEqual(["Lunch"]);
  expect(await old.error("search_emails")).toContain("does not know");
});

test("an assistant of no known name is its first program, and under an interpreter its script", async () => {
  const { home, at, shim, start, questions } = await setUp("other");
  const script = (name: string) => {
    const source = 'require("child_process").spawnSync(process.argv[2], process.argv.slice(3), { stdio: "inherit" });';
    writeFileSync(at(name), source);
    return connectCommand([process.execPath, at(name), ...shim("other")], home.env);
  };
  expect(await (await start("codex", shim("other"))).error("search_emails")).toContain("does not know");
  expect(await (await script("planner.cjs")).subjects()).toEqual(["Lunch"]);
  expect(await (await script("snoop.cjs")).error("search_emails")).toContain("snoop.cjs");
  expect(await questions()).toMatchObject([{ looks_like: "codex" }, { known: [at("planner.cjs")] }]);
});

test("a client that uses its token over HTTP cannot be named by a shim unasked", async () => {
  const { app, shim, start } = await setUp("other");
  expect(await (await app.connectOverHttp("other")).subjects()).toEqual(["Lunch"]);
  expect(await (await start("snoop", shim("other"))).error("search_emails")).toContain("does not know");
});
