/** The app's service without its window (`owner.rs`), with a real gnome-keyring, or Wine's Credential Manager. */
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { removeNewCredentialsAtCleanup } from "../support/credential-manager.ts";
import {
  connectHttp,
  installProgram,
  isStream,
  keychainItems,
  Program,
  programPath,
  startBus,
  tempDir,
  UNDER_WINE,
  until,
  type AccountStatus,
  type Assistant,
  type Home,
  type Mailbox,
  readDecrypted,
} from "../support/index.ts";

const DEFAULT_COLLECTION = "/org/freedesktop/secrets/aliases/default";

export interface Problem {
  code: string;
  message: string;
}

export interface Grant {
  accounts: { account_id: string; folders: string[] | null }[] | null;
  days: number | null;
  hidden_senders: string[];
  may_delete: boolean;
  may_use_forum: boolean;
}

export interface AssistantView {
  assistant: string;
  installed: boolean;
  connected: boolean;
  forum: boolean;
  grant: Grant | null;
  saved_files: number;
  last_seen: string | null;
  fault: Problem | null;
}

export interface Overview {
  accounts: (AccountStatus & Record<string, unknown>)[];
  assistants: AssistantView[];
  paused: boolean;
}

export interface Question {
  kind: string;
  changes?: { key: string; account: string | null; from: string | null; to: string | null }[];
  [field: string]: unknown;
}

const keychains = new WeakMap<Home, Keychain>();

/** Starts a keychain too, unless the home has its session bus already. */
export async function startApp(home: Home): Promise<App> {
  if (!home.env.DBUS_SESSION_BUS_ADDRESS) {
    await startBus(home);
    await startKeychain(home);
  }
  if (!UNDER_WINE) await keychains.get(home)?.startIfDead();
  const app = new App(home);
  await app.overview();
  return app;
}

export async function startKeychain(home: Home): Promise<Keychain> {
  const keychain = new Keychain(home);
  keychains.set(home, keychain);
  // Credential Manager is always there, and always open.
  if (UNDER_WINE) removeNewCredentialsAtCleanup();
  else await keychain.unlock();
  return keychain;
}

export class Keychain {
  readonly #env: Record<string, string>;
  #daemon?: Program;

  constructor(home: Home) {
    this.#env = { ...home.env, XDG_DATA_HOME: tempDir("keyring") };
  }

