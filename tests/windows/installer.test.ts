/** Installing, upgrading and uninstalling, for a user whose Postern is in Windows's own folders. */
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { filesUnder, form, startApp } from "../setup/app.ts";
import { removeNewCredentialsAtCleanup } from "../support/credential-manager.ts";
import {
  connectStdio,
  createHome,
  keychainItems,
  onCleanup,
  pathInProfile,
  startDovecot,
  until,
  type Home,
  type Program,
} from "../support/index.ts";
import { buildInstaller } from "./build-installer.ts";
import { environmentOf, IN_HOME, press, reg, startIn } from "./wine.ts";

const WINDOWS_KEY = String.raw`HKCU\Software\Microsoft\Windows\CurrentVersion`;
const RUN_KEY = `${WINDOWS_KEY}\\Run`;
const UNINSTALL_KEY = `${WINDOWS_KEY}\\Uninstall\\Postern`;
const PROGRAMS = ["postern-desktop.exe", "postern-mcp.exe", "postern.exe", "uninstall.exe"];
let [older, newer] = ["", ""];

beforeAll(() => {
  [older, newer] = [buildInstaller("1.0.0"), buildInstaller("1.0.1")];
});

const secretsOf = ({ home }: User) => Object.values(keychainItems(home));

class User {
  readonly home: Home = createHome();
  /** Where Postern is installed, as Windows and as Linux name it. */
  readonly installed = `${pathInProfile(this.home.root)}\\AppData\\Local\\Postern`;
  readonly folder = join(this.home.root, "AppData/Local/Postern");

  constructor() {
    delete this.home.env.POSTERN_HOME;
    removeNewCredentialsAtCleanup();
    // The next test finds the same registry.
    onCleanup(() => {
      for (const key of [RUN_KEY, UNINSTALL_KEY]) {
        reg("add", key, "/f");
        reg("delete", key, "/f");
      }
    });
  }

  async installSilently(installer: string): Promise<void> {
    expect(await startIn(this.home, installer, "/S").finished).toMatchObject({ code: 0 });
  }

  start(program: string, ...args: string[]): Program {
    return startIn(this.home, `${this.installed}\\${program}`, ...args);
  }

  startShim() {
    return connectStdio(IN_HOME, [`${this.installed}\\postern-mcp.exe`], environmentOf(this.home));
  }

  async startInstalledApp(): Promise<Program> {
    const app = this.start("postern-desktop.exe", "--hidden");
    await until(() => expect(filesUnder(join(this.folder, "data/run")).join()).toContain(".json"));
    return app;
  }

  programs(): string[] {
    return existsSync(this.folder)
      ? readdirSync(this.folder)
          .filter((name) => name !== "data")
          .sort()
      : [];
  }

  /** That puts three items in Credential Manager: the password, the databases' key, and the home's own item. */
  async addMailAndAssistant(): Promise<void> {
    const mailbox = await (await startDovecot()).addUser("mary");
    const app = await startApp(this.home);
    await app.call("save_account", form(mailbox));
    await app.call("connect", "cursor");
    await app.quit();
  }
}

test("a default upgrade, which uninstalls first, keeps start at login", async () => {
  const user = new User();
  await user.installSilently(older);
  expect(user.programs()).toEqual(PROGRAMS);
  expect(reg("query", WINDOWS_KEY, "/s")).not.toContain("--hidden");
  // Release 0.1.0 wrote no quotes.
  reg("add", RUN_KEY, "/f", "/v", "Postern", "/d", `${user.installed}\\postern-desktop.exe --hidden`);
  const shim = await user.startShim();

  startIn(user.home, newer);
  for (const button of ["&Next >", "&Next >", "&Uninstall", "&Close"]) await press(button);
  expect(reg("query", WINDOWS_KEY, "/s")).not.toContain("--hidden");
  await press("&Next >");
  await until(() => expect(reg("query", RUN_KEY)).toContain(`"${user.installed}\\postern-desktop.exe" --hidden`));

  expect(reg("query", UNINSTALL_KEY, "/v", "DisplayVersion")).toContain("1.0.1");
  expect(user.programs()).toEqual(PROGRAMS);
  await shim.client.ping();
});

test("two upgrades go through while an assistant's shim from each is running, and the next tidies up", async () => {
  const user = new User();
  await user.installSilently(older);
  const first = await user.startShim();
  await user.installSilently(newer);
  const second = await user.startShim();
  await user.installSilently(newer);

  expect(user.programs()).toEqual([...PROGRAMS, "postern-mcp.1.old", "postern-mcp.2.old"].sort());
  for (const shim of [first, second, await user.startShim()]) {
    await shim.client.ping();
    await shim.close();
  }
  await user.installSilently(newer);
  expect(user.programs()).toEqual(PROGRAMS);
});

test("an upgrade that is cancelled because the app is running leaves the assistants' shim in place", async () => {
  const user = new User();
  await user.installSilently(newer);
  const app = await user.startInstalledApp();
  await user.startShim();

  const installer = startIn(user.home, newer);
  for (const button of ["&Next >", "&Next >", "&Next >"]) await press(button);
  // The first closes the question, and the second the installer.
  await press("Cancel");
  await press("Cancel");
  await installer.finished;

  expect(user.programs()).toEqual(PROGRAMS);
  expect(app.child.exitCode).toBeNull();
});

test("uninstalling closes the app, removes even a running shim, and keeps mail and passwords", async () => {
  const user = new User();
  await user.installSilently(newer);
  await user.addMailAndAssistant();
  const app = await user.startInstalledApp();
  await user.startShim();

  user.start("uninstall.exe", "/S");
  await until(() => expect(user.programs()).toEqual([]));
  await until(() => app.child.exitCode !== null);
  expect(filesUnder(user.folder)).toContain("data/shadow.db");
  expect(secretsOf(user)).toHaveLength(3);
});

test("Delete the application data leaves no mail, settings, password or entry in an assistant", async () => {
  const user = new User();
  await user.installSilently(newer);
  await user.addMailAndAssistant();
  const cursor = join(user.home.root, ".cursor/mcp.json");
  expect(secretsOf(user)).toHaveLength(3);
  expect(readFileSync(cursor, "utf8")).toContain("postern");
  await user.startInstalledApp();

  user.start("uninstall.exe");
  for (const button of ["Delete the application data", "&Uninstall", "OK", "&Close"]) await press(button);

  expect(secretsOf(user)).toEqual([]);
  expect(filesUnder(user.home.root).filter((file) => /postern|cursor/i.test(file))).toEqual([]);
  expect(existsSync(user.folder)).toBe(false);
});

test("if the app cannot erase everything, the uninstaller says what is left, and still removes the mail", async () => {
  const user = new User();
  await user.installSilently(newer);
  await user.addMailAndAssistant();
  const cursor = join(user.home.root, ".cursor/mcp.json");
  writeFileSync(cursor, "{ oops");
  const warning =
    "Some of Postern's data could not be removed. In Credential Manager, remove what ends in .Postern, " +
    "and take Postern out of your assistants' settings.";

  user.start("uninstall.exe");
  for (const label of ["Delete the application data", "&Uninstall", warning, "OK", "&Close"]) await press(label);

  expect([existsSync(user.folder), readFileSync(cursor, "utf8")]).toEqual([false, "{ oops"]);
  expect(secretsOf(user)).toHaveLength(3);
});
