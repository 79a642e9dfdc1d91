/**
 * The main job, as one story on the built programs: a real window, keychain, tray, mail server and MCP client.
 * Set POSTERN_SCREENSHOTS to a folder to get a picture of every state on the way.
 */
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import {
  ANSWERED,
  connectHttp,
  connectStdio,
  CORPUS_SIZE,
  createHome,
  downloadedUids,
  downloads,
  FLAGGED,
  forbiddenCommands,
  freePort,
  loadCorpus,
  LOOPBACK,
  message,
  programPath,
  SEEN,
  startDovecot,
  until,
  type Assistant,
  type Summary,
} from "../support/index.ts";
import { filesHolding, pingStatus, webViewCount } from "./support/inspect.ts";
import { Keychain } from "./support/keychain.ts";
import { startSession } from "./support/session.ts";
import { startTray } from "./support/tray.ts";
import { startValve } from "./support/valve.ts";
import { KEYS } from "./support/webdriver.ts";
import { launch } from "./support/window.ts";

const ADDRESS = "alice@example.com";
const PASSWORD = "quince-marmalade-4417";
const TRASH = "Postern Trash";
const [USER, SERVER] = ["Email address or user name", "Incoming mail server (IMAP)"];
const BOOKING = "Your cottage in Kirkcudbright is booked";
const NEWSLETTER = "This week at the allotment society";
/** The corpus, and the three messages of `arrange`. */
const MESSAGES = CORPUS_SIZE + 3;

type World = Awaited<ReturnType<typeof arrange>>;

test("from the tray app to an assistant, and back out of the trash", { timeout: 900_000 }, async () => {
  const world = await arrange();
  await refusesBadSettings(world);
  await needsTheKeychain(world);
  await syncsNewestFirst(world);
  await showsAFaultAndKeepsSyncing(world);
  const claude = await connectsClaude(world);
  await readsMail(claude);
  await servesHttp(world);
  await deletesAndRestores(world, claude);
  await livesInTheTray(world);
  await restartsUnderTheShim(world, claude);
  await editsTheAccount(world, claude);
  await removesTheAccount(world, claude);
  await leftTheMailboxAsItWas(world);
});

async function arrange() {
  const server = await startDovecot();
  const alice = await server.addUser(ADDRESS, PASSWORD);
  await loadCorpus(alice);
  await alice.createFolder("Travel", "Sent");
  const [from, messageId] = ["Morag Bell <morag@cottages.example>", "<booking@cottages.example>"];
  const text = "Dear Alice, Harbour Cottage is yours from 12 to 19 May. The key is under the blue flowerpot.";
  const booking = message({ from, messageId, subject: BOOKING, text, date: new Date(Date.now() - 86_400_000) });
  await alice.put("Travel", booking, { flags: [ANSWERED, FLAGGED, SEEN] });
  const reply = { from: ADDRESS, subject: `Re: ${BOOKING}`, inReplyTo: messageId, references: [messageId] };
  await alice.put("Sent", message({ ...reply, text: "Thank you!" }), { flags: [SEEN] });
  const news = "The seed swap is on Saturday at ten. Bring spare packets, and a mug for the tea.";
  await alice.put(
    "INBOX",
    message({ from: "Allotment Society <news@allotments.example>", subject: NEWSLETTER, text: news }),
  );

  const home = createHome();
  const session = await startSession(home);
  const tray = await startTray(session);
  const valve = await startValve(server.tlsPort);
  const app = await launch(session);
  const window = await app.window();
  const keychain = new Keychain(session);
  await window.shows("Postern is waiting for your keychain", "No keychain was found");
  await window.review("waiting-for-keychain");
  await keychain.unlock();
  await tray.shows(/No mail account yet/);
  const pictures = { idle: await tray.picture(), syncing: "" };
  return { server, alice, home, session, tray, valve, app, window, pictures, keychain };
}

