/** Stand-ins for assistants' own programs, since the app asks the system which program has started a shim. */
import { copyFileSync, existsSync, mkdirSync, renameSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { programPath, REPOSITORY } from "./program.ts";
import { executableOf, installProgram, pathForPrograms, UNDER_WINE } from "./system.ts";

const PROGRAM_NAMES = new Map([
  ["claude-desktop", "claude-desktop"],
  ["claude-code", "claude"],
  ["cursor", "cursor"],
  ["vs-code", "code"],
  ["codex", "codex"],
  ["open-code", "opencode"],
]);

/** Puts a program at `path`, and gives the command line on which it runs `command` as its child. */
export function startedBy(path: string, command: string[]): string[] {
  return UNDER_WINE ? startedByWindowsProgram(path, command) : startedByShell(path, command);
}

/** The command on which the system's shell runs `command` as its child. */
export function throughShell(command: string[]): string[] {
  // Without the second command, a shell would replace itself with the first.
  return UNDER_WINE ? ["cmd", "/c", ...forWindows(command)] : ["sh", "-c", '"$0" "$@"; exit', ...command];
}

function startedByShell(path: string, command: string[]): string[] {
  if (!existsSync(path)) {
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync("/bin/sh", `${path}.${process.pid}`);
    renameSync(`${path}.${process.pid}`, path);
  }
  return [path, ...throughShell(command).slice(1)];
}

/** The program is `windows/stand-ins/assistant.c`. */
function startedByWindowsProgram(path: string, command: string[]): string[] {
  if (!existsSync(path)) installProgram(besidePrograms("assistant"), path);
  return [path, ...forWindows(command)];
}

function forWindows([program, ...args]: string[]): string[] {
  return [isAbsolute(program) ? pathForPrograms(executableOf(program)) : program, ...args];
}

function besidePrograms(name: string): string {
  return join(dirname(programPath("postern")), name);
}

/** Runs `command` under a program that is named like the assistant in its `--client`, if Postern knows that one. */
export function startedByItsAssistant(command: string[]): string[] {
  const name = PROGRAM_NAMES.get(command[command.indexOf("--client") + 1]);
  if (!UNDER_WINE) return name ? startedBy(join(REPOSITORY, ".cache/stand-ins", name), command) : command;
  // On Linux any other client is this process, which Windows programs cannot see.
  const needsStarter = command.includes("--client") || command[0].endsWith("postern-mcp");
  return needsStarter ? startedBy(besidePrograms(`stand-ins/${name ?? "unknown"}`), command) : command;
}
