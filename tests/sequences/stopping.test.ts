/** Pausing, disconnecting and narrowing apply to work that is under way, however slow the server is. */
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { filesUnder } from "../setup/app.ts";
import { message, pathForPrograms } from "../support/index.ts";
import { ALICE, news, Scene, TRASH } from "./scene.ts";

describe.each<[string, (scene: Scene) => Promise<unknown>]>([
  ["Pause", ({ home }) => home.json("pause")],
  ["Disconnect", ({ app }) => app.call("disconnect", "cursor")],
  ["limiting the assistant to another folder", (scene) => scene.setAccess("--only", `${ALICE}:INBOX`)],
  ["hiding the sender", (scene) => scene.setAccess("--hide-sender", "sam@example.org")],
  ["unticking the folder", ({ app }) => app.call("set_folders", ALICE, ["INBOX"])],
  ["removing the account", ({ app }) => app.call("remove_account", ALICE)],
])("%s", (_, stop) => {
  test("stops a delete before its next message, and the answer holds no subject", async () => {
    const scene = await Scene.withTrash({ Lists: news(8) });
    const email_ids = await scene.ids();
    const stalled = scene.network.stallAt(/^UID MOVE/, 3);
    const answer = scene.cursor.raw("delete_mail", { email_ids });
    const release = await stalled;
    await stop(scene);
    release();

    expect(JSON.stringify(await answer)).not.toContain("News");
    expect(await scene.alice.list(TRASH)).toHaveLength(3);
  });

  test("withholds attachments that were being fetched", async () => {
    const raw = message({ attachments: [{ filename: "will.txt", content: "All to the cat" }] });
    const scene = await Scene.start({ Lists: [{ raw }] }, { index_attachments: false });
    const [email_id] = await scene.ids();
    const stalled = scene.network.stallAt(/BODY\.PEEK\[\]/);
    const answers = ["read_attachment", "download_attachments"].map((tool) => scene.cursor.raw(tool, { email_id }));
    const release = await stalled;
    await stop(scene);
    release();

    expect(await Promise.all(answers)).toMatchObject([{ isError: true }, { isError: true }]);
    expect(filesUnder(scene.home.root).filter((file) => file.endsWith("will.txt"))).toEqual([]);
  });
});

test("taking away the right to delete stops a delete, even between opening the folder and the move", async () => {
  const scene = await Scene.withTrash({ INBOX: news(3) });
  const email_ids = await scene.ids();
  const stalled = scene.network.stallAt(/^SELECT/);
  const answer = scene.cursor.raw("delete_mail", { email_ids });
  const release = await stalled;
  await scene.setAccess("--delete", "no");
  release();

  expect([await answer, await scene.alice.list(TRASH)]).toMatchObject([{ isError: true }, []]);
  expect(await scene.cursor.subjects()).toEqual(news(3));
});

test("a delete does not go on for an assistant that was disconnected and connected again meanwhile", async () => {
  const scene = await Scene.withTrash({ INBOX: news(4) });
  const email_ids = await scene.ids();
  const stalled = scene.network.stallAt(/^UID MOVE/);
  const answer = scene.cursor.raw("delete_mail", { email_ids });
  const release = await stalled;
  await scene.app.call("disconnect", "cursor");
  await scene.app.call("connect", "cursor");
  release();

  expect(JSON.stringify(await answer)).not.toContain("News");
  expect(await scene.alice.list(TRASH)).toHaveLength(1);
});

test("with the data folder gone under a running service, `postern pause` fails and no call is answered", async () => {
  const scene = await Scene.start({ INBOX: ["Lunch"] });
  const direct = await scene.app.connectOverHttp("cursor");
  expect(await direct.subjects()).toEqual(["Lunch"]);
  rmSync(scene.home.dir, { recursive: true });

  expect(await scene.home.run("pause")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(pathForPrograms(scene.home.dir)),
  });
  expect(JSON.stringify(await direct.raw("search_emails").catch(String))).not.toContain("Lunch");
});

test("with only its databases gone, a running service answers no call after `postern pause`", async () => {
  const { home, cursor } = await Scene.start({ INBOX: ["Lunch"] });
  for (const file of filesUnder(home.dir).filter((file) => /\.db\b/.test(file))) rmSync(join(home.dir, file));
  await home.run("pause");
  expect(await cursor.error("search_emails")).not.toContain("Lunch");
});
