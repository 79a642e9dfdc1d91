/** Looks into the keychain and the encrypted databases of a home that the app runs. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { listCredentials, removeCredentials, storeCredential } from "./credential-manager.ts";
import type { Home } from "./home.ts";
import { programPath } from "./program.ts";
import { UNDER_WINE } from "./system.ts";

function secretTool(home: Home, args: string[], input = ""): string {
  return execFileSync("secret-tool", args, { env: home.env, encoding: "utf8", stdio: "pipe", input });
}

/** All that the keychain holds for Postern, by name. */
export function keychainItems(home: Home): Record<string, string> {
  if (UNDER_WINE) return listCredentials();
  const listing = secretTool(home, ["search", "--all", "service", "Postern"]);
  const items = listing.matchAll(/^label = keyring:(.*)@Postern\nsecret = (.*)$/gm);
  return Object.fromEntries([...items].map(([, name, secret]) => [name, secret]));
}

/** Stores an item as Postern would. */
export function storeInKeychain(home: Home, name: string, secret: string): void {
  if (UNDER_WINE) return storeCredential(name, secret);
  secretTool(home, ["store", `--label=keyring:${name}@Postern`, "service", "Postern", "username", name], secret);
}

export function removeFromKeychain(home: Home, name: string): void {
  if (UNDER_WINE) return removeCredentials(name);
  secretTool(home, ["clear", "service", "Postern", "username", name]);
}

/** The name of the item that holds the key. A sealed database begins with that key's id. */
export function keyItem(home: Home): string {
  return `database-v1:${readFileSync(join(home.dir, "state.db")).toString("hex", 0, 16)}`;
}

export function isPlain(path: string): boolean {
  return readFileSync(path).toString("latin1", 0, 15) === "SQLite format 3";
}

/** Runs one statement on a database whose key is in the keychain. Gives the first column, which must be text. */
export function askSealed(home: Home, file: "shadow.db" | "state.db", sql: string): string[] {
  const owner = join(dirname(programPath("postern")), "examples/owner");
  const args = [join(home.dir, file), keychainItems(home)[keyItem(home)]];
  return execFileSync(owner, args, { env: home.env, input: sql, encoding: "utf8" }).split("\n").slice(0, -1);
}
