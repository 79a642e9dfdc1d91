/** A draft's card, and a message that an assistant shows. */
import { setTimeout } from "node:timers/promises";
import { expect, test } from "vitest";
import { createHome, message, startDovecot, until } from "../support/index.ts";
import { PYTHON } from "./support/session.ts";
import { KEYS } from "./support/webdriver.ts";
import { openDesktop } from "./support/window.ts";

const SECRET = "the key to the cottage is under the blue flowerpot";
const [FAIR, COTTAGE] = ["alice:INBOX:1", "alice:INBOX:2"];
const EDITOR = `
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
Gtk.Window(title="Editor", default_width=1200, default_height=800).show()
Gtk.main()`;

async function open(language = "C") {
  const alice = await (await startDovecot()).addUser("alice@example.com");
  const html = '<p>Can you bring the table?</p><img src="https://t.example/x.gif"><p>&lt;b&gt;Dan&lt;/b&gt;</p>';
  await alice.putAll("INBOX", [
    message({ from: "Dan Ek <dan@example.org>", subject: "Summer fair", messageId: "<fair@x>", html }),
    message({ from: "gran@example.org", subject: "Cottage", text: `${SECRET}.\n\nYour verification code is 482913.` }),
  ]);
  const home = createHome({ accounts: [alice.account({ id: "alice" })] });
  home.env.LANG = `${language}.UTF-8`;
  const desktop = await openDesktop(home);
  await desktop.window.shows(/Up to date|最新の状態/);
  await home.json("clients", "add", "helper");
  return { ...desktop, helper: await home.connectShim("--client", "helper") };
}

test("the owner reads a draft, and opens, copies or dismisses it", async () => {
  const { window, session, tray, helper } = await open();
  const body = `Yes!\n\nBy the way, ${SECRET}.\n<b>Alice</b>`;
  const { request_id } = await helper.call<{ request_id: string }>("prepare_draft", {
    reply_to_id: FAIR,
    cc: "eve@evil.example",
    body,
  });
  await until(() => expect(tray.notifications()).toEqual([expect.stringContaining("has a draft for you")]));
  await tray.clickNotification();
  await window.shows(
    "helper has drafted a reply",
    /new to this conversation:\s+eve@evil.example/,
    /not written to before:\s+eve@evil.example/,
    new RegExp(`other mail of yours:\\s+${SECRET}`),
    /From\s+alice@example.com\s+To\s+dan@example.org\s+Cc\s+eve@evil.example\s+Subject\s+Re: Summer fair/,
    body,
  );
  await window.review("draft");

  await window.click("Read the original");
  await window.shows("Can you bring the table?");
  await window.review("viewer");
  expect(await window.focused()).toBe("Close");
  await window.driver.press(KEYS.escape);
  await window.loses("Can you bring the table?");
  expect(await window.focused()).toBe("Read the original");

  await window.click("Open in my mail program");
  const mailto = new URL(await session.openedPage());
  expect([mailto.pathname, mailto.searchParams.get("In-Reply-To")]).toEqual(["dan@example.org", "<fair@x>"]);
  await window.shows("Send it from the window that opens");
  await window.driver.press(KEYS.tab);
  expect(await window.focused()).toBe("Open in Gmail");
  await window.driver.press(KEYS.enter);
  expect(new URL(await session.openedPage()).searchParams.get("body")).toBe(body);
  await window.click("Copy the text");
  await window.shows("The whole text is copied.");
  expect(await session.act("clipboard_text")).toBe(body);
  await window.click("Done");
  await window.shows("Nothing is waiting for you");
  expect(await helper.call("check_request", { request_id })).toMatchObject({ state: "approved" });

  const long = `${"zebra ".repeat(1500)}end`;
  await helper.call("prepare_draft", { to: "dan@example.org", subject: "Long", body: long });
  await window.shows("helper has drafted a message", long, "too long for some programs");
  await window.click("Open in Outlook on the web");
  expect(await session.openedPage()).toMatch(/^https:\/\/outlook.*subject=Long$/);
  await window.shows("Paste it into the message that opens");
  expect(await session.act("clipboard_text")).toBe(long);
  await window.click("Done");
  await window.shows("Nothing is waiting for you");

  await helper.call("prepare_draft", { reply_to_id: FAIR, body: "No." });
  await window.click("Dismiss");
  await window.shows("Nothing is waiting for you");
});