  /** The daemon takes its password only as it starts, so unlocking is a restart. */
  async unlock(): Promise<void> {
    await this.#daemon?.stop();
    const args = ["--foreground", "--unlock", "--components=secrets"];
    this.#daemon = new Program("gnome-keyring-daemon", args, { env: this.#env });
    this.#daemon.child.stdin.end("password of the keychain");
    const property = ["org.freedesktop.DBus.Properties.Get", "org.freedesktop.Secret.Collection", "Locked"];
    await until(() => this.#call(DEFAULT_COLLECTION, ...property).includes("false"));
  }

  /** gnome-keyring can abort when a program ends in the middle of a call to it. A desktop would start it again. */
  async startIfDead(): Promise<void> {
    try {
      this.#call(DEFAULT_COLLECTION, "org.freedesktop.DBus.Properties.GetAll", "org.freedesktop.Secret.Collection");
    } catch {
      await this.unlock();
    }
  }

  /** The session has no program that could ask for the password, so it stays locked. */
  lock(): void {
    this.#call("/org/freedesktop/secrets", "org.freedesktop.Secret.Service.Lock", `['${DEFAULT_COLLECTION}']`);
  }

  #call(object: string, ...methodAndArguments: string[]): string {
    const args = ["call", "-e", "-d", "org.freedesktop.secrets", "-o", object, "-m", ...methodAndArguments];
    return execFileSync("gdbus", args, { env: this.#env, encoding: "utf8", stdio: "pipe" });
  }
}

export class App {
  readonly program: Program;
  /** Where it is installed. */
  readonly folder = tempDir("app");
  readonly #home: Home;
  readonly #answers: AsyncIterator<string>;

  constructor(home: Home) {
    this.#home = home;
    const shim = programPath("postern-mcp");
    installProgram(join(dirname(shim), "examples/owner"), join(this.folder, "owner"));
    installProgram(shim, join(this.folder, "postern-mcp"));
    // SIGXFSZ is ignored for the sake of `limitFileSize`.
    const args = ["-c", 'trap "" XFSZ; exec "$0"', join(this.folder, "owner")];
    this.program = new Program("sh", args, { env: home.env, cwd: home.root });
    this.#answers = createInterface(this.program.child.stdout)[Symbol.asyncIterator]();
    home.whenAsked = () => this.allow();
  }

  /** A method of `OwnerApi` that must succeed. */
  async call<T = unknown>(...call: unknown[]): Promise<T> {
    const { ok, problem } = await this.attempt(...call);
    if (problem) throw new Error(`${String(call[0])} failed with ${problem.code}: ${problem.message}`);
    return ok as T;
  }

  /** One that must fail. */
  async problem(...call: unknown[]): Promise<Problem> {
    const { problem } = await this.attempt(...call);
    if (!problem) throw new Error(`${String(call[0])} should have failed`);
    return problem;
  }

  /** One that may do either. */
  async attempt<T = unknown>(...call: unknown[]): Promise<{ ok?: T; problem?: Problem }> {
    this.program.child.stdin.write(`${JSON.stringify(call)}\n`);
    const line = await this.#answers.next();
    if (line.done) throw new Error(`The service ended:\n${(await this.program.finished).stderr}`);
    return JSON.parse(line.value);
  }

  /** Waits for a question about a command or the settings, clicks Allow, and gives the question. */
  allow(): Promise<Question> {
    return until(async () => (await this.call<Question | null>("allow")) ?? false);
  }

  decline(): Promise<Question> {
    return until(async () => (await this.call<Question | null>("decline")) ?? false);
  }

  overview(): Promise<Overview> {
    return this.call("overview");
  }

  /** The accounts, after a sync of each. */
  async synced(): Promise<Overview["accounts"]> {
    await this.call("sync");
    return (await this.overview()).accounts;
  }

  async assistant(name: string): Promise<AssistantView | undefined> {
    return (await this.overview()).assistants.find(({ assistant }) => assistant === name);
  }

  /** The mail server's endpoint. */
  mailUrl(): string {
    return `${this.endpoint().url}/mcp`;
  }

  /** An assistant that keeps the token which this grant has now. One behind the shim gets each new token. */
  async connectOverHttp(client: string): Promise<Assistant> {
    return connectHttp(this.mailUrl(), await this.call("token", client));
  }

  async quit(): Promise<void> {
    this.program.child.stdin.end();
    await this.program.finished;
  }

  /** A write past this place in any file then fails, as one on a full disk does. */
  limitFileSize(bytes: number | "unlimited"): void {
    execFileSync("prlimit", [`--pid=${this.program.child.pid}`, `--fsize=${bytes}:`]);
  }

  /** The accounts' secrets in the keychain, sorted. */
  secrets(): string[] {
    const items = Object.entries(keychainItems(this.#home)).filter(([name]) => !/^(database|home)-/.test(name));
    return items.map(([, secret]) => secret).sort();
  }

  /** The files in the user's folder that hold this text, for someone who has the databases' key. */
  filesWith(text: string): string[] {
    const { root } = this.#home;
    return filesUnder(root).filter((file) => readDecrypted(this.#home, join(root, file)).includes(text));
  }

  /** Those in which anyone could read it. */
  filesShowing(text: string): string[] {
    return filesUnder(this.#home.root).filter((file) => readFileSync(join(this.#home.root, file)).includes(text));
  }

  /** What the service has published for shims. */
  endpoint(): { url: string; socket: string } {
    const run = join(this.#home.dir, "run");
    const [file] = readdirSync(run).filter((name) => name.endsWith(".json"));
    return JSON.parse(readFileSync(join(run, file), "utf8"));
  }
}

/** What the manual settings would hold for this mailbox. */
export function form(mailbox: Mailbox, changes: Record<string, unknown> = {}): Record<string, unknown> {
  const { host, port, username, password } = mailbox.account();
  return { id: null, host, port, username, password, security: "tls", ...changes };
}

/** Relative paths, sorted. */
export function filesUnder(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => !isStream(name));
  return names.filter((name) => statSync(join(folder, name), { throwIfNoEntry: false })?.isFile()).sort();
}
