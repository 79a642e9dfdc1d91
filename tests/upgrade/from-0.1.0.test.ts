/** A home that release 0.1.0 made loses nothing in the upgrade, and is then brought up to date. */
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { startHub } from "../forum/hub/index.ts";
import {
  connectHttp,
  createHome,
  isPlain,
  Program,
  programPath,
  REPOSITORY,
  startDovecot,
  type Home,
} from "../support/index.ts";
import { peek } from "../support/peeking.ts";
import { expectSameAnswers, updating } from "./answers.ts";
import { CLIENTS, ownersView, releasedAnswers, unpackOldHome } from "./old-home.ts";
import { addOldMailboxes, CODE, LINK, LINK_CODE, oldConfig, TRASH, TRASHED, WAITING } from "./old-mail.ts";

const migrationsOf = (crate: string) => readdirSync(join(REPOSITORY, "crates", crate, "migrations")).length;

/** The current format of each database. */
const FORMATS: Record<string, number> = { "shadow.db": migrationsOf("shadow"), "state.db": migrationsOf("service") };

/** The old home, and its server as it was then. The server is stopped. */
async function start() {
  const [server, hub] = [await startDovecot(), await startHub()];
  const mailboxes = await addOldMailboxes(server);
  for (const uid of TRASHED) await mailboxes.work.move("INBOX", uid, TRASH);
  await server.stop();
  const config = oldConfig(mailboxes, hub.url);
  const oldHome = () => {
    const home = createHome(config);
    unpackOldHome(home, hub.url);
    return home;
  };
  return { server, hub, work: mailboxes.work, config, oldHome, home: oldHome(), released: releasedAnswers(hub.url) };
}

type Started = Awaited<ReturnType<typeof start>>;

async function expectNothingLost({ home, released }: Started): Promise<void> {
  expect(await ownersView(home)).toMatchObject(released.owner);
  const { url } = await home.serveHttp();
  for (const [index, name] of CLIENTS.entries()) {
    const assistant = await connectHttp(url, released.owner.tokens[index]);
    // Release 0.1.0 missed the reply in Sent.
    const seesReply = released.mail[name].some(({ id }) => id === "work:Sent:1");
    const mail = released.mail[name].map((own) =>
      own.id === "work:INBOX:1" ? { ...own, is_replied: seesReply } : own,
    );
    expect((await assistant.search({ include_body: true })).results, name).toMatchObject(mail);
  }
  expect(readFileSync(join(home.dir, released.savedFile), "utf8")).toBe("Build a pier.");
  expect(existsSync(join(home.dir, "shadow.db.damaged"))).toBe(false);
}

test("every id, grant, token, trash entry, request and activity row is there, and search works offline", async () => {
  const started = await start();
  const { trash, requests, activity } = started.released.owner;
  expect([trash.length, requests.length, activity.length]).toEqual([2, 2, 9]);
  await expectNothingLost(started);

  const assistant = await started.home.connectShim();
  expect(await assistant.subjects({ query: "harbour cruise" })).toEqual(["Offer three"]);
  expect(await assistant.subjects({ query: "請求書" })).toEqual(["請求書"]);
  expect(await assistant.subjects({ query: LINK })).toEqual(["Spring"]);
  expect(await assistant.subjects({ query: CODE })).toEqual([]);
  expect(await assistant.call("get_thread", { email_id: "work:INBOX:1" })).toMatchObject({ total_count: 2 });
});

test("the queue redoes the tokens offline, and then fetches the mail again for the new parser", async () => {
  const { server, home, config, released } = await start();
  const assistant = await home.connect();
  const noBank = await home.connectShim("--client", "no-bank");
  await expect.poll(() => assistant.subjects({ query: LINK_CODE }), { timeout: 60_000 }).toEqual([]);
  expect(await updating(assistant)).toBe(released.mail.default.length);
  expect(await assistant.subjects({ query: "click.garden.example tulips" })).toEqual(["Spring"]);
  expect(await assistant.subjects({ recipient: "adviser@bank.example" })).toEqual([]);

  await server.start();
  await home.sync();
  expect((await home.status()).map((account) => account.updating)).toEqual([0, 0]);
  expect(await assistant.find({ recipient: "adviser@bank.example" })).toMatchObject({ id: "work:Sent:2" });
  expect(await noBank.subjects()).not.toContain("Loan");
  expect(existsSync(join(home.dir, released.savedFile))).toBe(true);

  const freshHome = createHome(config);
  const fresh = await freshHome.connect();
  await freshHome.sync();
  const queries = ["harbour", LINK, LINK_CODE, CODE, "carol", "guests"].map((query) => ({ query }));
  await expectSameAnswers(assistant, fresh, [...queries, { recipient: "example" }, { has_attachments: true }]);
});

