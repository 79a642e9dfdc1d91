/** One seeded run: the model, the world beside it, and the record of the steps taken. */
import { expect } from "vitest";
import { Chance } from "../../faults/support.ts";
import type { Problem } from "../../setup/app.ts";
import { breakFile } from "../scene.ts";
import type { Mail } from "./mailbox.ts";
import type { AssistantModel, Model } from "./model.ts";
import { known, type OwnerView, type World } from "./world.ts";

const ASKS_THE_SERVER = ["save_account", "import_config", "set_folders", "create_trash_folder", "approve", "restore"];

export interface Step {
  /** How often it is chosen, relative to the others. */
  weight: number;
  /** Whether it can be taken now. Left out, it always can. */
  when?: (run: Run) => boolean;
  /** Acts on the world, and changes the model to match. */
  take: (run: Run) => Promise<void>;
}

interface Circumstances {
  /** Left out, the promises allow a failure as well as a success. */
  succeeds?: boolean;
  /** A settings file that cannot be parsed while the action runs. */
  broken?: string;
}

export class Run {
  readonly model: Model;
  readonly world: World;
  readonly chance: Chance;
  readonly record: string[] = [];
  /** As it was after the last step. */
  view!: OwnerView;
  /** Whether the present step may have started a sync. */
  mayBeSyncing = false;
  /** Every id that an assistant has been shown. */
  readonly remembered = new Map<string, Mail>();
  /** The ids in each assistant's latest search. */
  readonly found = new Map<AssistantModel, string[]>();

  constructor(model: Model, world: World, seed: number) {
    this.model = model;
    this.world = world;
    this.chance = new Chance(seed);
  }

  pick<T>(items: T[]): T {
    return known(this.chance.pick(items));
  }

  /** A random choice of at least one. */
  pickSome<T>(items: T[]): T[] {
    const certain = this.pick(items);
    return items.filter((item) => item === certain || this.oneIn(2));
  }

  oneIn(times: number): boolean {
    return this.chance.below(times) === 0;
  }

  /** Now and then the path, for an action to find broken. */
  sometimes(path: string): string | undefined {
    return this.oneIn(7) ? path : undefined;
  }

  note(line: string): void {
    this.record.push(line);
  }

  /** One of the owner's actions. Its answer, or undefined after a failure, which must have changed nothing. */
  async act<T = null>(circumstances: Circumstances, ...call: unknown[]): Promise<{ answer: T } | undefined> {
    const { ok, problem } = await this.attempt<T>(circumstances, ...call);
    if (!problem) return { answer: ok as T };
    expect(settingsIn(await this.world.view()), "what a failed action left").toEqual(settingsIn(this.view));
    return undefined;
  }

  /** As `act`, for the one action whose failure does change something. */
  async attempt<T>({ succeeds, broken }: Circumstances, ...call: unknown[]): Promise<{ ok?: T; problem?: Problem }> {
    this.note(JSON.stringify(call) + (broken ? ` with ${broken.replace(this.world.home.root, "~")} broken` : ""));
    const mend = broken === undefined ? undefined : breakFile(broken);
    const { ok, problem } = await this.world.app.attempt<T>(...call);
    mend?.();
    if (ASKS_THE_SERVER.includes(String(call[0]))) this.mayBeSyncing = true;
    if (problem) this.note(`    failed: ${problem.code}`);
    if (succeeds !== undefined) expect(!problem, `whether it succeeded (${problem?.message})`).toBe(succeeds);
    return { ok, problem };
  }
}

/** Leaves out all that a sync may change, since a failure can start one. */
function settingsIn({ accounts, assistants, paused, requests, files }: OwnerView) {
  return {
    accounts: accounts.map(({ id, username, host, port, folders, trash_folder }) => {
      return { id, username, host, port, folders, trash_folder };
    }),
    assistants: assistants.map(({ assistant, connected, forum, grant }) => ({ assistant, connected, forum, grant })),
    paused,
    requests: requests.map(({ id }) => id),
    files,
  };
}
