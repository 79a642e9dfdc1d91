/** Where most tests in this folder begin: the app with one synced account, and Cursor connected to it. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { form, startApp, startKeychain, type App, type Grant, type Keychain, type Problem } from "../setup/app.ts";
import {
  createHome,
  message,
  startBus,
  startDovecot,
  startNetwork,
  type AccountConfig,
  type Assistant,
  type Config,
  type Delivery,
  type Dovecot,
  type Home,
  type Mailbox,
  type Network,
} from "../support/index.ts";

export const TRASH = "Postern Trash";
/** Alice's user name, and so her account's id. */
export const ALICE = "alice@example.com";

export interface DeleteAnswer {
  moved: { id: string; subject: string }[];
  waiting?: { request_id: string; count: number }[];
  failed: { id: string; error: string }[];
}

export interface Request {
  id: string;
  client: string;
  action: { messages: { id: string; subject: string; flagged: boolean }[] };
  moved: string[];
  fault: Problem | null;
}

export interface Approved {
  done: number;
  failed: { id: string; problem: Problem }[];
  still_waiting: boolean;
}

export interface Restored {
  folder: string;
  to_origin: boolean;
}

/** Each folder's messages. A string is the subject of a plain one. */
type Mail = Record<string, (string | Delivery)[]>;

export class Scene {
  readonly home: Home;
  server!: Dovecot;
  alice!: Mailbox;
  /** Lies between Postern and Alice's mailbox, in plain text. */
  network!: Network;
  keychain!: Keychain;
  app!: App;
  cursor!: Assistant;

  private constructor(config: Config) {
    this.home = createHome(config);
  }

  /** The server has no IDLE, so that Postern learns of a change only when the test syncs. */
  static async start(mail: Mail, config: Config = {}): Promise<Scene> {
    const scene = new Scene(config);
    scene.server = await startDovecot({ without: ["IDLE"] });
    scene.network = await startNetwork(scene.server.plainPort);
    scene.alice = await scene.addMailbox(ALICE, mail);
    await startBus(scene.home);
    scene.keychain = await startKeychain(scene.home);
    scene.app = await startApp(scene.home);
    await scene.addAlice();
    await scene.app.call("connect", "cursor");
    scene.cursor = await scene.home.connectShim("--client", "cursor");
    return scene;
  }

  /** The same, with a trash folder and with Cursor allowed to delete. */
  static async withTrash(mail: Mail, config: Config = {}): Promise<Scene> {
    const scene = await Scene.start(mail, config);
    await scene.app.call("create_trash_folder", ALICE);
    await scene.setAccess("--delete", "yes");
    await scene.app.synced();
    return scene;
  }

  /** A user on the server, of whom Postern is not told. */
  async addMailbox(name: string, mail: Mail): Promise<Mailbox> {
    const mailbox = await this.server.addUser(name);
    mailbox.stayConnected();
    for (const [folder, messages] of Object.entries(mail)) {
      if (folder !== "INBOX") await mailbox.createFolder(folder);
      const deliveries = messages.map((each) => (typeof each === "string" ? message({ subject: each }) : each));
      if (deliveries.length > 0) await mailbox.putAll(folder, deliveries);
    }
    return mailbox;
  }

  aliceForm(changes: Record<string, unknown> = {}): Record<string, unknown> {
    return form(this.alice, { port: this.network.port, security: "none", ...changes });
  }

  async addAlice(changes: Record<string, unknown> = {}): Promise<void> {
    await this.app.call("save_account", this.aliceForm(changes));
    await this.app.synced();
  }

  async importAccount(account: AccountConfig): Promise<{ accounts: { outcome: string }[] }> {
    const path = join(this.home.root, "old.yaml");
    writeFileSync(path, stringify({ accounts: [account] }));
    return this.app.call("import_config", path);
  }

  /** Changes Cursor's grant, with the flags of `postern clients set`. */
  async setAccess(...flags: string[]): Promise<void> {
    await this.home.json("clients", "set", "cursor", ...flags);
  }

  /** Cursor's grant, as the window shows it. */
  async grant(): Promise<Grant> {
    const grant = (await this.app.assistant("cursor"))?.grant;
    if (!grant) throw new Error("Cursor has no grant");
    return grant;
  }

  get cursorFile(): string {
    return join(this.home.root, ".cursor/mcp.json");
  }

  /** The subjects that Cursor finds after a sync. */
  async seenAfterSync(): Promise<string[]> {
    await this.app.synced();
    return this.cursor.subjects();
  }

  /** The ids of the messages with these subjects, or of all that Cursor sees. */
  async ids(...subjects: string[]): Promise<string[]> {
    if (subjects.length === 0) return (await this.cursor.search()).results.map(({ id }) => id);
    return Promise.all(subjects.map(async (subject) => (await this.cursor.find({ subject })).id));
  }

  /** Cursor deletes the messages with these subjects, or all that it sees. */
  async delete(...subjects: string[]): Promise<DeleteAnswer> {
    return this.cursor.call("delete_mail", { email_ids: await this.ids(...subjects) });
  }

  /** The subjects on the Trash screen, sorted. */
  async trashed(): Promise<string[]> {
    return (await this.home.trash()).map(({ subject }) => subject).sort();
  }

  async restore(subject: string): Promise<Restored> {
    const item = (await this.home.trash()).find((item) => item.subject === subject);
    if (!item) throw new Error(`Trash does not list ${subject}`);
    return (await this.home.json<Restored>("trash", "restore", item.id))[0];
  }

  requests(): Promise<Request[]> {
    return this.home.json("approvals", "list");
  }

  async restart(): Promise<void> {
    await this.app.quit();
    this.app = await startApp(this.home);
  }
}

/** "News 1", "News 2" and so on. */
export function news(count: number): string[] {
  return Array.from({ length: count }, (_, index) => `News ${index + 1}`);
}

/** Puts something that cannot be parsed in a settings file, and returns a function that mends it. */
export function breakFile(path: string): () => void {
  const text = readFileSync(path);
  writeFileSync(path, "{ oops");
  return () => writeFileSync(path, text);
}
