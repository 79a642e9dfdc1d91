/** The real things that the model describes: the app, its keychain, the server's mailboxes, and the assistants. */
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { startApp, type App, type Overview } from "../../setup/app.ts";
import {
  createHome,
  SETTINGS_FOLDER,
  startNetwork,
  until,
  type Assistant,
  type Config,
  type Dovecot,
  type Home,
  type Mailbox,
  type Network,
  type TrashItem,
} from "../../support/index.ts";
import type { Request } from "../scene.ts";

export const ASSISTANT_FILES: Record<string, string> = {
  cursor: ".cursor/mcp.json",
  "claude-desktop": `${SETTINGS_FOLDER}/Claude/claude_desktop_config.json`,
};

/** What the window shows, and the settings files behind it. */
export interface OwnerView extends Overview {
  requests: Request[];
  trash: TrashItem[];
  files: string[];
}

export class World {
  readonly home: Home;
  app!: App;
  /** The two ways to the server: its port for plain text and STARTTLS, and its port for TLS. */
  plain!: Network;
  tls!: Network;
  /** By user name. */
  readonly mailboxes = new Map<string, Mailbox>();
  /** Those that are connected, by name. */
  readonly assistants = new Map<string, Assistant>();
  /** Those that still hold a token that has been revoked. */
  readonly revoked: Assistant[] = [];

  private constructor(config: Config) {
    this.home = createHome(config);
  }

  static async start(server: Dovecot, usernames: string[], config: Config): Promise<World> {
    const world = new World(config);
    for (const name of Object.keys(ASSISTANT_FILES)) {
      mkdirSync(dirname(world.fileOf(name)), { recursive: true });
      writeFileSync(world.fileOf(name), '{ "theme": "dark" }\n');
    }
    for (const username of usernames) {
      const mailbox = await server.addUser(username);
      mailbox.stayConnected();
      world.mailboxes.set(username, mailbox);
    }
    [world.plain, world.tls] = [await startNetwork(server.plainPort), await startNetwork(server.tlsPort)];
    world.app = await startApp(world.home);
    return world;
  }

  mailbox({ username }: { username: string }): Mailbox {
    return known(this.mailboxes.get(username));
  }

  assistant({ name }: { name: string }): Assistant {
    return known(this.assistants.get(name));
  }

  fileOf(assistant: string): string {
    return join(this.home.root, ASSISTANT_FILES[assistant]);
  }

  /** Waits until no account is syncing, so that a seed takes the same steps each time. */
  async waitForRest(): Promise<void> {
    const states = async () => (await this.app.overview()).accounts.map(({ state }) => state);
    await until(async () => !(await states()).includes("syncing"), { everyMs: 50 });
    // An account in trouble does not say whether it is syncing, so only the end of another sync shows that it rests.
    if ((await states()).includes("trouble")) await this.app.call("sync");
  }

  async view(): Promise<OwnerView> {
    const files = [this.home.configPath, ...Object.keys(ASSISTANT_FILES).map((name) => this.fileOf(name))];
    return {
      ...(await this.app.overview()),
      requests: await this.app.call("requests"),
      trash: await this.app.call("trash"),
      files: files.map((path) => readFileSync(path, "utf8")),
    };
  }
}

export function known<T>(value: T | undefined | null): T {
  if (value === undefined || value === null) throw new Error("Something that must be there is missing");
  return value;
}
