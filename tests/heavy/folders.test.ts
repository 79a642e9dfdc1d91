/** An account whose mail is spread over many small folders. */
import { expect, test } from "vitest";
import { createHome, message, startDovecot, type Mailbox } from "../support/index.ts";

const FOLDERS = Array.from({ length: 150 }, (_, index) => `Folder${index}`);
const MESSAGES_IN_A_FOLDER = 10;

/** The folders take turns, so that each has both old and new mail. A message's subject is its place in time. */
async function spreadMail(): Promise<Mailbox> {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.createFolder(...FOLDERS);
  const mailOf = (folder: number) =>
    Array.from({ length: MESSAGES_IN_A_FOLDER }, (_, turn) => {
      const place = turn * FOLDERS.length + folder;
      const date = new Date(Date.UTC(2026, 0, 1, place));
      return { raw: message({ subject: String(place), text: "Some words.\n".repeat(80), date }), arrived: date };
    });
  await alice.putEach(FOLDERS.map((name, index) => [name, mailOf(index)]));
  return alice;
}

test("each is opened about once for its listing, and once for its mail", async () => {
  const alice = await spreadMail();
  const home = createHome({ accounts: [alice.account()] });
  await home.sync();
  expect(await home.status()).toMatchObject([{ synced: FOLDERS.length * MESSAGES_IN_A_FOLDER }]);
  const opened = alice.commands().filter((command) => /^EXAMINE "?Folder/.test(command));
  expect(opened.length).toBeGreaterThanOrEqual(2 * FOLDERS.length);
  expect(opened.length).toBeLessThan(2.1 * FOLDERS.length);
});

test("under a daily cap, what comes is the newest mail of all folders", async () => {
  const alice = await spreadMail();
  const home = createHome({ accounts: [alice.account({ daily_download_mb: 1 })] });
  await home.run("sync");
  const assistant = await home.connect();
  const { total_count: fetched } = await assistant.search();
  const all = FOLDERS.length * MESSAGES_IN_A_FOLDER;
  expect(fetched).toBeGreaterThan(FOLDERS.length);
  expect(fetched).toBeLessThan(all);
  expect(await assistant.subjects({ offset: fetched - 1 })).toEqual([String(all - fetched)]);
});
