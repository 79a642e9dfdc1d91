/** Each sample message, from the server to the assistant, against its expected result. */
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { REPOSITORY, startDovecot, startShadow, type Arguments, type Shadow, type Summary } from "../support/index.ts";

/** The README beside each set of samples explains these. */
interface Expected {
  subject: string;
  date_utc: string;
  body_has: string[];
  body_lacks: string[];
  body_at_most: number;
  result_has: string[];
  says_encrypted: boolean;
  withheld: string[];
  found_by: string[];
  not_found_by: string[];
  found_by_recipient: string[];
  found_by_sender: string[];
  thread: string[];
  thread_body_has: string[];
  attachments: string[];
  attachment_has: Record<string, string[]>;
  attachment_lacks: Record<string, string[]>;
  attachment_rows: Record<string, string[]>;
  attachment_is_picture: string[];
  saved_contents: string[];
}

const samples = ["samples", "more-samples"].flatMap((folder) => {
  const read = (name: string) => readFileSync(join(REPOSITORY, "tests/fixtures", folder, name));
  const all = JSON.parse(read("expected.json").toString()) as Record<string, Partial<Expected>>;
  return Object.entries(all).map(([name, expected]) => ({ name, expected, raw: read(`${name}.eml`) }));
});
const idOf = (name: string) => `alice:INBOX:${samples.findIndex((sample) => sample.name === name) + 1}`;
let shadow: Shadow;

beforeAll(async () => {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.putAll(
    "INBOX",
    samples.map(({ raw }) => raw),
  );
  shadow = await startShadow(alice.account());
});

const found = async (args: Arguments) => (await shadow.assistant.search(args)).results.map((hit) => hit.id);
const threadOf = (id: string) => shadow.assistant.call("get_thread", { email_id: id, include_body: true });

async function expectFoundBy(filter: string, values: string[], id: string): Promise<void> {
  for (const value of values) expect(await found({ [filter]: value }), value).toContain(id);
}

/** Calls `check` with the text of each named attachment, and each passage that is listed for it. */
async function inAttachments(
  files: Record<string, string[]>,
  id: string,
  check: (text: string, passage: string) => void,
): Promise<void> {
  for (const [filename, passages] of Object.entries(files)) {
    const { text } = await shadow.assistant.call<{ text: string }>("read_attachment", { email_id: id, filename });
    for (const passage of passages) check(text, passage);
  }
}

type Check<Value> = (value: Value, content: Summary) => void | Promise<void>;

const CHECKS: { [Key in keyof Expected]: Check<Expected[Key]> } = {
  subject: (subject, content) => expect(content.subject).toBe(subject),
  date_utc: (date, content) => expect(content.date_utc).toBe(date),
  body_has(passages, content) {
    for (const passage of passages) expect(content.body_text).toContain(passage);
  },
  body_lacks(passages, content) {
    for (const passage of passages) expect(content.body_text).not.toContain(passage);
  },
  body_at_most: (length, content) => expect(content.body_text?.length).toBeLessThanOrEqual(length),
  result_has(passages, content) {
    for (const passage of passages) expect(JSON.stringify(content)).toContain(passage);
  },
  says_encrypted: (encrypted, content) => expect(content).toMatchObject({ encrypted }),
  async withheld(secrets, content) {
    const { assistant } = shadow;
    const results = [content, await threadOf(content.id), await assistant.search()];
    results.push(await assistant.search({ include_body: true }));
    results.push(await assistant.call<Summary>("get_email_content", { email_id: content.id, links: "full" }));
    for (const secret of secrets) {
      expect(JSON.stringify(results)).not.toContain(secret);
      expect([await found({ subject: secret }), await found({ query: secret })]).toEqual([[], []]);
    }
  },
  found_by: (queries, { id }) => expectFoundBy("query", queries, id),
  async not_found_by(queries, { id }) {
    for (const query of queries) expect(await found({ query }), query).not.toContain(id);
  },
  found_by_recipient: (recipients, { id }) => expectFoundBy("recipient", recipients, id),
  found_by_sender: (senders, { id }) => expectFoundBy("sender", senders, id),
  async thread(names, { id }) {
    expect((await threadOf(id)).results.map((own) => own.id)).toEqual(names.map(idOf));
  },
  async thread_body_has(passages, { id }) {
    const own = (await threadOf(id)).results.find((result) => result.id === id);
    for (const passage of passages) expect(own?.body_text).toContain(passage);
  },
  attachments: (names, content) => expect(content.attachments.map((file) => file.filename)).toEqual(names),
  attachment_has: (files, { id }) => inAttachments(files, id, (text, passage) => expect(text).toContain(passage)),
  attachment_lacks: (files, { id }) => inAttachments(files, id, (text, passage) => expect(text).not.toContain(passage)),
  attachment_rows: (files, { id }) =>
    inAttachments(files, id, (text, row) => expect(text.replace(/[\s|]+/g, " ")).toContain(row)),
  async attachment_is_picture(names, { id }) {
    for (const filename of names) {
      const { content } = await shadow.assistant.raw("read_attachment", { email_id: id, filename });
      expect(content.map((block) => block.type)).toContain("image");
    }
  },
  async saved_contents(contents, { id }) {
    const saved = await shadow.assistant.download({ email_id: id });
    expect(saved.results.map(({ path }) => readFileSync(path, "utf8"))).toEqual(contents);
    for (const { path } of saved.results) {
      expect(path.startsWith(join(shadow.home.dir, "attachments") + sep)).toBe(true);
    }
  },
};

test.each(samples)("$name", async ({ name, expected }) => {
  const content = await shadow.assistant.call<Summary>("get_email_content", { entry_id: idOf(name) });
  expect(content.id).toBe(idOf(name));
  for (const [key, value] of Object.entries(expected)) {
    expect(CHECKS).toHaveProperty(key);
    await (CHECKS[key as keyof Expected] as Check<unknown>)(value, content);
  }
});
