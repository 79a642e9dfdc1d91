/**
 * Seeded random sequences of the owner's actions, the assistants' deletes, changes on the server, and restarts. After
 * every step, no assistant sees mail that the model hides, each sees what a sync has shown it, all deleted mail is in
 * Trash, and an action that failed has changed nothing. `model/model.ts` and `model/mailbox.ts` hold the rules.
 *
 * `POSTERN_SEEDS` chooses the seeds, and `POSTERN_STEPS` the steps of each. This takes 20,000 steps:
 *
 *     POSTERN_SEEDS=$(seq -s, 200) POSTERN_STEPS=100 scripts/test sequences/model
 */
import { beforeAll, test } from "vitest";
import { seeds } from "../faults/support.ts";
import { startDovecot, type Dovecot } from "../support/index.ts";
import { play } from "./model/play.ts";

const STEPS = Number(process.env.POSTERN_STEPS ?? 100);

let server: Dovecot;

beforeAll(async () => {
  // With IDLE, Postern would sync in the middle of a step, and a seed would not take the same steps twice.
  server = await startDovecot({ without: ["IDLE"], commandLog: false });
});

test.each(seeds(2, 3))("every promise holds after every step (seed %i)", { timeout: STEPS * 2000 }, (seed) =>
  play(server, seed, STEPS),
);
