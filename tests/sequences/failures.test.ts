/** An action that reports a failure has changed nothing, and works once the cause is gone. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { form } from "../setup/app.ts";
import { message, SETTINGS_FOLDER } from "../support/index.ts";
import { ALICE, breakFile, Scene } from "./scene.ts";

const MAIL = { INBOX: ["Lunch"], Private: ["Diagnosis"] };

async function expectAllToWork(scene: Scene): Promise<void> {
  expect(await scene.app.synced()).toMatchObject([{ id: ALICE, fault: null }]);
  expect(await scene.app.assistant("cursor")).toMatchObject({ connected: true, fault: null });
  expect([await scene.cursor.subjects(), scene.app.secrets()]).toEqual([
    ["Diagnosis", "Lunch"],
    [scene.alice.password],
  ]);
}

test("Erase with a locked keychain disconnects nobody", async () => {
  const scene = await Scene.start(MAIL);
  scene.keychain.lock();
  expect(await scene.app.problem("erase")).toMatchObject({ code: "keychain_locked" });
  await scene.keychain.unlock();
  await expectAllToWork(scene);

  await scene.app.call("erase");
  expect([scene.app.secrets(), existsSync(scene.home.dir)]).toEqual([[], false]);
});

test("Erase fails on every click while an assistant's file cannot be edited, and leaves the others' alone", async () => {
  const scene = await Scene.start(MAIL);
  await scene.app.call("connect", "claude-desktop");
  const claudeFile = join(scene.home.root, `${SETTINGS_FOLDER}/Claude/claude_desktop_config.json`);
  const before = readFileSync(claudeFile, "utf8");
  const mend = breakFile(scene.cursorFile);
  expect(await scene.app.problem("erase")).toMatchObject({ code: "assistant_config" });
  expect(await scene.app.problem("erase")).toMatchObject({ code: "assistant_config" });
  mend();
  await expectAllToWork(scene);
  expect(readFileSync(claudeFile, "utf8")).toBe(before);

  await scene.app.call("erase");
  expect([scene.cursorFile, claudeFile].filter(existsSync)).toEqual([]);
});

test("Erase does not pass over an entry that a failed Disconnect left behind", async () => {
  const scene = await Scene.start(MAIL);
  const mend = breakFile(scene.cursorFile);
  await scene.app.problem("disconnect", "cursor");
  expect(await scene.app.problem("erase")).toMatchObject({ code: "assistant_config" });
  mend();
  await scene.app.call("erase");
  expect(existsSync(scene.cursorFile)).toBe(false);
});

test("Change access that fails on the assistant's file widens nothing", async () => {
  const scene = await Scene.start(MAIL);
  await scene.setAccess("--only", `${ALICE}:INBOX`);
  const before = await scene.grant();
  const wider = { ...before, accounts: null, may_delete: true, may_use_forum: true };
  const mend = breakFile(scene.cursorFile);
  expect(await scene.app.problem("change_grant", "cursor", before, wider)).toMatchObject({ code: "assistant_config" });
  expect([await scene.grant(), await scene.cursor.subjects()]).toEqual([before, ["Lunch"]]);
  expect(await scene.alice.folders()).toEqual(["INBOX", "Private"]);

  mend();
  await scene.app.call("change_grant", "cursor", before, wider);
  expect(await scene.app.assistant("cursor")).toMatchObject({ forum: true, grant: wider });
});

test("Change access that is refused adds no forum entry to the assistant's file", async () => {
  const scene = await Scene.start(MAIL);
  const [before, file] = [await scene.grant(), readFileSync(scene.cursorFile, "utf8")];
  await scene.app.problem("change_grant", "cursor", before, { ...before, may_use_forum: true, hidden_senders: ["?"] });
  expect([await scene.grant(), readFileSync(scene.cursorFile, "utf8")]).toEqual([before, file]);
});

test("a broken file of the assistant's does not stand in the way of narrowing its access", async () => {
  const scene = await Scene.start(MAIL);
  await scene.app.call("set_forum_connected", "cursor", true);
  const before = await scene.grant();
  const narrower = { ...before, accounts: [{ account_id: ALICE, folders: ["INBOX"] }], may_use_forum: false };
  breakFile(scene.cursorFile);
  await scene.app.call("change_grant", "cursor", before, narrower);
  expect(await scene.app.assistant("cursor")).toMatchObject({ grant: narrower, fault: { code: "assistant_config" } });
  expect(await scene.cursor.subjects()).toEqual(["Lunch"]);
});

test.each<[string, (scene: Scene) => Promise<unknown[]> | unknown[]]>([
  ["Remove", () => ["remove_account", ALICE]],
  ["Edit", async (scene) => ["save_account", form(await scene.addMailbox("bob", {}), { id: ALICE })]],
  ["Add", async (scene) => ["save_account", form(await scene.addMailbox("bob", {}))]],
  ["unticking a folder", () => ["set_folders", ALICE, ["INBOX"]]],
  ["creating the trash folder", () => ["create_trash_folder", ALICE]],
])("%s changes nothing while Postern's own settings file is broken", async (_, call) => {
  const scene = await Scene.start(MAIL);
  const mend = breakFile(scene.home.configPath);
  expect(await scene.app.problem(...(await call(scene)))).toMatchObject({ code: "invalid_config" });
  mend();
  await expectAllToWork(scene);
  expect(await scene.alice.folders()).toEqual(["INBOX", "Private"]);
});

test("Remove with a locked keychain keeps the account", async () => {
  const scene = await Scene.start(MAIL);
  scene.keychain.lock();
  expect(await scene.app.problem("remove_account", ALICE)).toMatchObject({ code: "keychain_locked" });
  await scene.keychain.unlock();
  await expectAllToWork(scene);
});

/** No room at all; room for the settings file alone; and room for the small database but not for the shadow. */
test.each([0, 4096, 400_000])("Remove with room for files of %i bytes is done whole or not at all", async (bytes) => {
  const long = Array.from({ length: 30_000 }, (_, index) => `w${(index * 7919).toString(36)}`).join(" ");
  const scene = await Scene.start({ INBOX: [{ raw: message({ subject: "Lunch", text: long }) }] });
  const bob = await scene.addMailbox("bob", {});
  await scene.app.call("save_account", form(bob));
  await scene.restart();
  await scene.app.synced();

  scene.app.limitFileSize(bytes);
  const { problem } = await scene.app.attempt("remove_account", ALICE);
  scene.app.limitFileSize("unlimited");
  await bob.put("INBOX", message({ subject: "Salary" }));

  const [ids, subjects] = problem
    ? [
        [ALICE, "bob"],
        ["Lunch", "Salary"],
      ]
    : [["bob"], ["Salary"]];
  const working = ids.map((id) => ({ id, fault: null }));
  expect([await scene.app.synced(), await scene.cursor.subjects()]).toMatchObject([working, subjects]);
  await scene.restart();
  expect([await scene.app.synced(), await scene.cursor.subjects()]).toMatchObject([working, subjects]);
});
