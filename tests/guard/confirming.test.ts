/** A command that waits for the owner's click, and all the ways in which that can end. */
import { spawn } from "node:child_process";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { Scene } from "../sequences/scene.ts";
import { startApp, type App, type Question } from "../setup/app.ts";
import { createHome, jsonLines, UNDER_WINE, until, waitsForOwner, type Home, type Program } from "../support/index.ts";

const onShow = (app: App) => app.call<{ number: number; question: Question } | null>("confirmation");

async function waiting(home: Home, ...args: string[]): Promise<Program> {
  const command = home.start("postern", ...args);
  expect(await waitsForOwner(command), command.stderr).toBe(true);
  return command;
}

/** Gives all that comes back. On Windows the socket is a named pipe, which only a Windows program can open. */
function sendToSocket(address: string, line: string): Promise<string> {
  if (UNDER_WINE) {
    const pipe = spawn("wine", ["pipe", address]);
    pipe.stdin.end(line);
    return text(pipe.stdout);
  }
  const socket = connect(address);
  socket.write(line);
  return text(socket);
}

async function pausedApp() {
  const home = createHome();
  const app = await startApp(home);
  await app.call("set_paused", true);
  return { home, app, isPaused: async () => (await app.overview()).paused };
}

test("narrowing, pausing and listing grants need no click", async () => {
  const { home, app } = await Scene.withTrash({ INBOX: ["Lunch"] });
  home.whenAsked = () => app.decline();
  const narrowing = ["--only", "alice@example.com:INBOX", "--days", "7", "--hide-sender", "bank.example"];
  await home.json("clients", "set", "cursor", ...narrowing, "--delete", "no", "--drafts", "no");
  for (const command of ["status", "sync", "clients list", "pause", "clients remove cursor"])
    await home.json(...command.split(" "));
});

test("one click runs one command, and a search prints the mail that the card named", async () => {
  const scene = await Scene.start({ INBOX: ["Lunch"] });
  const { home, app } = scene;
  const [search, same] = [await waiting(home, "query"), await waiting(home, "query")];
  expect(search.stderr).toContain("Waiting for the owner to allow this in Postern's window");
  await scene.alice.put("INBOX", "Subject: Later\r\n\r\nText\r\n");
  await app.synced();
  expect(await app.allow()).toMatchObject({ kind: "query", mail: { count: 1, first: [{ subject: "Lunch" }] } });
  expect(jsonLines((await search.finished).stdout)).toMatchObject([{ subject: "Lunch" }]);
  await app.decline();
  expect(await same.finished).toMatchObject({ code: 1, stdout: "" });
});

test("a grant that changes while its command waits is left as it is", async () => {
  const scene = await Scene.start({ INBOX: ["Lunch"] });
  await scene.setAccess("--days", "30");
  const command = await waiting(scene.home, "clients", "set", "cursor", "--days", "60");
  await scene.setAccess("--days", "7");
  expect(await scene.app.allow()).toMatchObject({ client: "cursor", before: { days: 30 }, after: { days: 60 } });
  expect((await command.finished).stderr).toContain("has changed while it waited");
  expect(await scene.grant()).toMatchObject({ days: 7 });
});

test("Ctrl-C takes the question back, and a late click does not answer the next one", async () => {
  const { home, app, isPaused } = await pausedApp();
  const first = await waiting(home, "activity");
  const { number } = (await onShow(app))!;
  const second = await waiting(home, "resume");
  await first.stop("SIGINT");
  await until(async () => (await onShow(app))?.question.kind === "resume");
  expect(await app.problem("answer_confirmation", number, true)).toMatchObject({ code: "not_found" });
  await second.stop("SIGINT");
  await until(async () => (await onShow(app)) === null);
  expect(await isPaused()).toBe(true);
});

test("quitting the app ends the command", async () => {
  const { home, app } = await pausedApp();
  const command = await waiting(home, "resume");
  await app.quit();
  expect(await command.finished).toMatchObject({ code: 1 });
  expect(command.stderr).toContain("Postern was quit before the owner answered");
  expect((await (await startApp(home)).overview()).paused).toBe(true);
});

test("one click ends a flood, and a program that keeps asking is no longer shown", async () => {
  const { home, app, isPaused } = await pausedApp();
  const flood = Array.from({ length: 12 }, () => home.start("postern", "resume"));
  expect((await Promise.all(flood.map(waitsForOwner))).filter(Boolean)).toHaveLength(5);
  await app.decline();
  for (const command of flood) expect(await command.finished).toMatchObject({ code: 1 });

  home.whenAsked = () => app.decline();
  for (let round = 0; round < 4; round++) expect((await home.run("resume")).stderr).toContain("did not allow this");
  expect((await home.run("resume")).stderr).toMatch(/^postern: .* asks about no other for \d+ seconds/);
  await home.json("pause");
  expect([await onShow(app), await isPaused()]).toEqual([null, true]);
});

test("the service decides, whatever is sent to its socket", async () => {
  const { home, app } = await pausedApp();
  await app.call("connect", "cursor");
  const send = (call: Record<string, unknown>) =>
    sendToSocket(app.endpoint().socket, `${JSON.stringify({ owner: call })}\n`);
  // By its own account this call takes a limit from 90 days down to 60.
  await home.json("clients", "set", "cursor", "--days", "7");
  const answer = send({ call: "change_grant_alone", name: "cursor", before: { days: 90 }, after: { days: 60 } });
  const { number, question } = await until(async () => (await onShow(app)) ?? false);
  expect(question).toMatchObject({ before: { days: 7 }, after: { days: 60 } });

  for (const call of [
    { call: "answer_confirmation", number, allow: true },
    { call: "confirmation" },
    { call: "http_access", name: "cursor" },
    { call: "search_under", grant: {}, query: "", limit: 9 },
  ])
    expect(await send(call)).toContain("only in Postern's window");
  await app.decline();
  expect(await answer).toContain("did not allow this");
});
