/** When a stage has a new version, the queue brings stored mail up to date, and can be killed on the way. */
import { expect, test } from "vitest";
import {
  createHome,
  message,
  startDovecot,
  startShadow,
  type AccountConfig,
  type Arguments,
  type Assistant,
} from "../support/index.ts";
import { age, inShadow, stall, unstall, type Stage } from "./ageing.ts";
import { expectSameAnswers, updating } from "./answers.ts";

/** More than fit in one batch, whether they are redone from stored text or fetched again. */
const COUNT = 1100;
const [OLD_CODE, NEW_CODE] = ["482913", "730164"];
const PATIENCE = { timeout: 90_000 };

const SEARCHES: Arguments[] = [
  ...[OLD_CODE, NEW_CODE, "withheld", "harbour", '"note 7"', "carol", "verif*"].map((query) => ({ query })),
  { query: "code OR pier", sort: "relevance" },
  { subject: "code" },
  { recipient: "carol" },
  { offset: COUNT - 50, include_body: true },
];

/** The oldest and the newest message hold a code. Every hundredth has a Bcc. */
async function start(count: number, account: Partial<AccountConfig> = {}, filler = "") {
  const server = await startDovecot();
  const alice = await server.addUser("alice");
  const mail = Array.from({ length: count }, (_, n) => {
    const [date, code] = [new Date(Date.UTC(2025, 0, 1, n)), { 0: OLD_CODE, [count - 1]: NEW_CODE }[n]];
    const parts = code
      ? { subject: `${code} is your sign-in code`, text: `Your verification code is ${code}.` }
      : { subject: `Note ${n}`, text: `News from the harbour${n === 5 ? " pier" : ""}.${filler}` };
    const headers: Record<string, string> = n % 100 === 1 ? { Bcc: "carol@example.org" } : {};
    return { raw: message({ date, headers, ...parts }), arrived: date };
  });
  await alice.putAll("INBOX", mail);
  const fresh = async () => (await startShadow(alice.account())).assistant;
  const home = createHome({ accounts: [alice.account()] });
  await home.sync();
  home.writeConfig({ accounts: [alice.account({ idle_folders: [], ...account })] });
  return { server, alice, home, fresh };
}

/** A right guess at the code is answered exactly as a wrong one is, and no text holds it. */
async function expectWithheld(assistant: Assistant, code: string, id: string): Promise<void> {
  const guesses = (guess: string): Arguments[] => [
    { query: guess },
    { query: `${guess.slice(0, 5)}*` },
    { query: `"code is ${guess}"` },
    { query: `verification ${guess}` },
    { query: `verification -${guess}` },
    { query: `pier OR ${guess}` },
    { query: `verification OR ${guess}`, sort: "relevance" },
    { query: `${guess.slice(0, 3)},${guess.slice(3)}` },
    { query: `pier OR subject:${guess}` },
    { about: guess },
    { about: `verification ${guess} pier` },
    { subject: guess },
  ];
  const wrong = guesses("999999");
  for (const [index, right] of guesses(code).entries()) {
    expect(await assistant.search(right), JSON.stringify(right)).toEqual(await assistant.search(wrong[index]));
  }
  expect(await assistant.call("count_emails", { group_by: "sender", query: code })).toMatchObject({ message_count: 0 });
  for (const [tool, args] of [
    ["get_email_content", { email_id: id }],
    ["get_thread", { email_id: id, include_body: true }],
    ["search_emails", { query: "verification" }],
    ["search_emails", { subject: "sign-in", include_body: true }],
  ] as const) {
    const answer = JSON.stringify(await assistant.call(tool, args));
    expect(answer, tool).toContain("[sign-in code withheld]");
    expect(answer, tool).not.toContain(code);
  }
}

