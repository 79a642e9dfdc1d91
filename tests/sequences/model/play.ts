/** Plays one seed: a short opening, the random steps, and an ending in which all deleted mail is restored. */
import { expect } from "vitest";
import type { Dovecot } from "../../support/index.ts";
import { ACCESS_STEPS, applyChange, connectAssistant } from "./access-steps.ts";
import { ACCOUNT_STEPS, addAccount, importMailbox, sync, tick } from "./account-steps.ts";
import { checkAfterStep, checkServer } from "./checks.ts";
import { MailboxModel } from "./mailbox.ts";
import { AssistantModel, Model } from "./model.ts";
import { Run, type Step } from "./run.ts";
import { comeUp, deliver, SERVER_STEPS } from "./server-steps.ts";
import { restoreItem, TRASH_STEPS } from "./trash-steps.ts";
import { ASSISTANT_FILES, World } from "./world.ts";

const STEPS: Step[] = Object.values({ ...ACCOUNT_STEPS, ...ACCESS_STEPS, ...TRASH_STEPS, ...SERVER_STEPS });
const FOLDERS = ["Work", "Private"];
const MAIL_AT_FIRST = 5;

export async function play(server: Dovecot, seed: number, steps: number): Promise<void> {
  const usernames = ["ann", "ben", "cat"].map((name) => `${name}${seed}@example.com`);
  const model = new Model(
    usernames.map((username) => new MailboxModel(username, ["INBOX", ...FOLDERS])),
    Object.keys(ASSISTANT_FILES).map((name) => new AssistantModel(name)),
  );
  // Under the low limit most deletes wait for approval. Under the usual one, only those of flagged mail do.
  const world = await World.start(server, usernames, { delete_limit_per_hour: seed % 3 === 0 ? 2 : 25 });
  const run = new Run(model, world, seed);
  try {
    await open(run);
    for (let taken = 0; taken < steps; taken++) await checked(run, pickStep(run).take(run));
    await end(run);
  } catch (cause) {
    const again = `To repeat it: POSTERN_SEEDS=${seed} POSTERN_STEPS=${steps} scripts/test sequences/model`;
    const lines = [`Seed ${seed} failed at the last of these steps.`, ...run.record, String(cause), again];
    throw new Error(lines.join("\n"), { cause });
  }
}

function pickStep(run: Run): Step {
  const possible = STEPS.filter(({ when }) => when?.(run) ?? true);
  return run.pick(possible.flatMap((step) => Array<Step>(step.weight).fill(step)));
}

async function checked(run: Run, step: Promise<void>): Promise<void> {
  await step;
  await checkAfterStep(run);
}

/** Random steps alone would take long to come to a state in which anything can be deleted. */
async function open(run: Run): Promise<void> {
  const { mailboxes, assistants } = run.model;
  for (const mailbox of mailboxes) {
    await run.world.mailbox(mailbox).createFolder(...FOLDERS);
    for (let count = 0; count < MAIL_AT_FIRST; count++) await deliver(run, mailbox);
  }
  await checkAfterStep(run);
  await checked(run, importMailbox(run, mailboxes[0]));
  await checked(run, connectAssistant(run, assistants[0]));
  await checked(run, applyChange(run, assistants[0], { mayDelete: true }));
  await checked(run, sync.take(run));
}

/** Wherever the steps have left it, all deleted mail comes back once its mailbox is added and its folder ticked. */
async function end(run: Run): Promise<void> {
  await comeUp.take(run);
  for (const mailbox of run.model.mailboxes) {
    if (mailbox.mail.every(({ standing }) => standing.is === "kept")) continue;
    if (mailbox.accountId === undefined) await checked(run, addAccount(run, mailbox));
    if (mailbox.ticked !== null) await checked(run, tick(run, mailbox, null));
  }
  await checked(run, sync.take(run));
  for (const item of run.view.trash) await checked(run, restoreItem(run, item));
  expect(run.view.trash).toEqual([]);
  await checkServer(run, run.model.mailboxes);
}
