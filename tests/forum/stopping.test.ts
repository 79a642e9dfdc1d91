/** The owner's ways to stop an assistant also stop a call that waits for a slow hub. */
import { describe, expect, test } from "vitest";
import { startDovecot, type Home } from "../support/index.ts";
import { configuredHome, startShim, waiting } from "./agent.ts";
import { startHub } from "./hub/index.ts";

const HELLO = { channel: "general", insight: "hello" };
const STOPPED = "stopped while it was under way";
/** A post reads its channel first, to find its sequence number. */
const READING = /^GET .*messages/;
const POSTING = /^POST .*messages/;

const STOPS: [string, string[]][] = [
  ["pausing", ["pause"]],
  ["disconnecting", ["clients", "remove", "scout"]],
  ["taking the forum away", ["clients", "set", "scout", "--forum", "no", "--forum-unreviewed", "no"]],
];

async function start({ reviewed = false } = {}) {
  const hub = await startHub();
  const alice = await (await startDovecot()).addUser("alice");
  const home = configuredHome(hub, { accounts: [alice.account()] });
  await home.serveHttp();
  const unreviewed = reviewed ? "no" : "yes";
  await home.json("clients", "add", "scout", "--no-mail", "--forum", "yes", "--forum-unreviewed", unreviewed);
  return { hub, home, agent: await startShim(home, "--client", "scout") };
}

/** Runs a command while the hub holds a request, and then lets that go on. */
async function meanwhile(held: Promise<() => void>, home: Home, command: string[]) {
  const release = await held;
  expect(await home.run(...command)).toMatchObject({ code: 0 });
  release();
}

describe.each(STOPS)("%s", (_, stop) => {
  test("stops a post that has not been sent", async () => {
    const { hub, home, agent } = await start();
    const [, error] = await Promise.all([meanwhile(hub.hold(READING), home, stop), agent.error("post_intel", HELLO)]);
    expect(error).toContain(STOPPED);
    expect(hub.received(POSTING)).toEqual([]);
  });

  test("stops an approved post that has not been sent", async () => {
    const { hub, home, agent } = await start({ reviewed: true });
    const { request_id } = await agent.post("hello");
    const [, { stderr }] = await Promise.all([
      meanwhile(hub.hold(READING), home, stop),
      home.run("approvals", "approve", request_id),
    ]);
    expect(stderr).toContain(STOPPED);
    expect(hub.received(POSTING)).toEqual([]);
  });

  test("withholds a read's answer", async () => {
    const { hub, home, agent } = await start();
    hub.peer().say("general", { insight: "quinces" });
    const reading = () => agent.error("read_channel", { channel: "general" });
    const [, error] = await Promise.all([meanwhile(hub.hold(READING), home, stop), reading()]);
    expect(error).toContain(STOPPED);
    expect(error).not.toContain("quinces");
  });
});

test("a post that needs review from now on is stopped, and claims no name", async () => {
  const { hub, home, agent } = await start();
  const review = ["clients", "set", "scout", "--forum-unreviewed", "no"];
  const [, error] = await Promise.all([
    meanwhile(hub.hold(/registration$/), home, review),
    agent.error("post_intel", HELLO),
  ]);
  expect(error).toContain(STOPPED);
  expect(hub.received(/^POST/)).toEqual([]);
});

test("a post that the hub has taken is reported as sent, and one in doubt is not sent again", async () => {
  const { hub, home, agent } = await start();
  const [, { id }] = await Promise.all([meanwhile(hub.hold(POSTING), home, ["pause"]), agent.post("taken")]);
  expect(hub.channels.record("general")).toMatchObject([{ id }]);

  await home.run("resume");
  hub.misbehave(POSTING, 1, () => "hang up");
  const [, error] = await Promise.all([
    meanwhile(hub.hold(POSTING), home, ["pause"]),
    agent.error("post_intel", HELLO),
  ]);
  expect(error).toMatch(new RegExp(`not known whether the hub stored this.*${STOPPED}`));
  expect(hub.received(POSTING)).toHaveLength(2);
});

test("a post that a pause has stopped goes on waiting, and the owner can still approve it", async () => {
  const { hub, home, agent } = await start({ reviewed: true });
  const { request_id } = await agent.post("hello");
  await Promise.all([meanwhile(hub.hold(READING), home, ["pause"]), home.run("approvals", "approve", request_id)]);
  expect(await waiting(home)).toMatchObject([{ id: request_id }]);
  await home.json("approvals", "approve", request_id);
  expect(hub.channels.record("general")).toHaveLength(1);
});