test("the waiting delete and post can be approved, and the deleted mail restored", async () => {
  const { server, hub, home, work, released } = await start();
  await server.start();
  await home.sync();
  for (const { id } of released.owner.requests) await home.json("approvals", "approve", String(id));
  expect(hub.channels.everything().map(({ payload }) => payload)).toMatchObject([
    { insight: "The pier opens in May." },
  ]);
  expect(await work.subjects(TRASH)).toEqual(["Offer one", "Offer two", "Offer three"]);
  expect((await work.list("INBOX")).map(({ uid }) => uid)).not.toContain(WAITING);

  expect(await home.json("trash", "restore", "--batch", "1")).toHaveLength(3);
  expect(await (await home.connect()).subjects({ query: "cruise", folder: "INBOX" })).toHaveLength(3);
});

// A write past the limit on a file's size kills the program with SIGXFSZ, in the middle of a commit. With that signal
// ignored, the write fails as one on a full disk does.
describe.each([
  { fault: "a kill", trap: "", outcome: { code: null } },
  { fault: "a full disk", trap: 'trap "" XFSZ;', outcome: { code: 1, stderr: expect.stringContaining("free space") } },
])("$fault", ({ trap, outcome }) => {
  function runWithLimit(home: Home, bytes: number) {
    const script = `${trap} exec prlimit --core=0 --fsize=${bytes}: "$0" trash list`;
    return new Program("sh", ["-c", script, programPath("postern")], { env: home.env }).finished;
  }

  /** Opens the databases with ever more room until `file` is upgraded, and returns the number of tries that failed. */
  async function upgradeInSteps(home: Home, file: string): Promise<number> {
    for (let failures = 0; ; failures++) {
      const ended = await runWithLimit(home, failures * 6000);
      if (peek(home, file, "PRAGMA user_version") === FORMATS[file]) return failures;
      expect(ended).toMatchObject(outcome);
    }
  }

  test("at any point of the shadow's upgrade loses nothing", async () => {
    const started = await start();
    expect(await upgradeInSteps(started.home, "shadow.db")).toBeGreaterThan(6);
    await expectNothingLost(started);
  });

  test("at any point of encrypting loses nothing", async () => {
    const started = await start();
    const { home } = started;
    home.writeConfig({ ...started.config, database: { key: "5e".repeat(32) } });
    const plainFiles = () => Object.keys(FORMATS).filter((file) => isPlain(join(home.dir, file)));
    const seen = new Set<string>();
    for (let limit = 0; plainFiles().length > 0; limit += 6000) {
      const ended = await runWithLimit(home, limit);
      if (plainFiles().length > 0) expect(ended).toMatchObject(outcome);
      seen.add(plainFiles().join());
    }
    expect([...seen]).toEqual(["shadow.db,state.db", "shadow.db", ""]);
    await expectNothingLost(started);
    expect(readdirSync(home.dir).filter((file) => file.endsWith(".sealing"))).toEqual([]);
  });

  test("at any point of the upgrade of state.db loses nothing", async () => {
    const started = await start();
    // The shadow is upgraded first, so it would always meet the limit first.
    const other = started.oldHome();
    await other.trash();
    cpSync(join(other.dir, "shadow.db"), join(started.home.dir, "shadow.db"));
    expect(await upgradeInSteps(started.home, "state.db")).toBeGreaterThan(6);
    await expectNothingLost(started);
  });
});

test("deleted mail stays hidden and restorable if its folder was renamed just before the upgrade", async () => {
  const { server, work, config, home } = await start();
  home.writeConfig({ ...config, accounts: config.accounts?.map((account) => ({ ...account, folders: ["INBOX"] })) });
  await work.renameFolder(TRASH, "Old");
  await server.start();
  await home.sync();

  const trash = await home.trash();
  expect(trash.map(({ subject }) => subject).sort()).toEqual(["Offer one", "Offer two"]);
  await home.json("trash", "restore", ...trash.map(({ id }) => id));
  expect(await work.subjects("Old")).toEqual([]);
});

test("deleted mail that the owner moved back just before the upgrade shows again", async () => {
  const { server, work, home } = await start();
  await work.move(TRASH, 1, "Projects");
  await server.start();
  await home.sync();

  expect(await home.trash()).toMatchObject([{ subject: "Offer two" }]);
  expect(await (await home.connect()).subjects({ query: "cruise" })).toEqual(["Offer one", "Offer three"]);
});
