/** Import, folders, the sync interval and diagnostics, in the window. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { createHome, message, startDovecot, until } from "../support/index.ts";
import { KEYS } from "./support/webdriver.ts";
import { openDesktop } from "./support/window.ts";

test("an old config is imported, its folders and interval are chosen, and diagnostics can be pasted", async () => {
  const alice = await (await startDovecot()).addUser("alice@example.com");
  await alice.createFolder("Archive");
  await alice.put("INBOX", message({ subject: "Quinces" }));
  await alice.putAll("Archive", [message(), message()]);
  const { home, window, session, keychain } = await openDesktop(createHome());
  const old = join(home.root, "old.yaml");
  writeFileSync(old, stringify({ accounts: [alice.account({ id: "home" })] }));

  await window.click("Settings");
  await window.click("Choose the file…");
  await session.chooseFile("Choose config.yaml", old);
  await window.shows("home was added.", "The old file still holds your passwords");
  await window.review("settings-imported");
  expect(await keychain.secrets()).toEqual([alice.password]);
  // The entry would start the app on another home.
  expect(await window.text()).not.toContain("Start when I log in");
  await window.choose("Check all folders", "Every 30 minutes");
  await until(() => expect(readFileSync(home.configPath, "utf8")).toContain("sync_interval_min: 30"));

  await window.click("Accounts");
  await window.shows("3 messages");
  await window.click("Folders: alice@example.com");
  await window.tick("All folders, including new ones", "Archive", "Inbox");
  await window.shows("Choose at least one folder.");
  await window.tick("Inbox");
  await window.review("folders");
  await window.click("Save changes");
  await window.shows("1 message ·");
  expect(await alice.subjects("Archive")).toHaveLength(2);

  await window.click("Settings");
  await window.click("Copy diagnostics");
  await window.shows("Copied");
  await window.click("Advanced: client IDs for Microsoft and Google");
  await window.fill({ "Google client ID": "" });
  await window.driver.press(`${KEYS.control}v`);
  const pasted = await until(async () => (await window.values())["Google client ID"] || false);
  expect(JSON.parse(pasted)).toMatchObject({ sync_interval_min: 30 });
  expect(pasted).not.toMatch(new RegExp(`${alice.password}|Quinces`));
});

test("saving the Google ID again keeps its secret, and the form says that there is one", async () => {
  const { home, window, keychain } = await openDesktop(createHome());
  const stored = async () => `${readFileSync(home.configPath, "utf8")} ${(await keychain.secrets()).join()}`;
  await window.click("Settings");
  await window.click("Advanced: client IDs for Microsoft and Google");
  await window.fill({ "Google client ID": "1234.apps.example", "Client secret": "quince-secret" });
  await window.click("Save the Google ID");
  await window.shows("A secret is saved. Leave this empty to keep it.");
  await window.review("settings-secret-saved");
  expect((await window.values())["Client secret"]).toBe("");

  await window.click("Save the Google ID");
  // The button can be clicked again once that save has ended.
  await window.click("Save the Google ID");
  expect(await stored()).toContain("quince-secret");
});
