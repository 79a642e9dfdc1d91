/** Change access, Disconnect and Erase do what the window says, and no more. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createHome, message, startDovecot, until, type Home } from "../support/index.ts";
import { openWithClaude } from "./support/claude.ts";
import { KEYS } from "./support/webdriver.ts";
import { openDesktop } from "./support/window.ts";

const CHANGE = "Change access: Claude Desktop";
const BROKEN = '{ "mcpServers": ';

const claudeFile = (home: Home) => join(home.root, ".config/Claude/claude_desktop_config.json");
const clients = (home: Home) => home.json<{ name: string; grant: Record<string, unknown> }>("clients", "list");
const grantOf = async (home: Home) => (await clients(home)).find(({ name }) => name === "claude-desktop")?.grant;

async function start() {
  const alice = await (await startDovecot()).addUser("alice@example.com");
  await alice.put("INBOX", message({ subject: "Lease", attachments: [{ filename: "lease.txt", content: "Signed" }] }));
  await alice.createFolder("Postern Trash");
  return openWithClaude({ accounts: [alice.account({ id: "alice", trash_folder: "Postern Trash" })] });
}

test("Change access and the delete switch undo no change that they did not show", async () => {
  const { window, home } = await start();
  // With its list held back, the screen is behind the service, as it is for a moment after every change.
  const deliver = await window.holdAnswer("clients");
  await home.json("clients", "set", "claude-desktop", "--days", "30");
  await window.click("Let it delete mail: Claude Desktop");
  await until(async () => expect(await grantOf(home)).toMatchObject({ may_delete: true, days: 30 }));
  await window.click(CHANGE);
  await deliver();
  await window.shows("What Claude Desktop may do");
  expect(await window.values()).toMatchObject({ "How far back": "30" });

  await home.json("clients", "set", "claude-desktop", "--days", "7", "--delete", "no");
  await window.fill({ "Senders that it never sees": "bank.example" });
  await window.click("Save changes");
  await window.shows("The last 7 days · 1 sender hidden");
  expect(await grantOf(home)).toMatchObject({ may_delete: false, days: 7, hidden_senders: ["bank.example"] });
});

test("a Change access that fails changes nothing, and one that leaves nothing allowed keeps the card", async () => {
  const { window, home } = await start();
  const [before, settings] = [await grantOf(home), readFileSync(claudeFile(home))];
  writeFileSync(claudeFile(home), BROKEN);
  await window.click(CHANGE);
  await window.tick("Let it see sign-in codes and links", "Let it use the forum");
  await window.click("Save changes");
  await window.shows("The assistant’s settings could not be changed");
  expect(await grantOf(home)).toEqual(before);

  writeFileSync(claudeFile(home), settings);
  await window.tick("No mail at all");
  await window.click("Save changes");
  await window.shows("Sees no mail · Uses the forum");
  await window.click(CHANGE);
  await window.tick("Let it use the forum");
  await window.click("Save changes");
  await window.shows(/Sees no mail\n/);
  expect(await grantOf(home)).toMatchObject({ accounts: [], may_use_forum: false });
  expect(Object.keys(JSON.parse(readFileSync(claudeFile(home), "utf8")).mcpServers)).toEqual(["postern"]);
});

test("Disconnect asks before it deletes attachments, keeps the limits, and holds with a broken settings file", async () => {
  const { window, home, claude } = await start();
  const { id } = await claude.find({ subject: "Lease" });
  const [{ path }] = (await claude.call<{ results: { path: string }[] }>("download_attachments", { email_id: id }))
    .results;
  await home.json("clients", "set", "claude-desktop", "--days", "30");
  await window.shows("The last 30 days");
  await window.click("Disconnect Claude Desktop");
  await window.shows("This also deletes the attachment that it saved", "Its limits are kept");
  await window.review("disconnect");
  await window.click("Cancel");
  expect([existsSync(path), await claude.subjects()]).toEqual([true, ["Lease"]]);

  await window.click("Disconnect Claude Desktop");
  await window.click("Disconnect and delete");
  await window.shows("Claude Desktop is disconnected", "Its limits are kept");
  await window.loses("The last 30 days");
  await window.review("disconnected");
  expect(existsSync(path)).toBe(false);
  await window.click("Connect Claude Desktop");
  await window.shows("The last 30 days");
  expect(await window.text()).not.toContain("is disconnected");

  writeFileSync(claudeFile(home), BROKEN);
  await window.click("Disconnect Claude Desktop");
  await window.shows("Claude Desktop is disconnected", "what is left there opens nothing");
  await window.loses("The last 30 days");
  await window.review("disconnected-entry-left");
  await claude.error("search_emails", { query: "lease" });
});

test("a double click hits one card only, and the keyboard can go on at once", async () => {
  const home = createHome();
  // The slowest double click that desktops offer, so that a busy machine does not turn it into two clicks.
  mkdirSync(join(home.root, ".config/gtk-3.0"), { recursive: true });
  writeFileSync(join(home.root, ".config/gtk-3.0/settings.ini"), "[Settings]\ngtk-double-click-time=5000\n");
  const { window } = await openDesktop(home);
  await window.click("Assistants");
  await window.shows("Connect an assistant");
  for (const name of ["one", "two", "three"]) await home.json("clients", "add", `script-${name}`);
  await window.shows("script-one", "script-two", "script-three");
  const scripts = async () => (await clients(home)).filter(({ name }) => name.startsWith("script-"));

  await window.doubleClick("Disconnect");
  await window.click("Pause all assistants");
  await window.shows("All assistants are paused");
  expect(await scripts()).toHaveLength(2);

  await window.driver.evaluate("document.querySelector('[aria-label^=Disconnect]').focus()");
  await window.driver.press(KEYS.enter);
  await until(async () => expect(await scripts()).toHaveLength(1));
});

test("an Erase that fails changes nothing, however often it is clicked", async () => {
  const home = createHome();
  // Only the platform's own folders have a start at login.
  delete home.env.POSTERN_HOME;
  const { window, keychain, app } = await openDesktop(home);
  const atLogin = join(home.root, ".config/autostart/Postern.desktop");
  const alice = await (await startDovecot()).addUser("alice@example.com");
  const { host, port } = alice.account();
  await window.click("Add your mail account");
  await window.click("Enter server settings myself");
  await window.fill({
    "Email address or user name": alice.username,
    Password: alice.password,
    "Incoming mail server (IMAP)": host,
    Port: port,
  });
  await window.click("Add account");
  await window.click("Choose an assistant");
  await window.click("Connect Claude Desktop");
  await window.shows("Now restart Claude Desktop");
  await until(() => existsSync(atLogin));
  const settings = readFileSync(claudeFile(home));
  await window.click("Settings");
  await window.click("Erase…");

  const failsTwice = async (why: string) => {
    for (let click = 0; click < 2; click++) {
      const deliver = await window.holdAnswer("erase_everything");
      await window.click("Erase everything");
      await window.loses(why);
      await deliver();
      await window.shows(why);
      expect([existsSync(atLogin), (await grantOf(home))?.accounts]).toEqual([true, null]);
    }
  };
  await keychain.lock();
  await failsTwice("Your keychain is locked");
  expect(readFileSync(claudeFile(home))).toEqual(settings);
  await keychain.unlock();
  writeFileSync(claudeFile(home), BROKEN);
  await failsTwice("The assistant’s settings could not be changed");
  await window.review("erase-failed");
  expect(await keychain.secrets()).toEqual([alice.password]);

  writeFileSync(claudeFile(home), settings);
  await window.clickAndLeave("Erase everything");
  expect((await app.program.finished).code).toBe(0);
  expect([existsSync(atLogin), await keychain.secrets()]).toEqual([false, []]);
});
