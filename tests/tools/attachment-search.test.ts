/** The text inside attachments: fetched by the queue, searched, filtered, and erased when it is switched off. */
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { addAssistant } from "../guard/setting.ts";
import { filesUnder, startApp } from "../setup/app.ts";
import { createHome, message, REPOSITORY, startDovecot, startNetwork, until, readDecrypted } from "../support/index.ts";
import type { Assistant, Home, Mailbox, Page, Summary } from "../support/index.ts";
import { age, inShadow } from "../upgrade/ageing.ts";

type Hit = Summary & { matched_attachment?: string; sign_in_secrets_withheld?: true };
type Content = { text: string; filename: string; sign_in_secrets_withheld?: true };

const sample = (filename: string) => ({
  filename,
  content: readFileSync(join(REPOSITORY, "crates/extract/tests/files", filename)),
});
const note = (content: string, filename = "note.txt") => ({ filename, content });
const hits = async (assistant: Assistant, args: Record<string, unknown>) =>
  (await assistant.call<Page<Hit>>("search_emails", args)).results;
/** Activity keeps the words that were searched for, so only the shadow's files count. */
const isOnDisk = (home: Home, text: string) =>
  filesUnder(home.dir).some(
    (file) => file.startsWith("shadow.db") && readDecrypted(home, join(home.dir, file)).includes(text),
  );
const partFetches = (sent: string) => sent.match(/BODY\.PEEK\[[2-9]\]/g) ?? [];

async function start() {
  const server = await startDovecot();
  const [alice, network] = [await server.addUser("alice"), await startNetwork(server.plainPort)];
  const account = alice.account({ port: network.port, tls_mode: "none", idle_folders: [] });
  return { alice, network, account, home: createHome({ accounts: [account] }) };
}

test("a hit names its file, only documents are fetched, and the text is read offline", async () => {
  const { alice, network, home } = await start();
  const attachments = [
    { filename: "photo.jpg", content: randomBytes(2e6) },
    sample("letter.docx"),
    { filename: "huge.pdf", content: randomBytes(10.5e6) },
    sample("invoice.pdf"),
    sample("scan.pdf"),
  ];
  await alice.put("INBOX", message({ subject: "Papers", text: "The plumber sent these.", attachments }));
  await home.sync();
  expect(network.received).toBeLessThan(500_000);

  const assistant = await home.connect();
  await home.sync();
  expect((await assistant.search()).coverage).toBeUndefined();
  network.goDown();
  for (const args of [{ query: "payable" }, { query: "plumber payable days" }, { about: "when is it payable?" }]) {
    expect(await hits(assistant, args)).toMatchObject([
      { subject: "Papers", matched_attachment: "invoice.pdf", snippet: expect.stringContaining("Payable within") },
    ]);
  }
  expect((await hits(assistant, { query: '"offer stands"' }))[0].matched_attachment).toBe("letter.docx");
  const [inBody] = await hits(assistant, { query: "plumber" });
  expect([inBody.matched_attachment, inBody.snippet]).toEqual([undefined, "The plumber sent these."]);
  expect(await hits(assistant, { query: "plumber -payable" })).toEqual([]);
  const read = await assistant.call<Content>("read_attachment", { email_id: inBody.id, index: 3 });
  expect(read).toMatchObject({ filename: "invoice.pdf", text: expect.stringContaining("Payable within 30 days") });
});

test("files of one name are kept apart, and those packed in another part are found", async () => {
  const { alice, home } = await start();
  const packed = ["read-tnef.eml", "read-uuencode.eml"];
  await alice.putAll("INBOX", [
    message({ attachments: [note("first quince"), note("second medlar")] }),
    ...packed.map((name) => readFileSync(join(REPOSITORY, "tests/fixtures/more-samples", name))),
  ]);
  const assistant = await home.connect();
  await home.sync();
  const textOf = async (email_id: string, index: number) =>
    (await assistant.call<Content>("read_attachment", { email_id, index })).text;
  expect([await textOf("alice:INBOX:1", 0), await textOf("alice:INBOX:1", 1)]).toEqual([
    "first quince",
    "second medlar",
  ]);
  for (const id of ["alice:INBOX:2", "alice:INBOX:3"]) {
    const query = `"${(await textOf(id, 0)).split("\n")[0]}"`;
    expect(await hits(assistant, { query })).toMatchObject([{ id, matched_attachment: expect.any(String) }]);
  }
});

