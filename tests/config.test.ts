/** Every key of config.yaml, on the built program. Transports and polling have more in their own files. */
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { beforeAll, describe, expect, test } from "vitest";
import { stringify } from "yaml";
import {
  connectHttp,
  createHome,
  freePort,
  HAS_FILE_MODES,
  jsonLines,
  LOOPBACK,
  message,
  pathForPrograms,
  startDovecot,
  until,
  type Assistant,
  type Dovecot,
  type Mailbox,
  type Page,
} from "./support/index.ts";

const ACCOUNT = "accounts:\n  - id: work\n    host: imap.example.com\n    username: me\n";
let server: Dovecot;
let alice: Mailbox;
/** Begun first and looked at last, since it takes a minute. */
let timed: { link: string; made: number; assistant: Assistant };

async function linkFrom(assistant: Assistant): Promise<string> {
  const email_id = (await assistant.find({ subject: "Menu" })).id;
  return (await assistant.call<Page<{ url: string }>>("get_download_link", { email_id })).results[0].url;
}

async function addUser(name: string, password?: string): Promise<Mailbox> {
  const mailbox = await server.addUser(name, password);
  await mailbox.createFolder("Sent", "Old mail", "llm_delete");
  await mailbox.put("INBOX", message({ subject: "Menu", attachments: [{ filename: "menu.txt", content: "Soup" }] }));
  await mailbox.put("Sent", message({ subject: "Reply" }));
  await mailbox.put("Old mail", message({ subject: "Old" }));
  return mailbox;
}

beforeAll(async () => {
  server = await startDovecot();
  alice = await addUser("alice");

  const mailbox = await addUser("timed");
  const links = { fileserver_port: await freePort(), fileserver_host: LOOPBACK, fileserver_ttl_min: 1 };
  const home = createHome({ ...links, sync_interval_min: 1, accounts: [mailbox.account({ idle_folders: [] })] });
  await home.sync();
  const assistant = await home.connect();
  await home.sync();
  await mailbox.put("INBOX", message({ subject: "Unannounced" }));
  timed = { made: Date.now(), link: await linkFrom(assistant), assistant };
});

describe("accounts", () => {
  test("the list may be empty or absent, and so may the file", async () => {
    for (const config of [{ accounts: [] }, "accounts:\n", "# Nothing yet.\n", undefined]) {
      expect(await createHome(config).json("status")).toEqual([]);
    }
  });

  test("tls_mode picks the way in, and the port follows it", async () => {
    const modes = ["tls", "starttls", "none"] as const;
    const home = createHome({ accounts: modes.map((tls_mode) => alice.account({ id: tls_mode, tls_mode })) });
    await home.sync();
    expect(await home.status()).toMatchObject(modes.map((security) => ({ security, synced: 3 })));

    const portless = createHome(`${ACCOUNT}  - {id: b, host: imap.example.org, username: me, tls_mode: starttls}\n`);
    expect(await portless.status()).toMatchObject([{ port: 993 }, { port: 143 }]);
  });

  test("tls_skip_verify is off unless it is set", async () => {
    const bob = await (await startDovecot({ certificate: "untrusted" })).addUser("bob");
    const home = createHome({ accounts: [bob.account(), bob.account({ id: "lax", tls_skip_verify: true })] });

    const lines = jsonLines((await home.run("sync")).stdout);
    expect(lines).toMatchObject([{ fault: { code: "untrusted_certificate" } }, { fault: null }]);
  });

  test("folders limits what is synced, and idle_folders what is watched", async () => {
    const bob = await addUser("bob");
    const home = createHome({ accounts: [bob.account({ folders: ["inbox", " sent"], idle_folders: ["Sent"] })] });
    const assistant = await home.connect();
    await home.sync();
    expect(await assistant.subjects()).toEqual(["Menu", "Reply"]);

    await bob.put("Sent", message({ subject: "Watched" }));
    await until(async () => expect(await assistant.subjects()).toContain("Watched"));
  });

  test("trash_folder is where mail goes, until delete_limit_per_hour makes it wait", async () => {
    const carol = await addUser("carol");
    const home = createHome({ delete_limit_per_hour: 1, accounts: [carol.account({ trash_folder: "llm_delete" })] });
    await home.sync();
    const assistant = await home.connect();

    for (const subject of ["Old", "Reply"])
      await assistant.call("delete_mail", { email_id: (await assistant.find({ subject })).id });
    expect(await carol.list("llm_delete")).toMatchObject([{ subject: "Old" }]);
    expect(await home.json("approvals", "list")).toHaveLength(1);
  });
});

