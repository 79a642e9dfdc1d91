/** An assistant's saved attachments go when their mail is hidden from it, and at no other time. */
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { message, pathForPrograms } from "../support/index.ts";
import { homeFor, mailboxWithTrash } from "./setting.ts";

const email_id = "alice:INBOX:1";

async function start() {
  const alice = await mailboxWithTrash();
  await alice.put("INBOX", message({ attachments: [{ filename: "deed.txt", content: "deed" }] }));
  const home = homeFor([alice]);
  const assistant = await home.connect();
  await home.sync();
  const save = async (output_dir?: string) => (await assistant.download({ email_id, output_dir })).results[0].path;
  return { alice, home, assistant, save };
}

test("a delete takes the assistant's copy, and none that is the owner's", async () => {
  const { home, assistant, save } = await start();
  const [own, takenOver] = [await save("own"), await save()];
  expect(await home.json("attachments", "--id", email_id)).toMatchObject([{ path: pathForPrograms(takenOver) }]);
  mkdirSync(join(home.dir, "attachments/mine"));
  writeFileSync(join(home.dir, "attachments/mine/deed.txt"), "deed");
  const thereBefore = await save("mine");
  await assistant.call("delete_mail", { email_id });
  expect([own, takenOver, thereBefore].map(existsSync)).toEqual([false, true, true]);
});

test("a file outlives its message's removal from the server, and the loss of the shadow", async () => {
  const { alice, home, assistant, save } = await start();
  const path = await save();
  await alice.remove("INBOX", 1);
  await home.sync();
  expect([(await assistant.search()).total_count, existsSync(path)]).toEqual([0, true]);
  await assistant.close();
  for (const suffix of ["", "-wal", "-shm"]) rmSync(join(home.dir, `shadow.db${suffix}`), { force: true });
  await home.connect();
  await home.sync();
  expect(existsSync(path)).toBe(true);
});