test("mail is searchable first, coverage counts what is to come, and a kill loses nothing", async () => {
  const { alice, network, home } = await start();
  const reports = Array.from({ length: 75 }, (_, day) =>
    message({ subject: `Day ${day}`, date: new Date(2026, 0, day + 1), attachments: [note(`barometer ${day}`)] }),
  );
  await alice.putAll("INBOX", reports);
  const stalled = network.stallAt(/BODY\.PEEK\[2\]/, 55);
  const { program } = await home.serveHttp();
  const release = await stalled;
  const assistant = await home.connectShim();
  expect((await assistant.search()).total_count).toBe(75);
  const page = await assistant.search({ query: "barometer" });
  expect([page.total_count, page.results[0].subject]).toEqual([50, "Day 74"]);
  expect(page.coverage).toMatchObject([{ state: "attachments", messages: 25 }]);
  expect(await home.status()).toMatchObject([{ attachments_waiting: 25 }]);

  program.child.kill("SIGKILL");
  await program.finished;
  release();
  network.sent = "";
  await home.sync();
  expect(partFetches(network.sent)).toHaveLength(25);
  await home.serveHttp();
  await home.sync();
  const after = await (await home.connectShim()).search({ query: "barometer" });
  expect([after.total_count, after.coverage]).toEqual([75, undefined]);
});

/** Puts four notes in each folder, so that all folders use the same UIDs. Each note names its own message. */
async function putNotes(alice: Mailbox, folders: string[]) {
  await alice.createFolder(...folders);
  for (const folder of folders) {
    const words = [1, 2, 3, 4].map((uid) => `${folder}${uid}`);
    await alice.putAll(
      folder,
      words.map((word) => message({ attachments: [note(`barometer ${word}`)] })),
    );
  }
}

test("the documents of twenty messages in five folders cost a handful of round trips", async () => {
  const { alice, network, home } = await start();
  await putNotes(alice, ["Ash", "Birch", "Cedar", "Damson", "Elm"]);
  network.delayMs = 100;
  await home.sync();
  expect(partFetches(network.sent)).toHaveLength(20);
  expect(Math.max(...network.roundTrips)).toBeLessThan(15);
  expect(await home.status()).toMatchObject([{ synced: 20, attachments_waiting: 0 }]);
  const found = await hits(await home.connect(), { query: "barometer", limit: 20 });
  expect(found).toHaveLength(20);
  for (const { id, snippet } of found) expect(snippet).toBe(`barometer ${id.split(":").slice(1).join("")}`);
});

test.each(["renumber", "deleteFolder"] as const)(
  "%s, while documents are fetched, leaves the other folders' documents whole",
  async (change) => {
    const { alice, network, home } = await start();
    await putNotes(alice, ["Ash", "Birch", "Cedar"]);
    const stalled = network.stallAt(/BODYSTRUCTURE/, 12);
    const syncing = home.run("sync");
    const release = await stalled;
    await alice[change]("Birch");
    release();
    await syncing;
    const foldersOfHits = async () =>
      (await home.json<Hit>("query", "--query", "barometer")).map(({ id }) => id.split(":")[1]).sort();
    const whole = (...folders: string[]) => folders.flatMap((folder) => [folder, folder, folder, folder]);
    expect(await foldersOfHits()).toEqual(whole("Ash", "Cedar"));

    await home.sync();
    expect(await foldersOfHits()).toEqual(
      change === "renumber" ? whole("Ash", "Birch", "Cedar") : whole("Ash", "Cedar"),
    );
    expect(await home.status()).toMatchObject([{ attachments_waiting: 0 }]);
  },
);

