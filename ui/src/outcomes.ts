// What came of the owner's actions, for as long as it is the latest word. It is kept here, and not in a screen, since
// an action can outlast its button and its screen.
import type { ComponentChildren } from "preact";
import type { Fault } from "./api";

/** A notice that goes when the owner moves on, or a setback, which stays until they act again or dismiss it. */
export type Outcome = { number: number } & ({ notice: ComponentChildren } | { setback: Setback });

export interface Setback {
  /** Without it, the fault's own heading is the title. */
  title?: string;
  body?: string;
  fault?: Fault | null;
}

let outcomes: Outcome[] = [];
let count = 0;
const watchers = new Set<(outcomes: Outcome[]) => void>();
const failureWatchers = new Set<() => void>();

export function currentOutcomes(): Outcome[] {
  return outcomes;
}

/** Returns the way to stop. */
export function onOutcomes(watcher: (outcomes: Outcome[]) => void): () => void {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

/** Returns the way to stop. */
export function onFailure(watcher: () => void): () => void {
  failureWatchers.add(watcher);
  return () => void failureWatchers.delete(watcher);
}

/** Takes the place of the notice before it, but of no setback: that may be of another action, and still unread. */
export function tell(notice: ComponentChildren): void {
  show([...setbacks(), { number: ++count, notice }]);
}

export function tellSetback(setback: Setback): void {
  noteFailure();
  show([...outcomes, { number: ++count, setback }]);
}

/** Takes down every earlier word of success. */
export function noteFailure(): void {
  clearNotice();
  for (const watcher of failureWatchers) watcher();
}

export function clearNotice(): void {
  show(setbacks());
}

export function clearOutcomes(): void {
  show([]);
}

export function dismiss(outcome: Outcome): void {
  show(outcomes.filter((each) => each !== outcome));
}

function setbacks(): Outcome[] {
  return outcomes.filter((outcome) => "setback" in outcome);
}

function show(next: Outcome[]): void {
  outcomes = next;
  for (const watcher of watchers) watcher(next);
}
