/** What differs when the tests, which run on Linux, drive the Windows programs through Wine. */
import { execFileSync } from "node:child_process";
import { constants, copyFileSync, linkSync, mkdirSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname } from "node:path";

/** Whether this is `scripts/cross windows`. */
export const UNDER_WINE = "POSTERN_WINDOWS_PROGRAMS" in process.env;

/** Whether the programs are those for Windows: on Windows itself, or under Wine. */
export const IS_WINDOWS_BUILD = process.platform === "win32" || UNDER_WINE;

/** On Windows a file is private by the access list of its folder, which Wine does not keep. */
export const HAS_FILE_MODES = !IS_WINDOWS_BUILD;

/** Where in the user's folder other programs keep their settings. */
export const SETTINGS_FOLDER = IS_WINDOWS_BUILD ? "AppData/Roaming" : ".config";

/** A full path, as the programs write it. Wine's drive Z: is the root. */
export function pathForPrograms(path: string): string {
  return UNDER_WINE ? `Z:${path.replaceAll("/", "\\")}` : path;
}

/** The same for a path that the programs reach from the user's folder. `windows/in-home` links that to drive C:. */
export function pathInProfile(path: string): string {
  return UNDER_WINE ? path.replace(tmpdir(), "C:/users").replaceAll("/", "\\") : path;
}

/** A full path that a program gave, as this process can open it. */
export function pathFromPrograms(path: string): string {
  if (!UNDER_WINE) return path;
  if (!/^[CZ]:\\[^/]*$/.test(path)) throw new Error(`${path} is not a plain Windows path`);
  return path.replaceAll("\\", "/").replace("Z:", "").replace("C:/users", tmpdir());
}

/** The mark on a download is a stream within the file, and goes when that does. Wine makes a second file of it. */
export function isStream(name: string): boolean {
  return UNDER_WINE && name.endsWith(":Zone.Identifier");
}

/**
 * Waits until a killed program's ports and file locks are free. Wine's server holds those for it, and lets go a moment
 * after the program has ended. It does one thing at a time, so that is done once it has served another program.
 */
export function awaitReleaseAfterKill(): void {
  if (UNDER_WINE) execFileSync("wine", ["cmd", "/c", "exit"], { stdio: "ignore" });
}

/** The file that really runs when a test starts `program`. Under Wine, that is a script which starts this file. */
export function executableOf(program: string): string {
  return UNDER_WINE ? `${program}.exe` : program;
}

/** The reverse of `executableOf`, for a path that a program gave. */
export function startableFrom(executable: string): string {
  return UNDER_WINE ? pathFromPrograms(executable).replace(/\.exe$/, "") : executable;
}

/** Puts a program at `path` too. A symbolic link would not do: a program looks for the others beside its real self. */
export function installProgram(program: string, path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  linkOrCopy(program, path);
  if (UNDER_WINE) linkOrCopy(executableOf(program), executableOf(path));
}

function linkOrCopy(file: string, path: string): void {
  const isNear = statSync(file).dev === statSync(dirname(path)).dev;
  if (isNear) linkSync(file, path);
  else copyFileSync(file, path, constants.COPYFILE_FICLONE);
}