test("it stops under the daily cap, and leaves room for new mail", async () => {
  const { alice, network, account, home } = await start();
  const large = (word: string) => message({ attachments: [note(`${word} ${"padding ".repeat(50_000)}`)] });
  await alice.putAll("INBOX", ["one", "two", "three"].map(large));
  home.writeConfig({ accounts: [{ ...account, daily_download_mb: 1 }] });
  await home.sync();
  expect(partFetches(network.sent)).toHaveLength(1);
  await alice.put("INBOX", message({ subject: "Fresh" }));
  await home.sync();
  expect(await home.status()).toMatchObject([{ synced: 4, attachments_waiting: 2 }]);
});

test("a document that no day has room for does not hold up older ones", async () => {
  const { alice, account, home } = await start();
  await alice.putAll("INBOX", [
    message({ date: "2026-01-01", attachments: [note("quince")] }),
    message({ date: "2026-01-02", attachments: [note("padding ".repeat(200_000))] }),
  ]);
  home.writeConfig({ accounts: [{ ...account, daily_download_mb: 1 }] });
  await home.sync();
  expect(await home.json("query", "--query", "quince")).toHaveLength(1);
  expect(await home.status()).toMatchObject([{ attachments_waiting: 1 }]);
  home.writeConfig({ accounts: [account] });
  await home.sync();
  expect(await home.status()).toMatchObject([{ attachments_waiting: 0 }]);
});

test("a huge text leaves room for the file beside it, and Postern's own labels are not searched", async () => {
  const { alice, network, home } = await start();
  const attachments = [note("=".repeat(2.3e6), "huge.txt"), note("medlar"), sample("sign-in.pdf")];
  await alice.put("INBOX", message({ attachments }));
  const assistant = await home.connect();
  await home.sync();
  network.goDown();
  expect(await hits(assistant, { query: "medlar" })).toMatchObject([{ matched_attachment: "note.txt" }]);
  expect(await hits(assistant, { query: '"page 2"' })).toEqual([]);
  const read = (index: number) => assistant.call<Content>("read_attachment", { email_id: "alice:INBOX:1", index });
  expect(await read(0)).toMatchObject({ next_offset: 20_000 });
  expect((await read(2)).text).toContain("## Page 2");
});

test("switching it off erases the text, offline too, and switching it on brings it back", async () => {
  const { alice, network, home } = await start();
  await alice.put("INBOX", message({ subject: "Results", attachments: [note("qqcholesterol is high")] }));
  const app = await startApp(home);
  await app.synced();
  const assistant = await addAssistant(home, "reader");
  for (let round = 0; round < 2; round++) {
    expect(await assistant.subjects({ query: "qqcholesterol" })).toEqual(["Results"]);
    expect(isOnDisk(home, "qqcholesterol")).toBe(true);
    network.goDown();
    await app.call("set_index_attachments", false);
    expect(isOnDisk(home, "qqcholesterol")).toBe(false);
    network.down = false;
    await app.synced();
    const page = await assistant.search({ query: "qqcholesterol" });
    expect([page.total_count, page.coverage]).toEqual([0, undefined]);
    await app.call("set_index_attachments", true);
    await until(async () => (await assistant.search({ query: "qqcholesterol" })).total_count === 1);
  }
});

test.each(["false", "No", '"off "'])("index_attachments: %s in the file erases the text", async (value) => {
  const { alice, network, home } = await start();
  await alice.put("INBOX", message({ attachments: [note("qqcholesterol is high")] }));
  await home.sync();
  home.writeConfig(`index_attachments: ${value}\n${readFileSync(home.configPath, "utf8")}`);
  network.sent = "";
  await home.sync();
  expect([isOnDisk(home, "qqcholesterol"), partFetches(network.sent)]).toEqual([false, []]);
});

