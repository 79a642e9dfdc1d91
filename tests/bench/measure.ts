/** Clocks, memory readings and the lines of the report. */
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { Program, type Outcome } from "../support/index.ts";

type Env = Record<string, string>;

export interface Cost {
  seconds: number;
  /** User and system time, over all threads. */
  processorSeconds: number;
  /** Of the largest process. */
  peakMiB: number;
}

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeat(count: number, work: (turn: number) => unknown): Promise<number[]> {
  const samples: number[] = [];
  for (let turn = 0; turn < count; turn++) samples.push(await milliseconds(() => work(turn)));
  return samples;
}

export function percentile(samples: number[], share: number): number {
  if (samples.length === 0) throw new Error("Nothing was measured.");
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

/** The median of each side. They take turns, so that a slow spell of the machine falls on both. */
export async function byTurns(...sides: (() => Promise<number[]>)[]): Promise<number[]> {
  const samples = sides.map((): number[] => []);
  for (let round = 0; round < 5; round++) {
    for (const [index, side] of sides.entries()) samples[index].push(...(await side()));
  }
  return samples.map(median);
}

/** Runs a program to its end under GNU time. */
export async function cost(env: Env, ...command: string[]): Promise<Cost> {
  const { stderr } = await succeed(env, "/usr/bin/time", "-f", "\n%e %U %S %M", ...command);
  const [seconds, user, system, peakKiB] = stderr.trim().split(/\s/).slice(-4).map(Number);
  return { seconds, processorSeconds: user + system, peakMiB: peakKiB / 1024 };
}

/**
 * The milliseconds that a line of Bash takes, with each of `turns` as `$turn`. Bash holds the clock, because Node takes
 * far longer to start any process once it has held the mailbox.
 */
export async function timeInShell(env: Env, line: string, turns: string[]): Promise<number[]> {
  const clock = "${EPOCHREALTIME/./}";
  const script = `for turn; do start=${clock}; { ${line}; } >/dev/null || exit; echo $((${clock} - start)); done`;
  const { stdout } = await succeed(env, "bash", "-c", script, "bash", ...turns);
  return stdout.split("\n", turns.length).map((microseconds) => Number(microseconds) / 1000);
}

async function succeed(env: Env, program: string, ...args: string[]): Promise<Outcome> {
  const outcome = await new Program(program, args, { env }).finished;
  if (outcome.code !== 0)
    throw new Error(`${args.join(" ")} exited with ${outcome.code}:\n${outcome.stderr.slice(-2000)}`);
  return outcome;
}

export const times = <T>(count: number, ...turns: T[]): T[] => Array<T[]>(count).fill(turns).flat();

export function residentMiB(pid: number | undefined): number {
  return Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

/** Blocks on the disk, not the files' lengths. */
export function diskBytes(folder: string): number {
  return parseInt(execFileSync("du", ["--summarize", "--block-size=1", folder], { encoding: "utf8" }));
}

export const figure = (value: number): string => Number(value.toPrecision(3)).toLocaleString("en");

export function heading(title: string): void {
  console.log(`\n${title}\n\n| Measure | Postern | Beside | Target | Met |\n| --- | --- | --- | --- | --- |`);
}

export function report(measure: string, ours: string, beside = "", target = "", met?: boolean): void {
  console.log(`| ${[measure, ours, beside, target, met === undefined ? "" : met ? "yes" : "**no**"].join(" | ")} |`);
}

export function reportLimit(measure: string, value: number, unit: string, limit: number, beside = ""): void {
  report(measure, `${figure(value)} ${unit}`, beside, `${figure(limit)} ${unit}`, value <= limit);
}

export function reportRatio(measure: string, ours: number, theirs: number, unit: string, factor: number): void {
  const beside = `${figure(theirs)} ${unit} (${figure(theirs / ours)}×)`;
  report(measure, `${figure(ours)} ${unit}`, beside, `${factor}× faster`, theirs / ours >= factor);
}
