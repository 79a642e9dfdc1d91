/** Runs the built programs, and anything else that a test needs beside them. */
import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { onCleanup } from "./cleanup.ts";
import { awaitReleaseAfterKill, UNDER_WINE } from "./system.ts";

export const REPOSITORY = resolve(import.meta.dirname, "../..");

/** Asks a program to end. Wine turns SIGINT into Ctrl-C, while SIGTERM would end a Windows program on the spot. */
const PLEASE_END = UNDER_WINE ? "SIGINT" : "SIGTERM";

export type ProgramName = "postern" | "postern-mcp" | "postern-desktop";

export function programPath(name: ProgramName): string {
  const folder = process.env.POSTERN_PROGRAMS ?? `${process.env.CARGO_TARGET_DIR ?? "target"}/debug`;
  const path = resolve(REPOSITORY, folder, process.platform === "win32" ? `${name}.exe` : name);
  if (!existsSync(path)) throw new Error(`${path} is not built. Run scripts/test, or cargo build.`);
  return path;
}

export interface Outcome {
  /** Null when a signal ended the program. */
  code: number | null;
  stdout: string;
  stderr: string;
}

/** A running process. It is stopped at clean-up. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  readonly finished: Promise<Outcome>;
  stdout = "";
  stderr = "";

  constructor(command: string, args: string[], options: { env: Record<string, string>; cwd?: string }) {
    this.child = spawn(command, args, options);
    this.child.stdout.setEncoding("utf8").on("data", (chunk) => (this.stdout += chunk));
    this.child.stderr.setEncoding("utf8").on("data", (chunk) => (this.stderr += chunk));
    this.child.on("error", (error) => (this.stderr += error.message));
    this.finished = new Promise((done) => {
      this.child.once("close", (code) => done({ code, stdout: this.stdout, stderr: this.stderr }));
    });
    onCleanup(() => this.stop());
  }

  /** Sends the signal and waits for the end. A program that takes over ten seconds is killed. */
  async stop(signal: NodeJS.Signals = PLEASE_END): Promise<Outcome> {
    this.child.kill(signal);
    const deadline = setTimeout(() => {
      this.child.kill("SIGKILL");
      // Its own children may hold the pipes open.
      this.child.stdout.destroy();
      this.child.stderr.destroy();
    }, 10_000);
    const outcome = await this.finished.finally(() => clearTimeout(deadline));
    if (signal === "SIGKILL") awaitReleaseAfterKill();
    return outcome;
  }
}

export function jsonLines<T>(text: string): T[] {
  return text
    .split("\n")
    .filter((line) => line !== "")
    .map((line) => JSON.parse(line) as T);
}
