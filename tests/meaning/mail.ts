/** A small mailbox, questions that share no word with their answers, and ways to see what a home holds. */
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import {
  askSealed,
  isPlain,
  message,
  startDovecot,
  UNDER_WINE,
  type Assistant,
  type Home,
  type Mailbox,
  type Page,
  readDecrypted,
} from "../support/index.ts";

const TEXTS = {
  "Your appointment": "Dr Patel will fill the cavity in your molar on Tuesday.",
  "Booking confirmed": "You depart Heathrow at 09:40 and land in Lisbon, seat 14C.",
  "Bella's jabs": "Please bring your puppy in for her rabies booster.",
  "Kitchen tap": "The plumber replaced the washer, so the sink no longer drips.",
  "Quarterly figures": "Revenue rose four percent while costs stayed flat.",
  "Saturday's match": "Our striker scored twice and the keeper saved a penalty.",
  "Grandma's recipe": "Whisk eggs with sugar, fold in flour, and bake for an hour.",
  "Lease renewal": "Your landlord will raise the rent from March.",
};
export const MAIL = Object.entries(TEXTS).map(([subject, text], day) =>
  message({ subject, text, date: new Date(Date.UTC(2026, 0, 1 + day)) }),
);
export const ANSWERS = {
  "dentist tooth trouble": "Your appointment",
  "plane ticket Portugal": "Booking confirmed",
  "dog vaccination": "Bella's jabs",
};

export async function filledMailbox(): Promise<Mailbox> {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.putAll("INBOX", MAIL);
  return alice;
}

export function ask(assistant: Assistant, about: string, filters = {}): Promise<Page & { ranking: string }> {
  return assistant.call("search_emails", { about, ...filters });
}

/** Each stored vector in hex, in the order of the messages' ids. */
export function vectors(home: Home): string[] {
  const sql = "SELECT hex(numbers) AS numbers FROM vectors ORDER BY message_id";
  if (!isPlain(join(home.dir, "shadow.db"))) return askSealed(home, "shadow.db", sql);
  const db = new DatabaseSync(join(home.dir, "shadow.db"), { readOnly: true, timeout: 10_000 });
  const rows = db.prepare(sql).all();
  db.close();
  return rows.map(({ numbers }) => String(numbers));
}

/** Whether any of these vectors can be read from the shadow's files. */
export function isOnDisk(home: Home, someVectors: string[]): boolean {
  const files = readdirSync(home.dir).filter((name) => name.startsWith("shadow.db"));
  const bytes = Buffer.concat(files.map((name) => readDecrypted(home, join(home.dir, name))));
  return someVectors.some((vector) => bytes.includes(vector, 0, "hex"));
}

export function modelFolder(home: Home): string {
  return join(home.dir, "shadow.models/english");
}

export function modelFiles(home: Home): string[] {
  return existsSync(modelFolder(home)) ? readdirSync(modelFolder(home)).sort() : [];
}

/** The processes in which the service runs a model. */
export function embedders(service: number): number[] {
  const read = (path: string) => {
    try {
      return readFileSync(path, "utf8");
    } catch {
      // The process has just ended.
      return "";
    }
  };
  const pids = readdirSync("/proc").filter((name) => /^\d+$/.test(name));
  // To Linux, no process under Wine is another's child. But it has the HOME of the one that started it.
  const homeOf = (pid: string | number) => /(?:^|\0)HOME=([^\0]*)/.exec(read(`/proc/${pid}/environ`))?.[1];
  const children = pids.filter((pid) =>
    UNDER_WINE ? homeOf(pid) === homeOf(service) : read(`/proc/${pid}/status`).includes(`\nPPid:\t${service}\n`),
  );
  return children.filter((pid) => read(`/proc/${pid}/cmdline`).includes("--embed-")).map(Number);
}