async function refusesBadSettings({ window, tray, valve, home }: World) {
  expect((await tray.menu()).slice(1)).toEqual([
    "Open Postern",
    "Sync now",
    "Trash",
    "Pause all assistants",
    "Quit Postern",
  ]);
  await window.shows("Welcome to Postern");
  await window.review("welcome");

  // By keyboard alone, as far as the first fault.
  await window.driver.press(KEYS.tab, KEYS.enter);
  await window.shows("Add a mail account");
  await until(async () => expect(await window.focused()).toBe("Email address"));
  await window.driver.press(KEYS.tab, KEYS.enter);
  await window.shows(SERVER);
  await window.review("form-empty");
  await window.driver.press(KEYS.tab, KEYS.enter);
  await window.shows("Enter your password.", "Enter the name of the server.");
  expect(await window.focused()).toBe(USER);
  await window.review("form-incomplete");
  valve.allow(0);
  await window.driver.press(...ADDRESS, KEYS.tab, ..."wrong", KEYS.tab, KEYS.tab, ...LOOPBACK);
  await window.driver.press(KEYS.tab, KEYS.tab, ...String(valve.port), KEYS.enter);
  await window.shows("Signing in…");
  await window.review("form-signing-in");
  valve.allow(Infinity);
  await window.shows("The password was not accepted");
  await window.review("form-wrong-password");
  const typed = { [USER]: ADDRESS, Password: "wrong", [SERVER]: LOOPBACK, Encryption: "tls", Port: `${valve.port}` };
  expect(await window.values()).toMatchObject(typed);

  const stranger = await startDovecot({ certificate: "untrusted" });
  await window.fill({ Password: PASSWORD });
  for (const [name, port, words] of [
    ["unreachable", await freePort(), "The mail server could not be reached"],
    ["untrusted", stranger.tlsPort, "The server could not prove who it is"],
    ["not-tls", stranger.plainPort, "No secure connection could be made"],
  ] as const) {
    await window.fill({ Port: port });
    await window.click("Add account");
    await window.shows(words);
    await window.review(`form-${name}`);
    expect(await window.values()).toMatchObject({ ...typed, Password: PASSWORD, Port: `${port}` });
  }
  expect(filesHolding(home, ADDRESS).filter((path) => !path.includes("/logs/"))).toEqual([]);
}

