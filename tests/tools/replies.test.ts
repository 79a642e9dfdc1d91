/** `is_replied` is worked out for a page, for a thread and for the filter. They agree, however tangled the ids are. */
import { expect, test } from "vitest";
import { Chance, seeds, TRASH } from "../faults/support.ts";
import {
  message,
  startDovecot,
  startShadow,
  type Arguments,
  type Assistant,
  type Mailbox,
  type Summary,
} from "../support/index.ts";

const OWNER = ["alice@example.com", "Alias@Example.com", "alice+lists@example.com"];
const OTHERS = ["bob@example.org", "bob+news@example.org", "info@bank.example", "eve@example.org"];
const FOLDERS = ["INBOX", "INBOX", "INBOX", "Sent", "Sent", "Archive", "Drafts", "Trash", "Junk"];

/** Each ten messages draw their ids from twelve, so ids repeat, loop and name no message. */
function tangledMail(chance: Chance): [string, string[]][] {
  return Array.from({ length: 360 }, (_, n) => {
    const folder = FOLDERS[chance.below(FOLDERS.length)];
    const anyId = () => `<${Math.floor(n / 10)}.${chance.below(12)}@example.org>`;
    const isOwn = folder === "Sent" || chance.below(6) === 0;
    const raw = message({
      from: chance.pick(isOwn ? OWNER : OTHERS),
      subject: `${chance.below(9) ? "Re" : "Fwd"}: ${n}`,
      date: new Date(Date.UTC(2026, 0, 1 + chance.below(60), 0, n)),
      messageId: anyId(),
      references: Array.from({ length: chance.below(3) }, anyId),
    });
    return [folder, [raw]];
  });
}

async function inPagesOf(limit: number, assistant: Assistant, filters: Arguments = {}): Promise<Summary[]> {
  const all: Summary[] = [];
  for (;;) {
    const { results, total_count } = await assistant.search({ ...filters, limit, offset: all.length });
    all.push(...results);
    if (all.length >= total_count) return all;
  }
}

/** Returns the ids of the answered mail. */
async function expectAgreement(assistant: Assistant): Promise<string[]> {
  const answered = (await inPagesOf(100, assistant, { is_replied: true })).map(({ id }) => id);
  expect(answered.length).toBeGreaterThan(5);
  for (const limit of [1, 7, 100]) {
    const shown = (await inPagesOf(limit, assistant)).filter(({ is_replied }) => is_replied).map(({ id }) => id);
    expect(shown, `in pages of ${limit}`).toEqual(answered);
  }
  for (const email_id of answered) {
    const { results } = await assistant.call("get_thread", { email_id, limit: 100 });
    for (const { id, is_replied } of results) expect(is_replied, id).toBe(answered.includes(id));
  }
  return answered;
}

test.each(seeds(1))(
  "pages, threads and the filter agree, also with hidden and deleted mail (seed %i)",
  async (seed) => {
    const alice = await (await startDovecot()).addUser(OWNER[0]);
    await alice.createFolder("Sent", "Archive", "Drafts", "Trash", "Junk", TRASH);
    await alice.putEach(tangledMail(new Chance(seed)));
    const { home, assistant } = await startShadow(alice.account({ id: "alice", trash_folder: TRASH }));
    const answered = await expectAgreement(assistant);

    await home.json("clients", "add", "no-bank", "--hide-sender", "bank.example");
    await expectAgreement(await home.connectShim("--client", "no-bank"));

    await assistant.call("delete_mail", { email_ids: answered.slice(0, 5) });
    expect(await home.trash()).toHaveLength(5);
    await expectAgreement(assistant);
  },
);

const day = (n: number) => new Date(Date.UTC(2026, 0, n));

async function ownersMailbox(): Promise<Mailbox> {
  const alice = await (await startDovecot()).addUser(OWNER[0]);
  await alice.createFolder("Sent", "Archive", "Trash");
  return alice;
}

/** The subjects of the answered mail, on which the filter and each result agree. */
async function answeredSubjects(assistant: Assistant): Promise<string[]> {
  const shown = (await assistant.search()).results.filter(({ is_replied }) => is_replied).map(({ subject }) => subject);
  expect(await assistant.subjects({ is_replied: true })).toEqual(shown.sort());
  return shown;
}

test("someone who is only a second author of sent mail is not the owner", async () => {
  const alice = await ownersMailbox();
  await alice.put("Sent", message({ from: `${OWNER[0]}, bob@example.org`, date: day(1) }));
  await alice.put("Sent", message({ from: "alias@example.net", date: day(1) }));
  for (const from of ["bob@example.org", "alias@example.net"]) {
    await alice.put("INBOX", message({ subject: `For ${from}`, messageId: `<for.${from}>`, date: day(2) }));
    await alice.put("Archive", message({ from, inReplyTo: `<for.${from}>`, date: day(3) }));
  }
  const { assistant } = await startShadow(alice.account());
  expect(await answeredSubjects(assistant)).toEqual(["For alias@example.net"]);
});

test("a message in Trash ties no other mail to a reply, and is itself counted as answered", async () => {
  const alice = await ownersMailbox();
  await alice.put("INBOX", message({ messageId: "<a@example.org>", date: day(1) }));
  await alice.put("Trash", message({ messageId: "<b@example.org>", inReplyTo: "<a@example.org>", date: day(2) }));
  await alice.put("Sent", message({ from: OWNER[0], inReplyTo: "<b@example.org>", date: day(3) }));
  const { assistant } = await startShadow(alice.account());
  expect(await answeredSubjects(assistant)).toEqual([]);
  expect(await assistant.search({ is_replied: true })).toMatchObject({ also_in_trash: 1 });
});

test("replies to a message from a fast clock go by their dates, whichever was fetched first", async () => {
  const alice = await ownersMailbox();
  const inReplyTo = "<a@example.org>";
  await alice.put("INBOX", message({ subject: "Fast clock", messageId: inReplyTo, date: day(5) }));
  await alice.put("Sent", message({ from: OWNER[0], inReplyTo, date: day(3) }));
  const { home, assistant } = await startShadow(alice.account());
  await alice.put("INBOX", message({ subject: "Earlier reply", inReplyTo, date: day(2) }));
  await home.sync();
  expect(await answeredSubjects(assistant)).toEqual(["Earlier reply", "Fast clock"]);
});