test("a stricter filter applies at once, and the queue stores its work offline and across a kill", async () => {
  const { server, home, fresh } = await start(COUNT);
  const expected = await fresh();
  await server.stop();
  age(home, "filter");
  stall(home);

  const assistant = await home.connect();
  await expect.poll(() => updating(assistant), PATIENCE).toBe(100);
  await expectWithheld(assistant, OLD_CODE, "alice:INBOX:1");
  await expectWithheld(assistant, NEW_CODE, `alice:INBOX:${COUNT}`);
  expect(await home.status()).toMatchObject([{ synced: COUNT, updating: 100 }]);
  await assistant.crash();

  // The newest came first, and the index still had the code of the oldest.
  inShadow(home, (db) => {
    const hits = (code: string) => db.prepare("SELECT rowid FROM words (?)").all(code).length;
    expect([hits(NEW_CODE), hits(OLD_CODE)]).toEqual([0, 1]);
  });
  unstall(home);
  const restarted = await home.connect();
  await expect.poll(() => updating(restarted), PATIENCE).toBe(0);
  await expectWithheld(restarted, OLD_CODE, "alice:INBOX:1");
  expect(await home.json("query", "-q", OLD_CODE)).toMatchObject([{ subject: `${OLD_CODE} is your sign-in code` }]);

  await server.start();
  await home.sync();
  await expectSameAnswers(restarted, expected, SEARCHES);
});

test.each<[Stage, Arguments, number]>([
  ["tokens", { query: "harbour" }, COUNT - 101],
  ["parser", { recipient: "carol" }, 10],
])("a new version of the %s reaches all mail across a kill, newest first", async (stage, search, foundPartWay) => {
  const { alice, home, fresh } = await start(COUNT);
  const downloads = () => alice.commands().filter((command) => command.includes("BODY.PEEK[]")).length;
  const before = downloads();
  age(home, stage);
  stall(home);

  const assistant = await home.connect();
  await expect.poll(() => updating(assistant), PATIENCE).toBe(100);
  expect((await assistant.search(search)).total_count).toBe(foundPartWay);
  expect(await assistant.find({ subject: "Note 1", date_to: "2025-01-01T02:00:00Z" })).toMatchObject({
    id: "alice:INBOX:2",
  });
  await assistant.crash();

  unstall(home);
  await home.sync();
  expect(await home.status()).toMatchObject([{ synced: COUNT, updating: 0 }]);
  // Two batches, of which the second is asked for again after the kill.
  expect(downloads() - before).toBe(stage === "parser" ? 3 : 0);
  await expectSameAnswers(await home.connect(), await fresh(), SEARCHES);
});

test("fetching again stops short of the daily cap, so that new mail still comes", async () => {
  const { alice, home } = await start(30, { daily_download_mb: 1 }, " Some more words.\n".repeat(3000));
  age(home, "parser");
  const assistant = await home.connect();
  await home.sync();
  const left = await updating(assistant);
  expect(left).toBeGreaterThan(10);
  expect(left).toBeLessThan(20);

  await alice.put("INBOX", message({ subject: "Fresh", text: "Some more words.\n".repeat(6000) }));
  await home.sync();
  expect([await assistant.subjects({ query: "fresh" }), await updating(assistant)]).toEqual([["Fresh"], left]);
});

test("a UID that now holds another message leaves the old text, and is tried again at each poll", async () => {
  const { home } = await start(4);
  age(home, "parser");
  const shiftStamp = (by: number) =>
    inShadow(home, (db) => db.exec(`UPDATE contents SET stamp = stamp + ${by} WHERE head ->> 's' = 'Note 1'`));
  shiftStamp(1);
  expect(await home.json("sync")).toMatchObject([{ synced: 4, updating: 1, unreadable: 0, fault: null }]);
  expect(await home.json("query", "-q", "carol")).toEqual([]);

  shiftStamp(-1);
  expect(await home.json("sync")).toMatchObject([{ updating: 0 }]);
  expect(await home.json("query", "-q", "carol")).toMatchObject([{ id: "alice:INBOX:2" }]);
});