describe("$NAME", () => {
  test("reads a password and the token from the environment", async () => {
    const dollar = await addUser("dollar", "$5 a day");
    const accounts = [
      alice.account({ password: "$MAIL" }),
      alice.account({ id: "b", password: "${MAIL}" }),
      dollar.account(),
    ];
    const home = createHome({ accounts, http_bearer_token: "$TOKEN" });
    Object.assign(home.env, { MAIL: alice.password, TOKEN: "from-the-environment" });
    await home.sync();
    const { url } = await home.serveHttp();

    expect((await (await connectHttp(url, "from-the-environment")).accounts()).total_count).toBe(3);
    await expect(connectHttp(url, "$TOKEN")).rejects.toThrow();
  });

  test.each(["serve", "sync"])("that is not set stops %s, and is named", async (command) => {
    const home = createHome({ accounts: [alice.account({ password: "$NOT_SET" })] });

    expect(await home.run(command)).toMatchObject({ code: 1, stderr: expect.stringContaining("NOT_SET") });
  });
});

describe("files", () => {
  test("relative paths start at the config file's folder, and serving never writes that file", async () => {
    const home = createHome();
    const folder = join(home.root, "etc/my settings");
    const paths = {
      database: { path: "data/mail.db" },
      attachment_dir: "./saved",
      log_file: "../logs/new/postern.log",
    };
    const text = `# Mine.\n${stringify({ ...paths, accounts: [alice.account()] })}`;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, "config.yaml"), text);
    const config = ["--config", "etc/my settings/config.yaml"];
    await home.json("sync", ...config);
    const assistant = await home.connect(...config);

    const email_id = (await assistant.find({ subject: "Menu" })).id;
    const [{ path }] = (await assistant.download({ email_id })).results;
    expect([path.startsWith(join(folder, "saved/")), readFileSync(path, "utf8")]).toEqual([true, "Soup"]);
    if (HAS_FILE_MODES) expect(statSync(join(folder, "data/mail.db")).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(home.root, "etc/logs/new/postern.log"), "utf8")).toContain("serving MCP");
    expect(readdirSync(home.dir).filter((name) => /\.db|attachments/.test(name))).toEqual([]);
    expect(readFileSync(join(folder, "config.yaml"), "utf8")).toBe(text);
  });

  test.each(["delete", "wal"])("another program's database (journal mode %s) is left untouched", async (mode) => {
    const home = createHome({ database: { path: "mail.db" }, accounts: [alice.account()] });
    const theirs = join(home.dir, "mail.db");
    const database = new DatabaseSync(theirs);
    database.exec(`PRAGMA journal_mode = ${mode}; CREATE TABLE mail_entries (id); INSERT INTO mail_entries VALUES (1)`);
    database.close();
    const before = readFileSync(theirs);

    await home.sync();
    expect(await home.json("query", "--subject", "Menu")).toHaveLength(1);
    expect([readFileSync(theirs).equals(before), existsSync(join(home.dir, "mail.postern.db"))]).toEqual([true, true]);
  });

  test("the log goes to stderr or is appended to log_file, at log_level and in log_format", async () => {
    const accounts = [alice.account(), alice.account({ id: "down", port: await freePort() })];
    const log = async (config: object) => (await createHome({ ...config, accounts }).run("sync")).stderr;
    const [usual, quiet] = [await log({}), await log({ log_level: "error" })];
    expect([usual.includes("WARN"), usual.includes("DEBUG"), quiet.includes("WARN")]).toEqual([true, false, false]);

    const home = createHome({ log_file: "postern.log", log_level: "debug", log_format: "json", accounts });
    writeFileSync(join(home.dir, "postern.log"), '{"level":"earlier"}\n');
    expect((await home.run("sync")).stderr).not.toContain("WARN");
    const text = readFileSync(join(home.dir, "postern.log"), "utf8");
    expect(jsonLines<{ level: string }>(text).map(({ level }) => level)).toEqual(
      expect.arrayContaining(["earlier", "DEBUG", "WARN"]),
    );
    expect(text).not.toContain(alice.password);
  });

  test("a file as Windows saves it, with stray capitals and spaces, reads like a clean one", async () => {
    const account = alice.account({ host: " LocalHost ", tls_mode: "starttls", folders: ["Inbox "] });
    const text = stringify({
      log_level: "Warn ",
      transport: "STDIO",
      accounts: [{ ...account, port: `${account.port}` }],
    });
    const home = createHome(`\uFEFF${text.replace("starttls", "StartTLS").replaceAll("\n", "  \r\n")}`);

    expect(await home.json("sync")).toMatchObject([{ id: "alice", synced: 1 }]);
  });
});

