/** Folders and the interval, importing, diagnostics, and erasing everything. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { createHome, message, pathForPrograms, startBus, startDovecot } from "../support/index.ts";
import { filesUnder, form, startApp, startKeychain } from "./app.ts";
import { CLIENT_ID, startStandIns } from "./stand-ins.ts";

const WITH_FILE = {
  subject: "Quarterly figures",
  attachments: [{ filename: "figures.txt", content: "x".repeat(5000) }],
};

test("the owner chooses folders and the interval, and sees the room that they take", async () => {
  const mary = await (await startDovecot()).addUser("mary");
  await mary.createFolder("Sent", "請求書", "Postern Trash");
  await mary.put("INBOX", message(WITH_FILE));
  await mary.put("請求書", message({ subject: "Bill" }));
  const home = createHome({ accounts: [mary.account({ trash_folder: "Postern Trash" })] });
  const app = await startApp(home);
  await app.synced();
  await app.call("connect", "other");
  const assistant = await home.connectShim("--client", "other");

  await app.call("set_folders", "mary", ["INBOX", "Sent"]);
  await app.synced();
  expect(await assistant.subjects()).toEqual([WITH_FILE.subject]);
  expect(await app.call("server_folders", "mary")).toEqual([
    { name: "INBOX", role: "inbox", synced: true },
    { name: "Sent", role: "sent", synced: true },
    { name: "請求書", role: null, synced: false },
  ]);
  await app.problem("set_folders", "mary", ["Nowhere"]);
  await app.call("set_folders", "mary", []);
  expect([await assistant.subjects(), await app.synced()]).toMatchObject([
    [],
    [{ folders: [], synced: 0, fault: null }],
  ]);
  expect(parse(readFileSync(home.configPath, "utf8")).accounts).toMatchObject([{ folders: "none" }]);
  await app.call("set_folders", "mary", null);
  await app.synced();
  expect(await assistant.subjects()).toEqual(["Bill", WITH_FILE.subject]);

  await app.call("set_sync_interval", 5);
  await app.problem("set_sync_interval", 0);
  await assistant.call("download_attachments", { email_id: (await assistant.find({ query: "figures" })).id });
  const settings = await app.call<{ mail_bytes: number }>("settings");
  expect(settings).toMatchObject({
    sync_interval_min: 5,
    attachment_bytes: 5000,
    data_folder: pathForPrograms(home.dir),
  });
  expect(settings.mail_bytes).toBeGreaterThanOrEqual(readFileSync(join(home.dir, "shadow.db")).length);
  expect(parse(readFileSync(home.configPath, "utf8"))).toMatchObject({ sync_interval_min: 5 });
});

test("a mail-shadow-mcp config is imported account by account, with its passwords in the keychain", async () => {
  const server = await startDovecot();
  const [a, b, c, d] = await Promise.all(["a", "b", "c", "d"].map((name) => server.addUser(name)));
  const home = createHome();
  home.env.B_PASSWORD = b.password;
  const old = join(home.root, "old.yaml");
  const accounts = [
    a.account({ id: "d", folders: ["INBOX"], trash_folder: "Trash", tls_skip_verify: true }),
    b.account({ password: "$B_PASSWORD", trash_folder: "llm_delete" }),
    c.account({ password: "$NOT_SET" }),
    d.account({ id: "again" }),
    a.account({ id: "open", host: "imap.example.com", tls_mode: "none" }),
  ];
  const text = `\uFEFF${stringify({ sync_interval_min: 7, transport: "sse", database: { path: "mail.db" }, accounts })}`;
  writeFileSync(old, text.replaceAll("\n", "\r\n"));
  const app = await startApp(home);
  await app.call("save_account", form(d));

  expect(await app.call("import_config", old)).toMatchObject({
    file_holds_passwords: true,
    accounts: [
      { id: "d-2", outcome: "imported", trash_folder_dropped: true },
      { id: "b", outcome: "imported", trash_folder_dropped: false },
      { id: "c", outcome: "needs_password" },
      { id: "again", outcome: "already_there" },
      { id: "open", outcome: "unusable", detail: expect.stringContaining("loopback") },
    ],
  });
  expect(await app.synced()).toMatchObject([
    { id: "d", fault: null },
    { id: "d-2", fault: null, folders: ["INBOX"], trash_folder: null },
    { id: "b", fault: null, trash_folder: "llm_delete" },
    { id: "c", fault: { code: "password_missing" } },
  ]);
  expect([app.secrets(), app.filesWith("secret-of")]).toEqual([[a.password, b.password, d.password], ["old.yaml"]]);
  const saved = readFileSync(home.configPath, "utf8");
  expect(saved).toContain("sync_interval_min: 7");
  expect(saved).not.toMatch(/tls_skip_verify|transport|mail\.db/);
  expect(readFileSync(old, "utf8")).toBe(text.replaceAll("\n", "\r\n"));

  await app.call("import_config", old);
  expect(readFileSync(home.configPath, "utf8")).toBe(saved);
  writeFileSync(old, "name: another program's file\n");
  expect(await app.problem("import_config", old)).toEqual({
    code: "import_file",
    message: expect.stringContaining("no accounts"),
  });
});

test("a file in UTF-16 with unknown keys and a broken account is imported as far as it can be", async () => {
  const mary = await (await startDovecot()).addUser("mary");
  const home = createHome();
  const old = join(home.root, "old.yaml");
  const accounts = [
    { id: "half", username: "bob" },
    { ...mary.account({ id: "home" }), colour: "red" },
  ];
  writeFileSync(old, `\uFEFF${stringify({ theme: "dark", accounts })}`, "utf16le");
  const app = await startApp(home);

  expect(await app.call("import_config", old)).toMatchObject({
    ignored_keys: ["colour"],
    accounts: [
      { username: "bob", outcome: "unusable", detail: expect.stringContaining("host") },
      { username: "mary", outcome: "imported" },
    ],
  });
  expect(await app.synced()).toMatchObject([{ id: "home", fault: null }]);
});

test("without a keychain nothing is imported or erased, and both work once it is there", async () => {
  const server = await startDovecot();
  const [mary, bob] = [await server.addUser("mary"), await server.addUser("bob")];
  // With a key of its own, the app starts where there is no keychain.
  const home = createHome({ database: { key: "5e".repeat(32) }, accounts: [bob.account({ password: undefined })] });
  const old = join(home.root, "old.yaml");
  writeFileSync(old, stringify({ accounts: [mary.account()] }));
  await startBus(home);
  const app = await startApp(home);

  expect(await app.problem("import_config", old)).toMatchObject({ code: "keychain_missing" });
  expect(await app.problem("erase")).toMatchObject({ code: "keychain_missing" });
  expect((await app.overview()).accounts).toMatchObject([{ id: "bob" }]);
  await startKeychain(home);
  await app.call("import_config", old);
  expect(app.secrets()).toEqual([mary.password]);
  await app.call("erase");
  expect([app.secrets(), existsSync(home.dir)]).toEqual([[], false]);
});

test("erasing finds the password of an account that was taken out of the settings by hand", async () => {
  const mary = await (await startDovecot()).addUser("mary");
  const home = createHome();
  const first = await startApp(home);
  await first.call("save_account", form(mary));
  await first.quit();
  home.writeConfig({ accounts: [] });

  const app = await startApp(home);
  expect(app.secrets()).toEqual([mary.password]);
  await app.call("erase");
  expect(app.secrets()).toEqual([]);
});

test("diagnostics say what is wrong, and hold no secret, name or mail", async () => {
  const server = await startDovecot();
  const mary = await server.addUser("mary@private.example");
  await mary.createFolder("Lawyer");
  await mary.put("Lawyer", message(WITH_FILE));
  const locked = mary.account({ id: "locked-out", username: "nobody@private.example", password: "hunter2" });
  const home = createHome({ accounts: [mary.account({ folders: ["Lawyer"], trash_folder: "Shredder" }), locked] });
  const app = await startApp(home);
  await app.call("connect", "claude-desktop");
  await app.synced();
  const [{ token }] = await home.json<{ token: string }>("clients", "token", "claude-desktop");

  const report = await app.call<string>("diagnostics");
  expect(JSON.parse(report)).toMatchObject({
    accounts: [
      { synced: 1, fault: null },
      { state: "trouble", fault: "wrong_password" },
    ],
    assistants: [{ assistant: "claude-desktop", connected: true }],
  });
  const own = [
    mary.password,
    "hunter2",
    token,
    "private.example",
    "locked-out",
    "Lawyer",
    "Shredder",
    "Quarterly",
    basename(home.root),
  ];
  expect(own.filter((text) => report.includes(text))).toEqual([]);
});

test.each(["one folder", "the platform's folders"])("erasing leaves a home in %s as it was before", async (layout) => {
  const home = createHome();
  if (layout !== "one folder") delete home.env.POSTERN_HOME;
  const net = await startStandIns(home);
  const mary = await net.dovecot.addUser("mary");
  await net.dovecot.addUser("mary@outlook.com");
  await mary.put("INBOX", message(WITH_FILE));
  mkdirSync(join(home.root, ".cursor"));
  const own = {
    ".cursor/mcp.json": '{\n  // Mine.\n  "mcpServers": {\n    "a": {}\n  }\n}\n',
    ".claude.json": "{ oops",
    "postern/notes": "",
  };
  for (const [file, text] of Object.entries(own)) writeFileSync(join(home.root, file), text);
  await startBus(home);
  await startKeychain(home);
  const before = filesUnder(home.root);

  const app = await startApp(home);
  await app.call("save_account", form(mary));
  await app.call("set_oauth_client", "microsoft", CLIENT_ID, "");
  const signIn = { id: null, provider: "microsoft", address: "mary@outlook.com" };
  await net.browse(await app.call("begin_sign_in", signIn), "mary@outlook.com");
  await app.call("finish_sign_in");
  for (const name of ["claude-desktop", "cursor", "codex"]) await app.call("connect", name);
  await app.call("set_forum_connected", "cursor", true);
  await app.synced();
  const assistant = await home.connectShim("--client", "cursor");
  await assistant.call("download_attachments", { email_id: (await assistant.find({ query: "figures" })).id });
  expect(app.secrets()).not.toEqual([]);

  await app.call("erase");
  expect((await app.program.finished).code).toBe(0);
  expect([filesUnder(home.root), app.secrets()]).toEqual([before, []]);
  for (const [file, text] of Object.entries(own)) expect(readFileSync(join(home.root, file), "utf8")).toBe(text);
  expect(await mary.list("INBOX")).toHaveLength(1);
});