test("a new parser keeps the text, and a new reader of attachments fetches it again", async () => {
  const { alice, network, home } = await start();
  await alice.put("INBOX", message({ subject: "Recipe", attachments: [note("quince jelly")] }));
  await home.sync();
  age(home, "parser");
  network.sent = "";
  await home.sync();
  expect(partFetches(network.sent)).toEqual([]);
  expect(await home.json("query", "--query", "quince")).toHaveLength(1);

  inShadow(home, (db) => db.exec("UPDATE versions SET version = 99 WHERE stage = 'extraction'"));
  await home.sync();
  expect(partFetches(network.sent)).toHaveLength(1);
  expect(await home.json("query", "--query", "quince")).toHaveLength(1);
});

test.each([true, false])(
  "a message's secret is withheld in its attachments, their names and saved files (index_attachments: %s)",
  async (index_attachments) => {
    const { alice, account, home } = await start();
    home.writeConfig({ accounts: [account], index_attachments });
    const attachments = [
      note("Keep this: 482913. Quince.", "482913.txt"),
      { filename: "page.html", content: '<p>Hello</p><a title="482913">x</a>', contentType: "text/html" },
      { filename: "copy.rtf", content: "{\\rtf1\\ansi Ticket 482913 is yours.}" },
      note("Nothing secret.", "plain.txt"),
      note("<svg><text>482913</text></svg>", "q.svg"),
      { filename: "wide.dat", content: Buffer.from("\uFEFFcopy 482913", "utf16le") },
    ];
    await alice.put("INBOX", message({ text: "Your sign-in code is 482913.", attachments }));
    const assistant = await home.connect();
    await home.sync();
    const email_id = "alice:INBOX:1";

    expect(JSON.stringify(await assistant.search())).not.toContain("482913");
    for (const args of [{ query: "482913" }, { attachment: "482913" }, { about: "482913" }]) {
      expect((await assistant.search(args)).total_count).toBe(0);
    }
    const read = await assistant.call<Content>("read_attachment", { email_id, index: 0 });
    expect(read).toMatchObject({ sign_in_secrets_withheld: true, text: expect.stringContaining("Quince") });
    expect(JSON.stringify(read)).not.toContain("482913");
    const guess = (filename: string) => assistant.error("read_attachment", { email_id, filename });
    expect(await guess("482913.txt")).toBe(await guess("111111.txt"));

    const saved = await assistant.download({ email_id });
    const contents = saved.results.map(({ path }) => readFileSync(path, "utf8").replaceAll("\0", ""));
    expect(JSON.stringify([saved, contents])).not.toContain("482913");
    expect(saved.results.slice(1, 4).map(({ filename }) => filename)).toEqual([
      "page.html",
      "copy.rtf.txt",
      "plain.txt",
    ]);
    expect([contents[3], saved.note]).toEqual(["Nothing secret.", expect.stringContaining("copy.rtf.txt")]);

    const trusted = await addAssistant(home, "trusted", "--sign-in-secrets", "yes");
    expect(await trusted.call("read_attachment", { email_id, filename: "482913.txt" })).toMatchObject({
      text: "Keep this: 482913. Quince.",
    });
    expect((await trusted.search({ query: '"ticket 482913"' })).total_count).toBe(index_attachments ? 1 : 0);
  },
);

test("a secret that one attachment gives away is withheld in the rest of its message", async () => {
  const { alice, home } = await start();
  const attachments = [note("Your verification code is 771204", "c.txt"), note("again 771204", "d.txt")];
  await alice.put("INBOX", message({ subject: "About 771204", text: "See 771204.", attachments }));
  const assistant = await home.connect();
  await home.sync();
  const email_id = "alice:INBOX:1";
  const saved = await assistant.download({ email_id });
  const seen = [
    await assistant.call("get_email_content", { email_id }),
    await assistant.call("read_attachment", { email_id, index: 1 }),
    saved.results.map(({ path }) => readFileSync(path, "utf8")),
  ];
  expect(JSON.stringify(seen)).not.toContain("771204");
  expect(saved.results).toHaveLength(2);
  expect((await assistant.search({ query: "771204" })).total_count).toBe(0);
});
