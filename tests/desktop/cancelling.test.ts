/** Leaving a sign-in adds no account, or says that it has. */
import { expect, test } from "vitest";
import { CLIENT_ID, startStandIns } from "../setup/stand-ins.ts";
import { createHome, isListening, LOOPBACK, startDovecot, until } from "../support/index.ts";
import { startValve } from "./support/valve.ts";
import { openDesktop, type Window } from "./support/window.ts";

async function startWithSlowServer() {
  const server = await startDovecot();
  const alice = await server.addUser("alice@example.com");
  const valve = await startValve(server.tlsPort);
  const desktop = await openDesktop(createHome());
  const submit = async () => {
    await desktop.window.click("Add your mail account");
    await desktop.window.click("Enter server settings myself");
    await desktop.window.fill({
      "Email address or user name": alice.username,
      Password: alice.password,
      "Incoming mail server (IMAP)": LOOPBACK,
      Port: valve.port,
    });
    await desktop.window.click("Add account");
    await desktop.window.shows("Signing in…");
  };
  return { ...desktop, valve, submit };
}

test.each(["Back", "another screen", "closing the window"])("%s stops a sign-in with a password", async (way) => {
  const { home, window, session, keychain, tray, valve, submit } = await startWithSlowServer();
  valve.allow(0);
  await submit();
  await until(() => valve.connections() === 1);
  if (way === "closing the window") await session.closeWindow();
  else await window.click(way === "Back" ? "Back" : "Activity");

  // Well before the sign-in would give up by itself.
  await until(() => valve.connections() === 0, { timeoutMs: 10_000 });
  valve.allow(Infinity);
  expect([await home.status(), await keychain.secrets(), tray.notifications()]).toEqual([[], [], []]);
});

test("a Back that comes when the account has just been saved says so", async () => {
  const { home, window, submit } = await startWithSlowServer();
  const deliver = await window.holdAnswer("save_account");
  await submit();
  await until(async () => expect(await home.status()).toHaveLength(1));
  await window.click("Back");
  await deliver();
  await window.shows("It was too late to cancel", "The account had just been saved");
  await window.review("add-too-late");
  await window.click("Dismiss");
  await window.loses("too late");
});

test("leaving the screen or closing the window ends a sign-in in the browser", async () => {
  const home = createHome({ oauth: { microsoft: { client_id: CLIENT_ID } } });
  const net = await startStandIns(home);
  const { username } = await net.dovecot.addUser("kim@outlook.com");
  const { window, session, keychain } = await openDesktop(home);

  for (const leave of [() => window.click("Back"), () => window.click("Activity"), () => session.closeWindow()]) {
    await beginInBrowser(window, username);
    const page = await session.openedPage();
    const { port } = new URL(new URL(page).searchParams.get("redirect_uri")!);
    expect(await isListening(Number(port))).toBe(true);
    await leave();
    await until(async () => !(await isListening(Number(port))));
    await expect(net.browse(page, username)).rejects.toThrow();
  }
  expect([await home.status(), await keychain.secrets()]).toEqual([[], []]);
});

async function beginInBrowser(window: Window, address: string) {
  await window.click("Trash");
  await window.click("Accounts");
  await window.click("Add your mail account");
  await window.fill({ "Email address": address });
  await window.click("Continue");
  await window.click("Sign in with Microsoft");
}