test("transport, http_addr, http_bearer_token and http_base_url decide where and how it serves", async () => {
  const config = { transport: "sse", http_bearer_token: "sesame", http_base_url: "https://mail.example.com/postern/" };
  const { port } = await createHome(config).serveHttp();
  const open = (token: string) =>
    fetch(`http://${LOOPBACK}:${port}/sse`, { headers: { authorization: `Bearer ${token}` } });

  expect((await open("wrong")).status).toBe(401);
  const events = (await open("sesame")).body?.pipeThrough(new TextDecoderStream()).getReader();
  expect((await events?.read())?.value).toMatch(/data: https:\/\/mail\.example\.com\/postern\/\w/);
  await events?.cancel();
});

test.each([
  ["log_level: info\nsync_intervall_min: 5\n", 2, "sync_intervall_min"],
  ["database:\n  file: mail.db\n", 2, "path"],
  ["\nsync_interval_min: soon\n", 2, "whole number"],
  ["sync_interval_min: -1\n", 1, "whole number"],
  ["\n\ntransport: websocket\n", 3, "stdio"],
  ["log_level: loud\n", 1, "debug"],
  ["\nlog_level:\u00a0info\n", 2, "no-break"],
  ["log_format: xml\n", 1, "json"],
  ["http_addr: 8080\n", 1, "127.0.0.1:8080"],
  ["http_base_url: localhost\n", 1, "http://"],
  ["fileserver_port: 70000\n", 1, "65535"],
  ["transport: http\ntransport: sse\n", 2, "transport"],
  ["version: 2\n", 1, "newer release"],
  ["oauth:\n  yahoo: {client_id: a}\n", 2, "microsoft"],
  [`${ACCOUNT}    pasword: hunter2\n`, 5, "pasword"],
  [`${ACCOUNT}    password:hunter2\n`, 5, "line"],
  [`${ACCOUNT}\tpassword: hunter2\n`, 5, "tab"],
  [`${ACCOUNT}    tls_mode: ssl\n`, 5, "starttls"],
  [`${ACCOUNT}    tls_skip_verify: maybe\n`, 5, "true or false"],
  [`${ACCOUNT}    folders: INBOX, Sent\n`, 5, "list"],
  [`${ACCOUNT}    pinned_certificate: AB:CD\n`, 5, "SHA-256"],
  [`${ACCOUNT}    trash_folder: Trash\n`, 5, "of its own"],
  [`${ACCOUNT}    tls_mode: none\n`, 5, "loopback"],
  [`${ACCOUNT}    oauth: microsoft\n`, 5, "outlook.office365.com"],
  ["accounts:\n  - id: work\n    username: me\n", 2, "host"],
  [
    `${ACCOUNT}    trash_folder: Bin 2\n  - id: b\n    host: b\n    username: b\n    trash_folder: Junk\n`,
    9,
    "of its own",
  ],
  [`${ACCOUNT}  - id: b\n    host: imap.example.org:993\n    username: b\n`, 6, "port"],
])("%j is an error at line %i", async (text, line, cause) => {
  const home = createHome(text);
  const { code, stdout, stderr } = await home.run("serve");

  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  for (const part of [pathForPrograms(home.configPath), `line ${line}`, cause]) expect(stderr).toContain(part);
  expect(stderr).not.toContain("hunter2");
});

test("a file that is missing, too large or not UTF-8 is refused with the cause", async () => {
  const home = createHome(`# ${"x".repeat(1 << 20)}`);
  expect((await home.run("status")).stderr).toContain("larger than 1 MB");
  expect((await home.run("status", "--config", "typo.yaml")).stderr).toContain("no such file");
  writeFileSync(home.configPath, Buffer.from("\uFEFFtransport: http\n", "utf16le"));
  expect((await home.run("status")).stderr).toContain("UTF-8");
});

test("links name fileserver_host and last fileserver_ttl_min, and polls come every sync_interval_min", async () => {
  const { link, made, assistant } = timed;
  const patient = { timeoutMs: 100_000, everyMs: 500 };
  expect(new URL(link).hostname).toBe(LOOPBACK);

  await until(async () => (await fetch(link, { method: "HEAD" })).status === 404, patient);
  expect(Date.now() - made).toBeGreaterThanOrEqual(60_000);
  expect(await (await fetch(await linkFrom(assistant))).text()).toBe("Soup");
  await until(async () => expect(await assistant.subjects()).toContain("Unannounced"), patient);
});
