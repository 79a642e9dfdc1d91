/** Random changes on the server, deletes, restores and restarts, against a simple model of where each message is. */
import { expect, test } from "vitest";
import {
  createHome,
  forbiddenCommands,
  message,
  SEEN,
  startDovecot,
  type Assistant,
  type Home,
  type Mailbox,
} from "../support/index.ts";
import { Chance, everything, expectShadowEqualsServer, seeds, TRASH } from "./support.ts";

const STEPS = 70;

interface Mail {
  subject: string;
  folder: string;
  seen: boolean;
  /** The folder that an assistant deleted it from. */
  origin?: string;
  /** Its id at the last look, and whether it has stayed in that place since. */
  known?: { id: string; inTrash: boolean; current: boolean };
}

class World {
  mail: Mail[] = [];
  folders = ["INBOX", "Work"];
  readonly #meanings = new Map<string, string>();
  #serial = 0;
  readonly alice: Mailbox;
  readonly home: Home;
  readonly chance: Chance;
  assistant: Assistant;

  constructor(alice: Mailbox, home: Home, assistant: Assistant, chance: Chance) {
    [this.alice, this.home, this.assistant, this.chance] = [alice, home, assistant, chance];
  }

  async deliver(): Promise<void> {
    const mail = { subject: `Note ${++this.#serial}`, folder: this.chance.pick(this.folders)!, seen: false };
    await this.alice.put(mail.folder, message({ subject: mail.subject }));
    this.mail.push(mail);
  }

  async flag(): Promise<void> {
    const mail = this.chance.pick(this.mail);
    if (!mail) return;
    mail.seen = !mail.seen;
    await this.alice[mail.seen ? "flag" : "unflag"](mail.folder, await this.#uid(mail), SEEN);
  }

  async remove(): Promise<void> {
    const mail = this.chance.pick(this.mail);
    if (!mail) return;
    await this.alice.remove(mail.folder, await this.#uid(mail));
    this.mail = this.mail.filter((other) => other !== mail);
  }

  /** Into and out of the trash folder too. */
  async drag(): Promise<void> {
    const mail = this.chance.pick(this.mail);
    if (!mail) return;
    const target = this.chance.pick([TRASH, ...this.folders].filter((folder) => folder !== mail.folder))!;
    await this.alice.move(mail.folder, await this.#uid(mail), target);
    place(mail, target);
  }

  /** Creates a folder, perhaps under the name of one that is gone, or else deletes or renames it. */
  async changeFolder(): Promise<void> {
    const name = this.chance.pick(["Work", "Büro", "Old: 2019"])!;
    if (!this.folders.includes(name)) {
      this.folders.push(name);
      return this.alice.createFolder(name);
    }
    this.folders = this.folders.filter((folder) => folder !== name);
    if (this.chance.below(2) === 0) {
      this.mail = this.mail.filter(({ folder }) => folder !== name);
      return this.alice.deleteFolder(name);
    }
    const newName = `Renamed ${++this.#serial}`;
    this.folders.push(newName);
    this.mail.filter(({ folder }) => folder === name).forEach((mail) => place(mail, newName));
    await this.alice.renameFolder(name, newName);
  }

  async renumber(): Promise<void> {
    const name = this.chance.pick([TRASH, ...this.folders.slice(1)])!;
    await this.alice.renumber(name);
    this.mail.filter(({ folder }) => folder === name).forEach((mail) => place(mail, name));
  }

  /** By an id that may be out of date, which must then fail. */
  async delete(): Promise<void> {
    const mail = this.chance.pick(this.mail.filter(({ known }) => known && !known.inTrash));
    if (!mail?.known) return;
    const result = await this.assistant.raw("delete_mail", { email_id: mail.known.id });
    expect(!result.isError, JSON.stringify([mail, result.content])).toBe(mail.known.current);
    if (result.isError) return;
    mail.origin = mail.folder;
    place(mail, TRASH);
    expect(await this.assistant.subjects()).not.toContain(mail.subject);
  }

  async restore(): Promise<void> {
    const mail = this.chance.pick(this.mail.filter(({ known }) => known?.inTrash));
    if (!mail?.known) return;
    const { code, stderr } = await this.home.run("trash", "restore", mail.known.id);
    expect(code === 0, JSON.stringify([mail, stderr])).toBe(mail.known.current);
    if (code !== 0) return;
    place(mail, this.folders.find((folder) => folder === mail.origin) ?? "INBOX");
    mail.origin = undefined;
  }

  async restart(): Promise<void> {
    await this.assistant.crash();
    this.assistant = await this.home.connect();
  }

  /** Syncs, compares model, server and shadow, and learns the ids, none of which may ever mean a second message. */
  async look(): Promise<void> {
    await this.home.sync();
    const stored = (await this.alice.listAll()).map((m) => [m.subject, m.folder, m.flags.includes(SEEN)].join());
    expect(stored.sort()).toEqual(this.mail.map((m) => [m.subject, m.folder, m.seen].join()).sort());
    await expectShadowEqualsServer(
      this.alice,
      this,
      this.mail.map(({ subject }) => subject),
    );

    for (const { id, subject } of [...(await everything(this.assistant)), ...(await this.home.trash())]) {
      expect(this.#meanings.get(id) ?? subject, id).toBe(subject);
      this.#meanings.set(id, subject);
      const mail = this.mail.find((own) => own.subject === subject)!;
      mail.known = { id, inTrash: mail.folder === TRASH, current: true };
    }
  }

  async #uid({ folder, subject }: Mail): Promise<number> {
    return (await this.alice.list(folder)).find((stored) => stored.subject === subject)!.uid;
  }
}

function place(mail: Mail, folder: string): void {
  mail.folder = folder;
  if (mail.known) mail.known.current = false;
}

const WEIGHTS = {
  deliver: 4,
  flag: 2,
  remove: 1,
  drag: 3,
  changeFolder: 2,
  renumber: 1,
  delete: 5,
  restore: 4,
  restart: 1,
  look: 4,
};
const MOVES = Object.entries(WEIGHTS).flatMap(([move, weight]) =>
  Array<keyof typeof WEIGHTS>(weight).fill(move as never),
);

// Even seeds run without CONDSTORE, and every third one has IDLE start passes in between.
// Only INBOX is watched: Dovecot 2.3 loses the index of a folder that is replaced under an idling session.
test.each(seeds(2, 3))("the server and the shadow follow the model (seed %i)", async (seed) => {
  const server = await startDovecot({ without: seed % 2 === 0 ? ["CONDSTORE", "QRESYNC"] : [] });
  const alice = await server.addUser("alice");
  await alice.createFolder(TRASH, "Work");
  const account = alice.account({ trash_folder: TRASH, idle_folders: seed % 3 === 0 ? ["INBOX"] : [] });
  const home = createHome({ delete_limit_per_hour: STEPS, accounts: [account] });
  const world = new World(alice, home, await home.connect(), new Chance(seed));

  const random = Array.from({ length: STEPS }, () => world.chance.pick(MOVES)!);
  const moves = [...Array<"deliver">(6).fill("deliver"), "look" as const, ...random, "look" as const];
  for (const [step, move] of moves.entries()) {
    await world[move]().catch((cause: unknown) => {
      throw new Error(`Step ${step} failed, after: ${moves.slice(0, step + 1).join(" ")}`, { cause });
    });
  }
  expect(alice.commands().filter((command) => command.startsWith("UID MOVE")).length).toBeGreaterThan(2);
  expect(forbiddenCommands(alice.commands(), TRASH)).toEqual([]);
});
