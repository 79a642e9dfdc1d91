/** Reading and saving attachments. The formats themselves are tested in the extract crate. */
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { filesUnder } from "../setup/app.ts";
import {
  IS_WINDOWS_BUILD,
  message,
  pathForPrograms,
  REPOSITORY,
  startDovecot,
  startShadow,
  tempDir,
  type Shadow,
} from "../support/index.ts";

const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const file = (filename: string) => ({
  filename,
  content: readFileSync(join(REPOSITORY, "crates/extract/tests/files", filename)),
});
const [DOCUMENTS, TWINS, NONE, PAGES, SIGN_IN] = [1, 2, 3, 4, 5].map((uid) => `alice:INBOX:${uid}`);
let shadow: Shadow;

beforeAll(async () => {
  const alice = await (await startDovecot()).addUser("alice");
  const calendar = "BEGIN:VCALENDAR\r\nBEGIN:VEVENT\r\nSUMMARY:Dentist\r\nEND:VEVENT\r\nEND:VCALENDAR\r\n";
  await alice.putAll("INBOX", [
    message({
      attachments: [
        ...["invoice.pdf", "letter.docx", "costs.xlsx", "talk.pptx", "scan.pdf", "locked.pdf"].map(file),
        { filename: "broken.pdf", content: file("invoice.pdf").content.subarray(0, 300) },
        { filename: "list.csv", content: "\uFEFFname,price\r\nkettle,12\r\n" },
        { filename: "page.html", content: "<h1>Menu</h1><script>code()</script>" },
        { filename: "visit.ics", content: calendar },
        { filename: "older.eml", content: message({ subject: "Inner", text: "Sent last year." }) },
        { filename: "dot.png", content: Buffer.from(PNG, "base64"), contentType: "image/png" },
        { filename: "long.txt", content: `${"a".repeat(20_000)}the end` },
      ],
    }),
    message({ attachments: ["one", "two"].map((content) => ({ filename: "same.txt", content })) }),
    message(),
    message({ attachments: ["sign-in.pdf", "fax.tiff", "photo.heic", "offer.doc"].map(file) }),
    message({ subject: "Sign in", text: "Your verification code is 771204", attachments: [file("fax.tiff")] }),
  ]);
  shadow = await startShadow(alice.account());
});

const read = (args: Record<string, unknown>) =>
  shadow.assistant.call<{ text: string; next_offset?: number }>("read_attachment", { email_id: DOCUMENTS, ...args });

test.each([
  ["INVOICE.pdf", /Payable within 30 days/],
  ["letter.docx", /Dear Ann, the offer stands\./],
  ["costs.xlsx", /2026-03-10\W+Café\W+0\.3\b/],
  ["talk.pptx", /Shown first[^]*Made first/],
  ["list.csv", /^name,price\nkettle,12/],
  ["page.html", /^\W*Menu\s*$/],
  ["visit.ics", /Dentist/],
  ["older.eml", /Subject: Inner[^]*Sent last year\./],
])("%s is read as text", async (filename, expected) => {
  expect((await read({ filename })).text).toMatch(expected);
});

test.each([
  ["scan.pdf", /is a scan.*with page 1/],
  ["locked.pdf", /needs a password/],
  ["broken.pdf", /is damaged/],
  ["other.pdf", /no such attachment\. It has 0: invoice\.pdf, 1: letter\.docx/],
])("%s is an error that says why, and the service lives on", async (filename, expected) => {
  expect(await shadow.assistant.error("read_attachment", { email_id: DOCUMENTS, filename })).toMatch(expected);
  expect((await shadow.assistant.search()).total_count).toBe(5);
});

test("a picture comes as image content", async () => {
  const { content } = await shadow.assistant.raw("read_attachment", { email_id: DOCUMENTS, filename: "dot.png" });
  expect(content).toContainEqual({ type: "image", mimeType: "image/png", data: PNG });
});

test.each([
  [DOCUMENTS, "scan.pdf", 1, /"page":1,"page_count":1/],
  [PAGES, "sign-in.pdf", 1, /"page":1,"page_count":2/],
  [PAGES, "fax.tiff", undefined, /"page":1,"page_count":7/],
  [PAGES, "fax.tiff", 2, /"page":2,"page_count":7/],
  [PAGES, "photo.heic", undefined, /photo\.heic/],
])("%s: %s, page %s, comes as a JPEG", async (email_id, filename, page, about) => {
  const { content } = await shadow.assistant.raw("read_attachment", { email_id, filename, page });
  expect(content).toContainEqual(expect.objectContaining({ type: "image", mimeType: "image/jpeg" }));
  expect(content.find((block) => block.type === "text")?.text).toMatch(about);
});

test.each([
  [PAGES, "sign-in.pdf", 2, /may show a sign-in code/],
  [SIGN_IN, "fax.tiff", undefined, /may show a sign-in code/],
  [PAGES, "sign-in.pdf", 3, /numbered from 1 to 2/],
  [PAGES, "offer.doc", 1, /Leave out page/],
])("%s: %s, page %s, is refused", async (email_id, filename, page, expected) => {
  expect(await shadow.assistant.error("read_attachment", { email_id, filename, page })).toMatch(expected);
});

test("a long text comes in pieces", async () => {
  const { next_offset } = await read({ filename: "long.txt" });
  expect((await read({ filename: "long.txt", offset: next_offset })).text).toBe("the end");
});

test("two files of one name are told apart by index, and both are saved", async () => {
  const { assistant } = shadow;
  expect(await assistant.error("read_attachment", { email_id: TWINS, filename: "same.txt" })).toMatch(/give its index/);
  expect((await read({ email_id: TWINS, index: 1 })).text).toBe("two");
  const saved = await assistant.download({ email_id: TWINS, output_dir: "kept/here" });
  expect(saved.results.map(({ path }) => readFileSync(path, "utf8"))).toEqual(["one", "two"]);
  await assistant.call("download_attachments", { email_id: TWINS, output_dir: "kept/here" });
  expect(filesUnder(join(shadow.home.dir, "attachments/kept/here"))).toHaveLength(2);
});

async function expectRefused(output_dir: string): Promise<void> {
  const error = await shadow.assistant.error("download_attachments", { email_id: TWINS, output_dir });
  expect(error, output_dir).toMatch(/must be inside attachment_dir/);
}

test("output_dir cannot leave attachment_dir", async () => {
  const outside = join(shadow.home.root, "outside");
  mkdirSync(outside);
  const paths = [outside, "../../outside", "new/../../../outside"];
  if (IS_WINDOWS_BUILD) paths.push(pathForPrograms(outside), String.raw`..\..\outside`, "C:outside");
  for (const output_dir of paths) await expectRefused(output_dir);
  expect(readdirSync(outside)).toEqual([]);
});

test("output_dir cannot leave attachment_dir through a symbolic link", async () => {
  const outside = tempDir("outside");
  mkdirSync(join(shadow.home.dir, "attachments"), { recursive: true });
  symlinkSync(outside, join(shadow.home.dir, "attachments/link"));
  for (const output_dir of ["link", "link/deeper"]) await expectRefused(output_dir);
  expect(readdirSync(outside)).toEqual([]);
});

test("a message with no attachments saves nothing", async () => {
  expect(await shadow.assistant.call("download_attachments", { email_id: NONE })).toMatchObject({ total_count: 0 });
});
