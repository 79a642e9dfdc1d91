/** Reaches into the Windows that `scripts/cross windows` has started. */
import { execFileSync, spawnSync } from "node:child_process";
import { join } from "node:path";
import { Program, until, type Home } from "../support/index.ts";

/** Starts a Windows program as the user whose profile is this home. */
export function startIn(home: Home, program: string, ...args: string[]): Program {
  return new Program(IN_HOME, [program, ...args], { env: environmentOf(home), cwd: home.root });
}

export const IN_HOME = join(import.meta.dirname, "in-home");

export function environmentOf(home: Home): Record<string, string> {
  const { WINEPREFIX = "", WINEDEBUG = "", WINEDLLOVERRIDES = "" } = process.env;
  return { ...home.env, WINEPREFIX, WINEDEBUG, WINEDLLOVERRIDES };
}

/** The file of one of Postern's programs. */
export function builtProgram(name: string): string {
  return join(process.env.POSTERN_WINDOWS_PROGRAMS ?? "", `${name}.exe`);
}

export function reg(...args: string[]): string {
  return execFileSync("wine", ["reg", ...args], { encoding: "utf8", stdio: "pipe" });
}

/** Waits for a button or a check box to show, and presses it. A plain text is only waited for. */
export async function press(label: string): Promise<void> {
  const hasPressed = () => {
    // No pipes: if this is the first program to need Wine's desktop, that would inherit them and keep them open.
    const { status } = spawnSync("wine", ["press", label], { stdio: "ignore" });
    if (status !== 0) throw new Error(`No button says ${label}`);
  };
  await until(hasPressed, { everyMs: 500, timeoutMs: 60_000 });
}
