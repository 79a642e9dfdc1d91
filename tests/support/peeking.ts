/** Looks into a plain database of a home without disturbing it. */
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { createHome, type Home } from "./home.ts";

/**
 * The first value that `sql` gives. It reads a copy, so a service may be running, and what a kill has left behind is
 * still there for Postern to meet.
 */
export function peek(home: Home, file: string, sql: string): unknown {
  const copy = join(createHome().dir, file);
  for (const suffix of ["", "-wal"]) {
    if (existsSync(join(home.dir, file + suffix))) cpSync(join(home.dir, file + suffix), copy + suffix);
  }
  const db = new DatabaseSync(copy);
  const row = db.prepare(sql).get();
  db.close();
  return Object.values(row ?? {})[0];
}