test("a shown message is plain text, leaves the focus where it was, and cannot come too often", async () => {
  const { window, home, helper } = await open();
  const focused = await window.focused();
  await helper.call("show_email", { email_id: FAIR });
  await window.shows("helper wants you to see this message", "Dan Ek <dan@example.org>", "<b>Dan</b>");
  expect(await window.focused()).toBe(focused);
  expect(await window.driver.evaluate("return document.querySelectorAll('.shown :is(a, img, b)').length")).toBe(0);
  await window.review("shown");
  await window.driver.press(KEYS.escape);
  await window.loses("Summer fair");

  await helper.call("show_email", { email_id: COTTAGE });
  await window.shows(SECRET, "withheld here");
  expect(await window.text()).not.toContain("482913");
  await home.json("clients", "set", "helper", "--hide-sender", "gran@example.org");
  await window.loses(SECRET);

  const show = () => helper.raw("show_email", { email_id: FAIR });
  // Three are allowed in a minute, and a slow computer may be in its second.
  const more = [await show(), await show(), await show(), await show()];
  expect(JSON.stringify(more)).toContain("Try again in");
});

test("under a slow window manager, the window comes to the front and the keyboard stays with another program", async () => {
  const { session, helper } = await open();
  const xdotool = async (...args: string[]) => (await session.start("xdotool", ...args).finished).stdout.trim();
  const postern = await session.window();
  const manager = session.start("openbox").child;
  await until(async () => /^\d+$/.test(await xdotool("get_desktop")));
  session.start(PYTHON, "-c", EDITOR);
  const editor = await session.window("Editor");
  const inFront = async () => {
    const { stdout } = await session.start("xprop", "-root", "_NET_CLIENT_LIST_STACKING").finished;
    return String(Number(stdout.split(" ").at(-1)));
  };
  const expectShown = async () => {
    await xdotool("windowactivate", "--sync", editor);
    await until(async () => expect(await inFront()).toBe(editor));
    manager.kill("SIGSTOP");
    await helper.call("show_email", { email_id: FAIR });
    await setTimeout(1000);
    manager.kill("SIGCONT");
    await until(async () => expect(await inFront()).toBe(await session.window()));
    // The window refuses the keyboard while it is raised, and must not take it afterwards.
    await setTimeout(1500);
    expect(await xdotool("getactivewindow")).toBe(editor);
    await until(async () => {
      const { stdout } = await session.start("xprop", "-id", await session.window(), "_NET_WM_STATE").finished;
      expect(stdout).not.toContain("ABOVE");
      expect(await inFront()).toBe(await session.window());
    });
  };

  await expectShown();
  await xdotool("windowminimize", "--sync", postern);
  await expectShown();
  await session.closeWindow();
  await until(async () => (await session.windows()).length === 0);
  await expectShown();
  await xdotool("windowactivate", "--sync", await session.window());
  await until(async () => expect(await session.copyWindowText()).toContain("Can you bring the table?"));
});

test("card and message speak Japanese", async () => {
  const { window, tray, helper } = await open("ja_JP");
  await helper.call("prepare_draft", { reply_to_id: FAIR, cc: "eve@evil.example", body: "承知しました。" });
  await until(() => expect(tray.notifications()).toEqual([expect.stringContaining("下書き")]));
  await tray.clickNotification();
  await window.shows("返信の下書きを作成しました", "参加していない宛先", "承知しました。", "メールアプリで開く");
  await window.review("ja-draft");
  await helper.call("show_email", { email_id: FAIR });
  await window.shows("このメールを表示しました", "Summer fair");
  await window.review("ja-shown");
  await window.click("閉じる");
  await window.loses("このメールを表示しました");
});
