/** Mail that is gone or unticked leaves no word on the disk, and its saved attachments go with it. */
import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { message } from "../support/index.ts";
import { ALICE, news, Scene } from "./scene.ts";

/** Each starts with a letter of its own, since the index leaves out what a word shares with the one before. */
const WORDS = { subject: "zygomatic", text: "xanthoma", from: "quillfeather@example.org", filename: "vertebra.txt" };

function startScene(): Promise<Scene> {
  const { filename, ...parts } = WORDS;
  const raw = message({ ...parts, attachments: [{ filename, content: "The scan" }] });
  return Scene.start({ INBOX: news(5), Private: [{ raw }] });
}

function filesWithWords({ app }: Scene): string[] {
  const stems = Object.values(WORDS).map((word) => word.slice(1, 8));
  return stems.flatMap((stem) => app.filesWith(stem).map((file) => `${stem} in ${file}`));
}

async function saveAttachment(scene: Scene): Promise<string> {
  const [email_id] = await scene.ids(WORDS.subject);
  const { results } = await scene.cursor.download({ email_id });
  expect(existsSync(results[0].path)).toBe(true);
  return results[0].path;
}

test.each<[string, (scene: Scene) => Promise<unknown>]>([
  ["it is expunged", ({ alice, app }) => alice.remove("Private", 1).then(() => app.synced())],
  ["its folder is deleted", ({ alice, app }) => alice.deleteFolder("Private").then(() => app.synced())],
  ["its folder is unticked", ({ app }) => app.call("set_folders", ALICE, ["INBOX"]).then(() => app.synced())],
  [
    "its folder is unticked while the server is down",
    ({ app, network }) => {
      network.goDown();
      return app.call("set_folders", ALICE, ["INBOX"]);
    },
  ],
  ["its account is removed", ({ app }) => app.call("remove_account", ALICE)],
])("no file holds a message's words once %s", async (_, change) => {
  const scene = await startScene();
  expect(filesWithWords(scene)).not.toEqual([]);
  await change(scene);
  expect(filesWithWords(scene)).toEqual([]);
});

test.each(["up", "down"])("unticking a folder takes its saved attachments, with the server %s", async (server) => {
  const scene = await startScene();
  const path = await saveAttachment(scene);
  if (server === "down") scene.network.goDown();
  await scene.app.call("set_folders", ALICE, ["INBOX"]);
  expect(existsSync(path)).toBe(false);
});

test("unticking a folder keeps a message, and its saved attachment, that a ticked folder holds too", async () => {
  const scene = await startScene();
  const path = await saveAttachment(scene);
  await scene.alice.copy("Private", 1, "INBOX");
  await scene.app.synced();
  await scene.app.call("set_folders", ALICE, ["INBOX"]);
  expect([await scene.cursor.subjects({ query: WORDS.text }), existsSync(path)]).toEqual([[WORDS.subject], true]);
});

test("an assistant's card says how many saved attachments a disconnect deletes", async () => {
  const scene = await startScene();
  expect(await scene.app.assistant("cursor")).toMatchObject({ saved_files: 0 });
  const path = await saveAttachment(scene);
  expect(await scene.app.assistant("cursor")).toMatchObject({ saved_files: 1 });
  await scene.app.call("disconnect", "cursor");
  expect(existsSync(path)).toBe(false);
});
