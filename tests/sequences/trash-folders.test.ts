/** Deleted mail stays hidden, and can be restored, whatever becomes of its folder or its account. */
import { expect, test } from "vitest";
import { message, until } from "../support/index.ts";
import { ALICE, Scene, TRASH } from "./scene.ts";

/** Cursor has deleted "Contract" from Work, and sees "Lunch". */
async function afterDelete(): Promise<Scene> {
  const scene = await Scene.withTrash({ INBOX: ["Lunch"], Work: ["Contract"] });
  await scene.delete("Contract");
  return scene;
}

async function expectHiddenAndRestorable(scene: Scene): Promise<void> {
  expect([await scene.seenAfterSync(), await scene.trashed()]).toEqual([["Lunch"], ["Contract"]]);
  expect(await scene.restore("Contract")).toMatchObject({ folder: "Work", to_origin: true });
  expect([await scene.seenAfterSync(), await scene.trashed()]).toEqual([["Contract", "Lunch"], []]);
  expect(await scene.alice.subjects("Work")).toEqual(["Contract"]);
}

test.each<[string, (scene: Scene) => Promise<unknown>]>([
  [
    "the account is removed and added again",
    async (scene) => {
      await scene.app.call("remove_account", ALICE);
      await scene.addAlice();
    },
  ],
  [
    "the account is removed, and imported under another id and spelling",
    async (scene) => {
      await scene.app.call("remove_account", ALICE);
      await scene.importAccount(scene.alice.account({ id: "new", host: "localhost", username: "ALICE@example.com" }));
    },
  ],
  ["the trash folder is renamed", ({ alice }) => alice.renameFolder(TRASH, "Old")],
  ["the trash folder is renumbered", ({ alice }) => alice.renumber(TRASH)],
  [
    "the trash folder is renamed and created again",
    async ({ alice, app }) => {
      await alice.renameFolder(TRASH, "Old");
      await app.synced();
      await app.call("create_trash_folder", ALICE);
    },
  ],
  [
    "the trash folder is renamed, and another program makes a new one before any sync",
    async ({ alice }) => {
      await alice.renameFolder(TRASH, "Old");
      await alice.createFolder(TRASH);
    },
  ],
  [
    "the trash folder is renamed, and then renumbered",
    async ({ alice, app }) => {
      await alice.renameFolder(TRASH, "Old");
      await app.synced();
      await alice.renumber("Old");
    },
  ],
  [
    "the trash folder swaps names with another, and is renumbered",
    async ({ alice, app }) => {
      await alice.createFolder("Old");
      await app.synced();
      await alice.renameFolder("Old", "Aside");
      await alice.renameFolder(TRASH, "Old");
      await alice.renameFolder("Aside", TRASH);
      await alice.renumber("Old");
    },
  ],
  [
    "the trash folder is renamed twice, with a restart between",
    async (scene) => {
      await scene.alice.renameFolder(TRASH, "Old");
      await scene.restart();
      await scene.app.synced();
      await scene.alice.renameFolder("Old", "Older");
    },
  ],
  [
    "the trash folder is renamed while only some folders are ticked",
    async ({ alice, app }) => {
      await app.call("set_folders", ALICE, ["INBOX", "Work"]);
      await app.synced();
      await alice.renameFolder(TRASH, "Old");
    },
  ],
  [
    "the trash folder is renamed, and then unticked",
    async ({ alice, app }) => {
      await alice.renameFolder(TRASH, "Old");
      await app.synced();
      await app.call("set_folders", ALICE, ["INBOX", "Work"]);
    },
  ],
  [
    "the trash folder is renamed while the account is removed",
    async (scene) => {
      await scene.app.call("remove_account", ALICE);
      await scene.alice.renameFolder(TRASH, "Old");
      await scene.addAlice();
    },
  ],
  [
    "the trash folder is renamed by a program that copies it and deletes it",
    async ({ alice }) => {
      await alice.createFolder("Old");
      await alice.copy(TRASH, 1, "Old");
      await alice.deleteFolder(TRASH);
    },
  ],
])("deleted mail stays hidden and can be restored when %s", async (_, change) => {
  const scene = await afterDelete();
  await change(scene);
  await expectHiddenAndRestorable(scene);
});

