/** Import, folders, the sync interval and diagnostics, in the window. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { createHome, message, startDovecot, startNetwork, until } from "../support/index.ts";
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
  await window.shows("alice@example.com was added.", "The old file still holds your passwords");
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
  await window.shows("With no folder chosen");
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

test("the card counts attachments that are still to come, and the switch erases their text and fetches it again", async () => {
  const server = await startDovecot();
  const [alice, network] = [await server.addUser("alice@example.com"), await startNetwork(server.plainPort)];
  // Large enough to be left on the server at first.
  const attachments = [{ filename: "lease.txt", content: "The tenant waters the medlar.\n".repeat(12_000) }];
  await alice.putAll("INBOX", [message({ subject: "Lease", attachments }), message({ subject: "Copy", attachments })]);
  const home = createHome({ accounts: [alice.account({ port: network.port, tls_mode: "none" })] });
  const stalled = network.stallAt(/BODY\.PEEK\[2\]/);
  const { window } = await openDesktop(home);
  const found = async () => (await home.json("query", "-q", "medlar")).length;
  const release = await stalled;
  await window.shows("The attachments of 2 messages cannot be searched yet.", "2 messages ·");
  await window.review("accounts-attachments");
  expect(await found()).toBe(0);
  release();
  await window.shows("Up to date");
  expect([await found(), await window.text()]).toEqual([2, expect.not.stringContaining("cannot be searched")]);

  await window.click("Settings");
  for (const on of [false, true]) {
    await window.turn("Search inside attachments", on);
    expect(readFileSync(home.configPath, "utf8")).toContain(`index_attachments: ${on}`);
    await until(async () => expect(await found()).toBe(on ? 2 : 0));
    await window.review(`settings-attachments-${on ? "on" : "off"}`);
  }
});
