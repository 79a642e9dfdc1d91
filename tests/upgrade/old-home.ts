/** Saves a home as a fixture, brings it back, and lists what an upgrade must keep of it. */
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import type { Home } from "../support/index.ts";

export const FIXTURE = join(import.meta.dirname, "home-0.1.0");
export const CLIENTS = ["default", "one-account", "one-folder", "no-bank"];

/** What stands in the fixture for the folder and the hub with which it was made. */
export const PLACEHOLDERS = { root: "/HOME", hub: "http://hub.invalid" };

type Row = Record<string, unknown>;

export interface OwnersView {
  clients: Row[];
  tokens: string[];
  trash: Row[];
  requests: Row[];
  activity: Row[];
}

/** What the released programs answered, in `answers.json`. */
export interface Answers {
  /** In Unix seconds. */
  madeAt: number;
  owner: OwnersView;
  /** By client, all the mail that it sees. */
  mail: Record<string, Row[]>;
  savedFile: string;
}

export function releasedAnswers(hub: string): Answers {
  return JSON.parse(readFileSync(join(FIXTURE, "answers.json"), "utf8").replaceAll(PLACEHOLDERS.hub, hub)) as Answers;
}

/** Puts the fixture into `home` as if it had been made there just now, so that nothing in it has expired. */
export function unpackOldHome(home: Home, hub: string): void {
  cpSync(join(FIXTURE, "postern"), home.dir, { recursive: true });
  const age = Math.floor(Date.now() / 1000) - releasedAnswers(hub).madeAt;
  const db = new DatabaseSync(join(home.dir, "state.db"));
  for (const table of ["journal", "deletes", "requests", "activity"]) db.exec(`UPDATE ${table} SET at = at + ${age}`);
  replaceInState(db, PLACEHOLDERS.root, home.root);
  replaceInState(db, PLACEHOLDERS.hub, hub);
  db.close();
}

/** Replaces a text in every column of `state.db` that can hold a path or the address of a hub. */
export function replaceInState(db: DatabaseSync, from: string, to: string): void {
  for (const place of ["requests.action", "requests.work", "saved_files.path"]) {
    const [table, column] = place.split(".");
    db.prepare(`UPDATE ${table} SET ${column} = replace(${column}, ?, ?)`).run(from, to);
  }
}

/** It leaves out when things happened, since `unpackOldHome` moves those times. */
export async function ownersView(home: Home): Promise<OwnersView> {
  const isMoved = (key: string) => key === "last_seen" || (key.endsWith("_utc") && key !== "date_utc");
  const ask = async (...args: string[]) =>
    JSON.parse(JSON.stringify(await home.json(...args)), (key, value: unknown) =>
      isMoved(key) ? undefined : value,
    ) as Row[];
  const tokens = [];
  for (const name of CLIENTS) tokens.push((await home.json<{ token: string }>("clients", "token", name))[0].token);
  return {
    clients: await ask("clients"),
    tokens,
    trash: await ask("trash", "list"),
    requests: await ask("approvals", "list"),
    activity: await ask("activity", "--limit", "200"),
  };
}
