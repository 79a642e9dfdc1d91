/** The shim starts the real app for an assistant that, like Codex, ends all the processes in its job object. */
import { linkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ScriptedServer } from "../providers/scripted/index.ts";
import { startApp } from "../setup/app.ts";
import {
  connectStdio,
  createHome,
  executableOf,
  installProgram,
  Program,
  programPath,
  tempDir,
  until,
  type Home,
} from "../support/index.ts";
import { startedBy } from "../support/stand-in.ts";
import { builtProgram } from "./wine.ts";

/** A home whose app has run and is not running, and a shim that has the app beside it. */
async function setUp() {
  const server = await ScriptedServer.start("IMAP4rev1 IDLE");
  server.store.deliver({ subject: "Lunch" }, server.store.inbox);
  const home = createHome({ accounts: [server.account()] });
  const app = await startApp(home);
  await app.synced();
  for (const client of ["codex", "cursor"]) await app.call("connect", client);
  await app.quit();

  const folder = tempDir("installed");
  const shim = join(folder, "postern-mcp");
  installProgram(programPath("postern-mcp"), shim);
  linkSync(builtProgram("postern-desktop"), executableOf(join(folder, "postern-desktop")));
  const codex = async () => {
    const assistant = await connectStdio(shim, ["--client", "codex"], home.env);
    await until(async () => expect(await assistant.subjects()).toEqual(["Lunch"]));
    return assistant;
  };
  return { home, codex };
}

/** It has a job object too, so that what is started as its child ends at clean-up. */
async function startDesktopShell(home: Home): Promise<Program> {
  const [command, ...args] = startedBy(join(tempDir("session"), "session"), ["shell"]);
  const shell = new Program(command, args, { env: home.env });
  await until(() => expect(shell.stdout).toContain("ready"));
  return shell;
}

test("the app becomes a child of the desktop's shell, and serves others after that assistant has ended", async () => {
  const { home, codex } = await setUp();
  const shell = await startDesktopShell(home);
  await (await codex()).close();

  // This shim has no app beside it that it could start.
  const cursor = await home.connectShim("--client", "cursor");
  expect(await cursor.subjects()).toEqual(["Lunch"]);
  await shell.stop("SIGKILL");
  await until(async () => expect(await cursor.error("search_emails")).toContain("not running"));
});

test("with no shell and no way out of the job, the app still serves the assistant, and ends with it", async () => {
  const { home, codex } = await setUp();
  await (await codex()).close();

  const cursor = await home.connectShim("--client", "cursor");
  await until(async () => expect(await cursor.error("search_emails")).toContain("not running"));
});