test("Restore works straight after the trash folder is renamed, before any sync", async () => {
  const scene = await afterDelete();
  await scene.alice.renameFolder(TRASH, "Old");
  expect(await scene.restore("Contract")).toMatchObject({ folder: "Work" });
  expect(await scene.seenAfterSync()).toEqual(["Contract", "Lunch"]);
});

test("a failed delete that notices the rename of the trash folder does not empty Trash", async () => {
  const scene = await afterDelete();
  await scene.alice.renameFolder(TRASH, "Old");
  expect(await scene.cursor.error("delete_mail", { email_ids: await scene.ids() })).toContain("does not exist");
  await until(async () => expect(await scene.trashed()).toEqual(["Contract"]));
});

test("an account that is added again can delete again", async () => {
  const scene = await afterDelete();
  await scene.app.call("remove_account", ALICE);
  await scene.addAlice();
  await scene.delete("Lunch");
  expect(await scene.alice.subjects(TRASH)).toEqual(["Contract", "Lunch"]);
});

test("a trash folder that another computer's Postern made is hidden from the first sync", async () => {
  const scene = await Scene.start({ INBOX: ["Lunch"], [TRASH]: ["Contract"] });
  expect([await scene.cursor.subjects(), await scene.trashed()]).toEqual([["Lunch"], ["Contract"]]);
});

test("mail that the owner put in the trash folder stays hidden after a rename too", async () => {
  const scene = await Scene.withTrash({ INBOX: ["Lunch", "Secret"] });
  await scene.alice.move("INBOX", 2, TRASH);
  await scene.app.synced();
  await scene.alice.renameFolder(TRASH, "Old");
  expect(await scene.seenAfterSync()).toEqual(["Lunch"]);
  expect(await scene.restore("Secret")).toMatchObject({ folder: "INBOX", to_origin: false });
});

test("a renamed trash folder is an ordinary one: new mail in it shows, and so does mail dragged out", async () => {
  const scene = await afterDelete();
  await scene.alice.renameFolder(TRASH, "Old");
  await scene.alice.put("Old", message({ subject: "Filed" }));
  expect(await scene.seenAfterSync()).toEqual(["Filed", "Lunch"]);
  await scene.alice.move("Old", 1, "INBOX");
  expect([await scene.seenAfterSync(), await scene.trashed()]).toEqual([["Contract", "Filed", "Lunch"], []]);
});

test("Restore says so when the folder was renamed and the mail went to the Inbox", async () => {
  const scene = await afterDelete();
  await scene.alice.renameFolder("Work", "Job");
  expect(await scene.restore("Contract")).toMatchObject({ folder: "INBOX", to_origin: false });
  expect(await scene.alice.subjects("INBOX")).toEqual(["Lunch", "Contract"]);
});

test("a restore never takes the owner's own copy out of its folder", async () => {
  const scene = await Scene.withTrash({ INBOX: ["Lunch"], Work: ["Contract"], Keep: [] });
  await scene.alice.copy("Work", 1, "Keep");
  await scene.app.synced();
  await scene.cursor.call("delete_mail", { email_id: `${ALICE}:Work:1` });
  await scene.alice.renameFolder("Keep", "Kept");
  await scene.app.synced();
  await scene.alice.deleteFolder(TRASH);

  expect([await scene.seenAfterSync(), await scene.trashed()]).toEqual([["Lunch"], ["Contract"]]);
  expect(await scene.restore("Contract")).toMatchObject({ folder: "Kept", to_origin: false });
  expect([await scene.seenAfterSync(), await scene.alice.subjects("Kept")]).toEqual([
    ["Contract", "Lunch"],
    ["Contract"],
  ]);
});
