/** Postern's items in Wine's Credential Manager. All the homes of one test share it, as one user's homes would. */
import { execFileSync } from "node:child_process";
import { onCleanup } from "./cleanup.ts";

const ENDING = ".Postern";

/** Runs `windows/stand-ins/credentials.c`. */
function credentials(...args: string[]): string {
  return execFileSync("wine", ["credentials", ...args], { encoding: "utf16le", stdio: "pipe" });
}

/** The secrets, by name. */
export function listCredentials(): Record<string, string> {
  const items = [...credentials("list").matchAll(/([^\0]*)\0([^\0]*)\0/g)];
  const own = items.filter(([, name]) => name.endsWith(ENDING));
  return Object.fromEntries(own.map(([, name, secret]) => [name.slice(0, -ENDING.length), secret]));
}

export function storeCredential(name: string, secret: string): void {
  credentials("store", name + ENDING, secret);
}

export function removeCredentials(...names: string[]): void {
  if (names.length > 0) credentials("remove", ...names.map((name) => name + ENDING));
}

/** What is stored from now on goes at clean-up, so that the next test does not find it. */
export function removeNewCredentialsAtCleanup(): void {
  const before = listCredentials();
  onCleanup(() => {
    // The app may have been stopped just as it saved a token.
    credentials("mend");
    removeCredentials(...Object.keys(listCredentials()).filter((name) => !(name in before)));
  });
}
