/** From the welcome screen to an assistant's first answer, with the rest of the internet on loopback. */
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { autoconfig, CLIENT_ID, startStandIns } from "../setup/stand-ins.ts";
import { connectStdio, createHome, LOOPBACK, message, startDovecot, until } from "../support/index.ts";
import { KEYS } from "./support/webdriver.ts";
import { launch, openDesktop, type Window } from "./support/window.ts";

async function enterAddress(window: Window, address: string) {
  await window.fill({ "Email address": address });
  await window.driver.press(KEYS.enter);
}

test("an address, a password and one click; start at login; and erasing leaves nothing", async () => {
  const home = createHome();
  // The platform's own folders, as a real user has them.
  delete home.env.POSTERN_HOME;
  const net = await startStandIns(home);
  const mailbox = await net.dovecot.addUser("robin@gmail.com", "abcdefghijklmnop");
  await mailbox.put("INBOX", message({ subject: "Lisbon" }));
  for (const folder of [".config/Claude", ".claude"]) mkdirSync(join(home.root, folder), { recursive: true });
  const { window, session, keychain, app } = await openDesktop(home);
  const atLogin = join(home.root, ".config/autostart/Postern.desktop");

  await window.click("Add your mail account");
  await window.shows("Postern works out the rest");
  await window.review("add-address");
  await enterAddress(window, "robin");
  await window.shows("That is not an email address");
  await window.review("add-bad-address");
  await enterAddress(window, " Robin@Gmail.com ");
  await window.shows("Sign in to Gmail", "Turn on 2-step verification", "Create an app password");
  await window.review("add-gmail");
  await window.click("Open the page: Create an app password");
  expect(await session.openedPage()).toBe("https://myaccount.google.com/apppasswords");
  expect(existsSync(atLogin)).toBe(false);
  await window.fill({ "App password": "abcd efgh ijkl mnop" });
  await window.driver.press(KEYS.enter);
  await window.shows("robin@gmail.com", "Up to date");

  await window.click("Choose an assistant");
  await window.shows(/Claude Code\s+Found on this computer\s+It can run commands/, "sent to the company that runs it");
  await window.review("assistants-found");
  await window.click("Connect Claude Desktop");
  await window.shows("Now restart Claude Desktop");
  await until(async () => expect(await window.focused()).toBe("Claude Desktop"));
  const claudeFile = join(home.root, ".config/Claude/claude_desktop_config.json");
  const { command, args } = JSON.parse(readFileSync(claudeFile, "utf8")).mcpServers.postern;
  const claude = await connectStdio(command, args, { HOME: home.root });
  await claude.client.listTools();
  await window.shows("Claude Desktop has connected. Try asking it:");
  await window.review("assistants-ready");
  expect(await claude.subjects()).toEqual(["Lisbon"]);
  await claude.close();

  expect(readFileSync(atLogin, "utf8")).toMatch(/^Exec=.*postern-desktop"? --hidden$/m);
  await window.click("Settings");
  await window.shows("Start when I log in", /Disk use: [\d.]+ MB of mail/);
  await window.review("settings");
  for (const on of [false, true]) {
    await window.turn("Start when I log in", on);
    expect(existsSync(atLogin)).toBe(on);
  }

  await window.click("Erase…");
  await window.shows("Disconnect and erase everything?");
  await window.review("erase");
  await window.clickAndLeave("Erase everything");
  expect((await app.program.finished).code).toBe(0);
  expect(await keychain.secrets()).toEqual([]);
  expect(existsSync(claudeFile)).toBe(false);
  const left = readdirSync(home.root, { recursive: true, encoding: "utf8" });
  expect(left.filter((path) => /postern/i.test(path))).toEqual(["postern"]);
  expect(await mailbox.subjects("INBOX")).toEqual(["Lisbon"]);
});

test("a server that was looked up is named first, an unknown one is asked for, and a certificate can be pinned", async () => {
  const home = createHome();
  const net = await startStandIns(home);
  const ann = await net.dovecot.addUser("ann@firm.example");
  net.pages["autoconfig.firm.example/mail/config-v1.1.xml"] = autoconfig(["imap.hoster.example", 993, "SSL"]);
  const bridge = await startDovecot({ certificate: "self-signed" });
  const pat = await bridge.addUser("pat@proton.me");
  const { window, session, app } = await openDesktop(home);

  await window.click("Add your mail account");
  await enterAddress(window, "ann@nowhere.example");
  await window.shows("Postern found no server for this address", "Incoming mail server");
  await window.review("add-not-found");
  await window.click("Back");
  await enterAddress(window, ann.username);
  await window.shows("Your password will go to imap.hoster.example");
  await window.review("add-looked-up");
  await window.fill({ Password: ann.password });
  await window.click("Add account");
  await window.shows("Up to date");

  await window.click("Add account");
  await enterAddress(window, pat.username);
  await window.shows("Start Proton Mail Bridge");
  // The focus moves with the new fields. Any later, it could take the password's keystrokes to the server's name.
  expect(await window.focusedOnClick("Server settings")).toBe("Incoming mail server (IMAP)");
  await window.fill({ "Password shown in Bridge": pat.password, Port: bridge.plainPort });
  await window.click("Add account");
  await window.shows("The server could not prove who it is");
  await window.review("add-bridge");
  await window.click("See certificate");
  await window.shows(`Trust ${LOOPBACK}?`);
  await window.review("add-certificate");
  const [fingerprint] = /(\w\w:){31}\w\w/.exec(await window.text()) ?? ["no fingerprint is shown"];
  expect(pat.commands()).toEqual([]);
  await window.click("Trust and sign in");
  await window.shows(/Up to date[^]*Up to date/);
  expect(readFileSync(home.configPath, "utf8")).toContain(fingerprint);

  // To the app, another pin is the same as another certificate.
  await app.program.stop();
  home.writeConfig(readFileSync(home.configPath, "utf8").replace(fingerprint, Array(32).fill("AB").join(":")));
  const again = await (await launch(session)).window();
  await again.allow();
  await again.shows("The server’s certificate has changed");
  await again.review("accounts-certificate-changed");
  for (const button of ["Check the server", "Save changes", "See certificate", "Trust and sign in"])
    await again.click(button);
  await again.shows(/Up to date[^]*Up to date/);
});

test("Outlook signs in through the browser once there is a client id, and again when that is revoked", async () => {
  const home = createHome();
  const net = await startStandIns(home);
  const { username } = await net.dovecot.addUser("kim@outlook.com");
  const { window, session, tray } = await openDesktop(home);

  await window.click("Add your mail account");
  await enterAddress(window, username);
  await window.shows("This copy of Postern cannot sign in to Outlook.com");
  await window.review("add-no-client-id");
  await window.unfold("Forward your mail to another account");
  await window.click("Open the page: Turn on forwarding");
  expect(await session.openedPage()).toBe("https://outlook.live.com/mail/0/options/mail/forwarding");
  await window.review("add-forwarding");
  await window.click("Add the other account");
  await window.shows("Postern works out the rest");
  expect(await window.values()).toEqual({ "Email address": "" });

  await enterAddress(window, username);
  await window.unfold("Register Postern with Microsoft yourself");
  await window.click("Open the page: Start a registration");
  expect(await session.openedPage()).toContain("https://portal.azure.com/");
  await window.review("add-registering");
  await window.fill({ "Application (client) ID": "Postern" });
  await window.driver.press(KEYS.enter);
  await window.shows("Paste that one ID.");
  await window.review("add-registering-mistake");
  await window.fill({ "Application (client) ID": `ID : ${CLIENT_ID} ` });
  await window.driver.press(KEYS.enter);
  await window.shows("Postern never sees your password");
  await window.review("add-outlook");
  expect(await window.focused()).toBe("Sign in to Outlook.com");
  const signIn = async () => {
    await window.click("Sign in with Microsoft");
    return session.openedPage();
  };
  const abandoned = await signIn();
  await window.shows("Finish signing in with Microsoft in your browser");
  await window.review("add-outlook-waiting");
  await window.click("Cancel");
  await window.shows("Sign in with Microsoft");
  await expect(net.browse(abandoned, username)).rejects.toThrow();
  await net.browse(await signIn(), username, { error: "access_denied" });
  await window.shows("The sign-in was declined");
  await net.browse(await signIn(), username);
  await window.shows("Up to date");

  net.authority.revoke();
  await net.dovecot.stop();
  await net.dovecot.start();
  await window.click("Sync now");
  await window.shows("You have been signed out");
  await window.review("accounts-signed-out");
  await until(() => expect(tray.notifications()).toEqual([expect.stringContaining("You have been signed out")]));
  await window.click("Sign in again");
  await net.browse(await signIn(), username);
  await window.shows("Up to date");

  await window.click("Settings");
  await window.click("Advanced: client IDs for Microsoft and Google");
  await window.click("How to get an ID");
  await window.shows("Postern uses the ID below.", "Get a free Azure account");
  await window.review("settings-client-ids");
  expect((await window.values())["Microsoft client ID"]).toBe(CLIENT_ID);
});
