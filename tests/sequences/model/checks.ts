/** The promises, compared with what the programs do. */
import { expect } from "vitest";
import { textOf, type Page } from "../../support/index.ts";
import { TRASH } from "../scene.ts";
import type { Mail } from "./mailbox.ts";
import type { AssistantModel } from "./model.ts";
import type { Run } from "./run.ts";
import { known } from "./world.ts";

/** The assistants ask first, while any sync that the step has started is still under way. */
export async function checkAfterStep(run: Run): Promise<void> {
  await checkSearches(run);
  run.view = await run.world.view();
  if (run.mayBeSyncing && run.view.accounts.some(({ state }) => state !== "idle")) {
    await run.world.waitForRest();
    await checkSearches(run);
    run.view = await run.world.view();
  }
  run.mayBeSyncing = false;
  await checkRememberedId(run);
  await checkRevokedToken(run);
  checkTrash(run);
  checkWindow(run);
}

/** The server holds each message once, where the model has it, and no other folder. */
export async function checkServer({ model, world }: Run, mailboxes = model.added): Promise<void> {
  for (const mailbox of mailboxes) {
    const stored = await world.mailbox(mailbox).listAll();
    expect(stored.map(({ folder, subject }) => `${subject} in ${folder}`).sort(), "the server's mail").toEqual(
      mailbox.mail.map(({ folder, subject }) => `${subject} in ${folder.name}`).sort(),
    );
    const folders = mailbox.folders.map(({ name }) => name).sort();
    expect(await world.mailbox(mailbox).folders(), "the server's folders").toEqual(folders);
  }
}

export function subjects(mail: Mail[]): string[] {
  return mail.map(({ subject }) => subject).sort();
}

async function checkSearches(run: Run): Promise<void> {
  await Promise.all(run.model.connected.map((assistant) => checkSearch(run, assistant)));
}

async function checkSearch({ model, world, remembered, found }: Run, assistant: AssistantModel): Promise<void> {
  const result = await world.assistant(assistant).raw("search_emails", { limit: 100 });
  const page: Pick<Page, "results" | "total_count"> = result.isError
    ? { results: [], total_count: 0 }
    : JSON.parse(textOf(result));
  const seen = page.results.map(({ subject }) => model.mailCalled(subject));

  const leaked = seen.filter((mail) => !model.maySee(assistant, mail));
  expect(subjects(leaked), `hidden mail that ${assistant.name} sees`).toEqual([]);
  const missing = model.mail.filter((mail) => model.mustSee(assistant, mail) && !seen.includes(mail));
  const why = result.isError ? ` (${textOf(result)})` : "";
  expect(subjects(missing), `mail that ${assistant.name} should see and does not${why}`).toEqual([]);
  expect(page.total_count, `the count that ${assistant.name} is told`).toBe(new Set(seen).size);

  for (const { id, subject } of page.results) {
    expect(subject, `the message that ${id} means`).toBe(remembered.get(id)?.subject ?? subject);
    remembered.set(id, model.mailCalled(subject));
  }
  found.set(assistant, page.results.map(({ id }) => id).sort());
}

/** One id after each step, since every call takes time. */
async function checkRememberedId(run: Run): Promise<void> {
  const { model, world, chance } = run;
  const assistant = chance.pick(model.connected);
  if (!assistant) return;
  const hidden = [...run.remembered].filter(([, mail]) => !model.maySee(assistant, mail));
  const email_id = chance.pick(hidden.map(([id]) => id).sort());
  const tool = run.pick(["get_email_content", "get_thread"]);
  if (email_id === undefined) return;
  const result = await world.assistant(assistant).raw(tool, { email_id });
  expect(result, `${tool} of ${email_id}, for ${assistant.name}`).toMatchObject({ isError: true });
}

async function checkRevokedToken({ world, chance }: Run): Promise<void> {
  const former = chance.pick(world.revoked);
  if (former) await expect(former.raw("search_emails"), "a revoked token").rejects.toMatchObject({ code: 401 });
}

function checkTrash({ model, view }: Run): void {
  const listed = view.trash.map(({ subject }) => model.mailCalled(subject));
  const deleted = model.added.flatMap((mailbox) => mailbox.mail.filter((mail) => mailbox.mustListInTrash(mail)));
  expect(subjects(deleted.filter((mail) => !listed.includes(mail))), "deleted mail that Trash lacks").toEqual([]);
  const strays = listed.filter(({ standing, mailbox }) => standing.is === "kept" || mailbox.accountId === undefined);
  expect(subjects(strays), "mail that Trash should not list").toEqual([]);
}

function checkWindow({ model, view }: Run): void {
  expect([view.paused, view.accounts.length], "pause, and the accounts").toEqual([model.isPaused, model.added.length]);
  for (const { accountId, ticked, hasTrashSetting } of model.added) {
    const { folders, trash_folder } = known(view.accounts.find(({ id }) => id === accountId));
    expect([folders, trash_folder], `the folders of ${accountId}`).toEqual([ticked, hasTrashSetting ? TRASH : null]);
  }
  for (const { name, isConnected, mayUseForum, mayDelete, days } of model.assistants) {
    const card = view.assistants.find(({ assistant }) => assistant === name);
    const access = isConnected ? { forum: mayUseForum, grant: { may_delete: mayDelete, days } } : { forum: false };
    expect(card, `the card of ${name}`).toMatchObject({ connected: isConnected, ...access });
  }
}
