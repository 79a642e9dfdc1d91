/** Whose turn it is, where the last message of a thread is not what it seems. */
import { beforeAll, expect, test } from "vitest";
import { ANSWERED, message, startDovecot, startShadow } from "../support/index.ts";
import type { Mailbox, MessageParts, Page, Shadow } from "../support/index.ts";
import { invitation } from "./invitations.ts";
import { DANIEL, ME } from "./morning-mail.ts";

const first = (subject: string, from: string, to: string) =>
  message({ subject, from, to, messageId: `<${subject}@x>`, date: "2026-03-02" });
const reply = (subject: string, parts: MessageParts) =>
  message({ subject: `Re: ${subject}`, inReplyTo: `<${subject}@x>`, date: "2026-03-03", ...parts });
const meeting = (method: string) => invitation(method, ["DTSTART:20260316T090000Z"], { method, subject: method });

let alice: Mailbox;
let shadow: Shadow;

async function waitingOn(waiting_on: string): Promise<string[]> {
  const { results } = await shadow.assistant.call("list_threads", { waiting_on, limit: 100 });
  return results.map((thread) => thread.subject).sort();
}

beforeAll(async () => {
  alice = await (await startDovecot()).addUser("alice@example.com");
  await alice.createFolder("Sent", "Trash");
  await alice.putAll("Sent", [
    ...["declined", "bounced", "nudged"].map((subject) => first(subject, ME, DANIEL)),
    reply("copied", { from: ME, to: DANIEL, messageId: "<copy@x>" }),
  ]);
  await alice.putAll("INBOX", [
    ...["forged", "copied", "abandoned"].map((subject) => first(subject, DANIEL, ME)),
    { raw: first("flagged", DANIEL, ME), flags: [ANSWERED] },
    reply("forged", { from: ME, to: "Daniel Okafor <daniel@impostor.example>" }),
    reply("copied", { from: ME, to: DANIEL, messageId: "<copy@x>", headers: { Received: "by example.com" } }),
    reply("bounced", { from: "MAILER-DAEMON@example.com" }),
    ...["REQUEST", "CANCEL", "REPLY", "PUBLISH"].map(meeting),
  ]);
  await alice.putAll("Trash", [
    reply("declined", { from: DANIEL }),
    ...["abandoned", "nudged"].map((subject) => reply(subject, { from: ME, to: DANIEL })),
  ]);
  shadow = await startShadow(alice.account({ id: "alice" }));
});

test("a forgery and a discarded draft answer nothing, and a calendar's mail or a bounce asks nothing", async () => {
  expect(await waitingOn("me")).toEqual(["PUBLISH", "abandoned", "forged"]);
  expect(await shadow.assistant.subjects({ is_replied: true })).toEqual(["copied", "flagged"]);
});

test("a forgery does not make a stranger someone that the owner writes to", async () => {
  const page = await shadow.assistant.call<Page<unknown>>("find_people", { name: "daniel" });
  expect(page.results).toMatchObject([
    { address: "d.o@works.example", sent: 4 },
    { address: "daniel@impostor.example", sent: 0 },
  ]);
});

test("an answer in the provider's Trash ends the wait, and taken out again it is the owner's turn", async () => {
  expect(await waitingOn("them")).toEqual(["bounced", "copied", "nudged"]);
  expect((await shadow.assistant.call("list_threads", { subject: "declined" })).results).toMatchObject([
    { id: "alice:Sent:1", message_count: 1 },
  ]);
  await alice.move("Trash", 1, "INBOX");
  await shadow.home.sync();
  expect(await waitingOn("me")).toContain("declined");
});

test("a result and the filter agree on which senders of filed replies are the owner", async () => {
  const bob = await (await startDovecot()).addUser("bob@example.com");
  const senders = {
    account: "Bob@Example.com",
    alias: "rob@club.example",
    tagged: "rob+news@club.example",
    organizer: "olga@works.example",
    stranger: "sam@works.example",
  };
  await bob.createFolder("Sent", "Filed");
  await bob.putAll("Sent", [message({ from: senders.alias }), message({ from: senders.organizer })]);
  await bob.putAll("INBOX", [
    ...Object.keys(senders).map((subject) => first(subject, DANIEL, senders.account)),
    ...["One", "Two"].map((subject) => message({ subject, from: senders.organizer })),
  ]);
  const replies = Object.entries(senders).map(([subject, from]) => reply(subject, { from }));
  await bob.putAll("Filed", replies);
  const { assistant } = await startShadow(bob.account());

  const shown = (await assistant.search()).results.filter((mail) => mail.is_replied).map((mail) => mail.subject);
  expect(shown.sort()).toEqual(["account", "alias"]);
  expect(await assistant.subjects({ is_replied: true })).toEqual(["account", "alias"]);
});
