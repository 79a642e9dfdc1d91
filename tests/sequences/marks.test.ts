/** What other mail programs mark: flagged mail, mail flagged \Deleted, and a folder that holds all mail. */
import { describe, expect, test } from "vitest";
import { ScriptedServer } from "../providers/scripted/index.ts";
import { DELETED, FLAGGED, message, startShadow } from "../support/index.ts";
import { Scene, TRASH } from "./scene.ts";

describe("a flagged message", () => {
  test.each(["before", "after"])("waits for the owner, when flagged %s the last sync", async (when) => {
    const scene = await Scene.withTrash({ INBOX: ["Contract", "Advert"] });
    await scene.alice.flag("INBOX", 1, FLAGGED);
    if (when === "before") await scene.app.synced();

    expect(await scene.delete()).toMatchObject({ moved: [{ subject: "Advert" }], waiting: [{ count: 1 }] });
    expect([await scene.alice.subjects(TRASH), await scene.cursor.subjects()]).toEqual([["Advert"], ["Contract"]]);
    const [request] = await scene.requests();
    expect(request.action.messages).toMatchObject([{ subject: "Contract", flagged: true }]);
    await scene.home.json("approvals", "approve", request.id);
    expect(await scene.alice.subjects(TRASH)).toEqual(["Advert", "Contract"]);
  });

  test("waits even when the assistant names a copy that is not flagged", async () => {
    const scene = await Scene.withTrash({ INBOX: ["Contract"], Work: [] });
    const [email_id] = await scene.ids();
    await scene.alice.flag("Work", await scene.alice.copy("INBOX", 1, "Work"), FLAGGED);
    await scene.app.synced();
    expect(await scene.cursor.call("delete_mail", { email_id })).toMatchObject({ moved: [], waiting: [{ count: 1 }] });
  });
});

describe("a copy that is flagged \\Deleted", () => {
  test("is not found, counted or read, until the flag is taken off", async () => {
    const struck = { raw: message({ subject: "Struck" }), flags: [DELETED] };
    const scene = await Scene.start({ INBOX: ["Lunch", "Advert", struck] });
    const [entry_id] = await scene.ids("Advert");
    await scene.alice.flag("INBOX", 2, DELETED);

    expect(await scene.seenAfterSync()).toEqual(["Lunch"]);
    expect((await scene.cursor.accounts()).results[0].folders).toMatchObject([{ total: 1, unread: 1 }]);
    expect(await scene.cursor.error("get_email_content", { entry_id })).toContain("No message has the id");
    await scene.alice.unflag("INBOX", 3, DELETED);
    expect(await scene.seenAfterSync()).toEqual(["Lunch", "Struck"]);
  });

  test("does not show a message in the folder that it was moved out of", async () => {
    const scene = await Scene.start({ INBOX: ["Diagnosis"], Private: [] });
    await scene.alice.copy("INBOX", 1, "Private");
    await scene.alice.flag("INBOX", 1, DELETED);
    await scene.app.synced();
    expect(await scene.cursor.find({})).toMatchObject({ folder: "Private" });
    expect(await scene.cursor.subjects({ folder: "INBOX" })).toEqual([]);
  });
});

test("an \\All folder, as on Proton, brings no Junk or Trash into a search", async () => {
  const server = await ScriptedServer.start("IMAP4rev1 MOVE UIDPLUS UNSELECT");
  const { store } = server;
  const [all, junk] = [store.createFolder("All Mail", "\\All"), store.createFolder("Spam", "\\Junk")];
  store.deliver({ subject: "Lunch" }, store.inbox, all);
  store.deliver({ subject: "Archived" }, all);
  store.deliver({ subject: "Binned" }, store.createFolder("Trash", "\\Trash"), all);
  const prize = store.deliver({ subject: "Prize" }, junk, all);
  const { home, assistant } = await startShadow(server.account());

  expect(await assistant.subjects()).toEqual(["Archived", "Lunch"]);
  expect(await assistant.subjects({ folder: "All Mail" })).toEqual(["Archived", "Lunch"]);
  expect(await assistant.subjects({ folder: "Spam" })).toEqual(["Prize"]);
  store.move(prize, junk, store.inbox);
  await home.sync();
  expect(await assistant.subjects()).toEqual(["Archived", "Lunch", "Prize"]);
});