async function needsTheKeychain({ window, keychain, valve, home, alice }: World) {
  await window.fill({ Port: valve.port });
  await keychain.lock();
  await window.click("Add account");
  await window.shows("Your keychain is locked");
  await window.review("form-keychain-locked");
  expect(alice.commands()).toContainEqual(expect.stringMatching(/^EXAMINE "?INBOX/));
  expect(await home.status()).toEqual([]);
  expect(filesHolding(home, PASSWORD)).toEqual([]);

  await keychain.unlock();
  // About a quarter of the mailbox.
  valve.allow(8_000_000);
  await window.click("Add account");
  await window.shows("Next, connect an assistant");
  expect(await keychain.secrets()).toEqual([PASSWORD]);
}

async function syncsNewestFirst({ window, tray, valve, home, pictures }: World) {
  await window.shows("Syncing", /\b\d[\d,]{2,} of 6,04\d messages/);
  await tray.shows(/alice@example.com: syncing, [1-9]\d?%/);
  await window.review("accounts-syncing");
  pictures.syncing = await tray.picture();
  expect(pictures.syncing).not.toBe(pictures.idle);
  const early = await home.json<Summary>("query", "--folder", "INBOX", "--limit", "1");
  expect(early.map(({ subject }) => subject)).toEqual([NEWSLETTER]);

  valve.allow(Infinity);
  // A backlog is stored at a low priority, so on a busy machine this takes minutes.
  await until(async () => (await window.text()).includes("Up to date"), { timeoutMs: 600_000, everyMs: 500 });
  await window.shows(`${MESSAGES.toLocaleString("en")} messages`, "Last synced");
  await tray.shows(/alice@example.com: up to date, synced \w+ \d+, \d\d:\d\d/);
  await until(async () => expect(await tray.picture()).toBe(pictures.idle));
  await window.review("accounts");
}

async function showsAFaultAndKeepsSyncing({ window, tray, server, alice, pictures }: World) {
  await server.stop();
  await tray.click("Sync now");
  await window.shows("Needs attention", "The mail server could not be reached");
  await tray.shows(/alice@example.com: The mail server could not be reached/);
  await until(async () => expect(Object.values(pictures)).not.toContain(await tray.picture()));
  await window.click("Technical details");
  await window.review("accounts-unreachable");

  await server.start();
  await tray.click("Sync now");
  await window.shows("Up to date");
  // Nobody asks for this one.
  await alice.put("INBOX", message({ subject: "Lunch on Friday?" }));
  await window.shows(`${(MESSAGES + 1).toLocaleString("en")} messages`);
}

async function connectsClaude({ window, home }: World): Promise<Assistant> {
  const file = join(home.root, ".config/Claude/claude_desktop_config.json");
  mkdirSync(dirname(file), { recursive: true });
  await window.click("Choose an assistant");
  await window.shows("is sent to the company that runs it");
  await window.review("assistants");

  const broken = '{ "mcpServers": { "notes": ';
  writeFileSync(file, broken);
  await window.click("Connect Claude Desktop");
  await window.shows("The assistant’s settings could not be changed", "claude_desktop_config.json");
  await window.review("assistants-broken-config");
  expect(readFileSync(file, "utf8")).toBe(broken);

  const before = { globalShortcut: "Ctrl+Space", mcpServers: { notes: { command: "notes", args: ["--all"] } } };
  writeFileSync(file, JSON.stringify(before));
  await window.click("Connect Claude Desktop");
  await window.shows("Now restart Claude Desktop", "Waiting for it to connect");
  await window.review("assistants-connected");

  const after = JSON.parse(readFileSync(file, "utf8"));
  const entry: { command: string; args: string[]; env: Record<string, string> } = after.mcpServers.postern;
  expect(after).toEqual({ ...before, mcpServers: { ...before.mcpServers, postern: entry } });
  expect(readFileSync(`${file}.postern-backup`, "utf8")).toBe(JSON.stringify(before));
  expect(readdirSync(dirname(file))).toHaveLength(2);
  expect(entry.command).toBe(programPath("postern-mcp"));
  return connectStdio(entry.command, entry.args, { HOME: home.root, ...entry.env });
}

async function readsMail(assistant: Assistant) {
  const [{ folders }] = (await assistant.accounts()).results;
  expect(folders.map(({ folder }) => folder).sort()).toEqual(["INBOX", "Sent", "Travel"]);
  expect(folders.find(({ folder }) => folder === "INBOX")?.total).toBe(CORPUS_SIZE + 2);

  const recent = await assistant.call("get_recent_activity", { folder: "Travel" });
  expect(recent.results).toMatchObject([{ subject: BOOKING, is_read: true, is_replied: true }]);

  const corpus = await assistant.search({ query: "exmh sequences", subject: "New Sequences Window" });
  expect(corpus.total_count).toBeGreaterThan(10);
  expect(corpus.coverage).toBeUndefined();
  const dates = corpus.results.map(({ date_utc }) => date_utc);
  expect(dates).toEqual(dates.toSorted().reverse());
  const unread = await assistant.call<Summary>("get_email_content", { entry_id: corpus.results[0].id });
  expect(unread).toMatchObject({ is_read: false, body_text: expect.stringMatching(/exmh/i) });

  const { id } = await assistant.find({ query: "kirkcudbright flowerpot" });
  const content = await assistant.call<Summary>("get_email_content", { entry_id: id });
  expect(content.body_text).toContain("The key is under the blue flowerpot.");
  const thread = await assistant.call("get_thread", { email_id: id });
  expect(thread.results.map(({ folder }) => folder)).toEqual(["Travel", "Sent"]);
}

async function servesHttp({ window }: World) {
  await window.shows("Claude Desktop has connected");
  await window.click("Connect Another assistant");
  await window.shows("Kind of assistant");
  await window.review("assistants-manual");
  await window.choose("Kind of assistant", "One that asks for an address (HTTP)");
  await window.shows("Keep the token private");
  await window.click("Copy token");
  await window.shows("Copied");
  await window.review("assistants-http");
  const { Address: url, Token: token } = await window.values();
  expect(new URL(url).hostname).toBe(LOOPBACK);

  const other = await connectHttp(url, token);
  await readsMail(other);
  await other.close();
  const Authorization = `Bearer ${token}`;
  expect(await pingStatus(url, {})).toBe(401);
  expect(await pingStatus(url, { Authorization, Host: "elsewhere.example" })).toBe(403);
  expect(await pingStatus(url, { Authorization, Origin: "https://elsewhere.example" })).toBe(403);

  await window.click("Disconnect Another assistant");
  await window.loses("Keep the token private");
  expect(await pingStatus(url, { Authorization })).toBe(401);
}

async function deletesAndRestores({ window, tray, alice }: World, claude: Assistant) {
  await tray.click("Trash");
  await window.shows("Nothing in the trash");
  await window.review("trash-empty");
  const booking = await claude.find({ query: "kirkcudbright flowerpot" });
  const reply = await claude.find({ folder: "Sent" });
  await claude.error("delete_mail", { email_id: booking.id });
  expect(await alice.folders()).not.toContain(TRASH);
  expect(forbiddenCommands(alice.commands())).toEqual([]);

  await window.click("Assistants");
  await window.turn("Let it delete mail: Claude Desktop", true);
  expect(await alice.folders()).toContain(TRASH);
  await window.review("assistants-may-delete");

  const newsletter = await claude.find({ subject: NEWSLETTER });
  await claude.call("delete_mail", { email_id: booking.id });
  await claude.call("delete_mail", { email_id: newsletter.id });
  // The booking is flagged, so it waits.
  expect(await alice.subjects(TRASH)).toEqual([NEWSLETTER]);
  await window.click("Approvals");
  await window.click("Delete 1 message");
  await window.shows("1 message was moved to the trash.");
  expect(await alice.subjects(TRASH)).toEqual([NEWSLETTER, BOOKING]);
  expect(await alice.subjects("Travel")).toEqual([]);
  expect((await claude.search({ query: "kirkcudbright flowerpot" })).total_count).toBe(0);
  expect(JSON.stringify(await claude.call("get_recent_activity"))).not.toContain("morag@");
  expect((await claude.call("get_thread", { email_id: reply.id })).results).toMatchObject([{ id: reply.id }]);
  expect(JSON.stringify(await claude.accounts())).not.toContain(TRASH);
  await claude.error("get_email_content", { entry_id: booking.id });

  await window.click("Trash");
  await window.shows(
    BOOKING,
    "Morag Bell",
    "Harbour Cottage is yours",
    // The two have nothing to do with each other.
    /(Claude Desktop deleted 1 message [^]*){2}/,
    "Restores to Travel",
    NEWSLETTER,
  );
  await window.review("trash");
  await window.click(`Restore ${BOOKING}`);
  await window.shows(`“${BOOKING}” is back in Travel.`);
  await until(async () => expect(await window.text()).not.toContain("Morag Bell"));
  await window.review("trash-restored");
  await window.click(`Restore ${NEWSLETTER}`);
  await window.shows("is back in Inbox.", "Nothing in the trash");

  expect(await alice.list("Travel")).toMatchObject([{ subject: BOOKING, flags: [ANSWERED, FLAGGED, SEEN] }]);
  expect(await claude.find({ query: "kirkcudbright flowerpot" })).toMatchObject({ folder: "Travel", is_replied: true });
  expect(await claude.find({ subject: NEWSLETTER })).toMatchObject({ folder: "INBOX", is_read: false });
}

async function livesInTheTray({ session, tray, home }: World) {
  await session.closeWindow();
  await until(async () => expect(await session.windows()).toEqual([]));
  await tray.click("Open Postern");
  await session.closeWindow();
  await until(async () => expect(await session.windows()).toEqual([]));

  expect((await home.start("postern-desktop").finished).code).toBe(0);
  const raised = await session.window();
  expect((await home.start("postern-desktop").finished).code).toBe(0);
  expect(await session.windows()).toEqual([raised]);
}

async function restartsUnderTheShim(world: World, claude: Assistant) {
  const { session, tray, keychain, alice } = world;
  await tray.shows(/up to date/);
  const fetched = downloads(alice.commands());
  const corpus = downloadedUids(fetched).filter((uid) => uid > 10 && uid <= CORPUS_SIZE);
  expect(corpus.indexOf(CORPUS_SIZE)).toBeLessThan(corpus.indexOf(CORPUS_SIZE / 2));
  expect(new Set(corpus).size).toBe(corpus.length);

  await tray.click("Quit Postern");
  expect((await world.app.program.finished).code).toBe(0);
  expect(await claude.error("search_emails", { query: "flowerpot" })).toMatch(
    /Postern is not running.*open the Postern app/,
  );

  // As at login, when the keychain may open later than the app.
  await keychain.lock();
  world.app = await launch(session, "--hidden");
  await tray.shows(/Your keychain is locked/);
  expect(webViewCount(world.app.program)).toBe(0);
  await tray.click("Open Postern");
  world.window = await world.app.window();
  await world.window.shows("Your keychain is locked");
  await world.window.review("waiting-for-locked-keychain");

  await keychain.unlock();
  await world.window.shows("Up to date");
  expect(await claude.subjects({ query: "kirkcudbright flowerpot" })).toEqual([BOOKING]);
  expect(downloads(alice.commands())).toEqual(fetched);
}

async function editsTheAccount({ window, server, alice, home, keychain }: World, claude: Assistant) {
  const fetched = downloads(alice.commands());
  await window.click(`Edit ${ADDRESS}`);
  await window.shows("Leave this empty to keep the saved password.");
  expect(await window.values()).toMatchObject({ [USER]: ADDRESS, Password: "" });
  await window.choose("Encryption", "STARTTLS");
  await window.fill({ Port: server.plainPort });
  await window.review("form-edit");
  await window.click("Save changes");
  await window.shows("Up to date");

  expect(readFileSync(home.configPath, "utf8")).toMatch(/starttls/);
  expect(await keychain.secrets()).toEqual([PASSWORD]);
  expect(await claude.subjects({ query: "kirkcudbright flowerpot" })).toEqual([BOOKING]);
  expect(downloads(alice.commands())).toEqual(fetched);
  expect(filesHolding(home, PASSWORD)).toEqual([]);
}

async function removesTheAccount({ window, tray, home, keychain, app }: World, claude: Assistant) {
  const question = `Remove ${ADDRESS}?`;
  await window.click(`Remove ${ADDRESS}`);
  await window.shows(question);
  await window.review("remove");
  expect(await window.focused()).toBe("Cancel");
  await window.driver.press(KEYS.escape);
  await until(async () => expect(await window.text()).not.toContain(question));
  // From a subject, the index and a sender. What the assistant itself searched for stays in Activity.
  const traces = ["Kirkcudbright", "cottage", "Morag Bell"];
  for (const trace of traces) expect(filesHolding(home, trace)).not.toEqual([]);

  await window.click(`Remove ${ADDRESS}`);
  await window.click("Remove account");
  await window.shows("Welcome to Postern");
  await tray.shows(/No mail account yet/);
  await until(async () => expect(await keychain.secrets()).toEqual([]));
  expect((await claude.accounts()).results).toEqual([]);
  for (const trace of [...traces, PASSWORD]) {
    await until(() => expect(filesHolding(home, trace)).toEqual([]));
  }
  expect(app.program.stdout + app.program.stderr + claude.stderr).not.toContain(PASSWORD);
}

async function leftTheMailboxAsItWas({ alice }: World) {
  const commands = alice.commands();
  expect(forbiddenCommands(commands, TRASH)).toEqual([]);
  expect(commands.filter((command) => command.startsWith("UID MOVE"))).toHaveLength(4);
  const inbox = await alice.list("INBOX");
  expect(inbox).toHaveLength(CORPUS_SIZE + 2);
  expect(inbox.filter(({ flags }) => flags.length > 0)).toEqual([]);
  expect(await alice.subjects("Travel")).toEqual([BOOKING]);
  expect(await alice.folders()).toEqual(["INBOX", TRASH, "Sent", "Travel"]);
}
