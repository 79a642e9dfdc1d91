/** Deleting, approving, rejecting and restoring. The server, and not Postern's answer, says what has moved. */
import { expect } from "vitest";
import { textOf, type TrashItem } from "../../support/index.ts";
import { TRASH, type Approved, type DeleteAnswer, type Restored } from "../scene.ts";
import { checkServer, subjects } from "./checks.ts";
import type { Mail } from "./mailbox.ts";
import type { AssistantModel } from "./model.ts";
import type { Run, Step } from "./run.ts";
import { known } from "./world.ts";

const hasRequest = ({ view }: Run) => view.requests.length > 0;

/** Mostly what the assistant has just found, and now and then any id that was ever shown. */
export const deleteMail: Step = {
  weight: 12,
  when: ({ model, remembered }) => model.connected.length > 0 && remembered.size > 0,
  async take(run) {
    const allowed = run.model.connected.filter(({ mayDelete }) => mayDelete);
    const assistant = run.pick(allowed.length > 0 && !run.oneIn(6) ? allowed : run.model.connected);
    const found = run.found.get(assistant) ?? [];
    const pickId = () => run.pick(found.length > 0 && !run.oneIn(5) ? found : [...run.remembered.keys()].sort());
    const email_ids = [...new Set(run.oneIn(3) ? [pickId(), pickId()] : [pickId()])];
    const asked = email_ids.map((id) => known(run.remembered.get(id)));
    const due = email_ids.filter((id) => isDue(run, assistant, id));
    run.note(`${assistant.name} deletes ${email_ids.map((id, index) => `${id} (${asked[index].subject})`).join(", ")}`);

    const result = await run.world.assistant(assistant).raw("delete_mail", { email_ids });
    run.mayBeSyncing = asked.some((mail) => run.model.mayDelete(assistant, mail));
    run.note(`    ${textOf(result).slice(0, 160)}`);
    const answer: DeleteAnswer | undefined = result.isError ? undefined : JSON.parse(textOf(result));
    const failed = answer?.failed.map(({ id }) => id) ?? email_ids;
    const refused = due.filter((id) => failed.includes(id));
    expect(refused, "ids that should have moved, or be waiting").toEqual([]);

    const moved = await noteDeletes(run, assistant, asked);
    expect(subjects(moved.filter(({ isFlagged }) => isFlagged)), "flagged mail that moved unasked").toEqual([]);
    expect(answer?.moved.map(({ subject }) => subject).sort() ?? [], "what it says has moved").toEqual(subjects(moved));
  },
};

export const approve: Step = {
  weight: 7,
  when: hasRequest,
  async take(run) {
    const { id, client, action, moved: movedBefore } = run.pick(run.view.requests);
    const assistant = known(run.model.assistants.find(({ name }) => name === client));
    const asked = action.messages.map(({ subject }) => run.model.mailCalled(subject));
    const isAllDue = action.messages.every((line) => isDue(run, assistant, line.id));
    run.note(`the request of ${client} is for ${subjects(asked).join(", ")}`);

    const approved = await run.act<Approved>(isAllDue ? { succeeds: true } : {}, "approve", id);
    const moved = await noteDeletes(run, assistant, asked);
    if (isAllDue) expect(subjects(moved), "what the approval moved").toEqual(subjects(asked));
    if (approved) expect(approved.answer.done, "how many it says have moved").toBe(movedBefore.length + moved.length);
    else expect(subjects(moved), "what a failed approval moved").toEqual([]);
  },
};

export const reject: Step = {
  weight: 3,
  when: hasRequest,
  async take(run) {
    const { id } = run.pick(run.view.requests);
    await run.act({ succeeds: true }, "reject", id);
    expect(await run.world.app.call("requests")).not.toContainEqual(expect.objectContaining({ id }));
    await checkServer(run);
  },
};

export const restore: Step = {
  weight: 6,
  when: ({ view }) => view.trash.length > 0,
  take: (run) => restoreItem(run, run.pick(run.view.trash)),
};

export const TRASH_STEPS = { deleteMail, approve, reject, restore };

export async function restoreItem(run: Run, { id, subject }: TrashItem): Promise<void> {
  const mail = run.model.mailCalled(subject);
  const { mailbox, standing } = mail;
  // Once the message has changed its place since the last sync, the id on the screen may no longer find it.
  const isFindable = mailbox.isCurrent || (standing.is === "deleted" && standing.lastSeenIn === mail.folder);
  const circumstances = run.model.isServerUp && isFindable ? { succeeds: true } : {};
  run.note(`${id} is ${subject}`);

  const restored = await run.act<Restored>(circumstances, "restore", id);
  if (restored) {
    const { folder, to_origin } = restored.answer;
    if (standing.is === "deleted" && standing.origin !== undefined) {
      const expected = mailbox.folder(standing.origin) ? [standing.origin, true] : ["INBOX", false];
      expect([folder, to_origin], "where it went, and whether it came from there").toEqual(expected);
    }
    // Mail that the owner has taken out of the trash already may just be shown again where it is.
    const mayStay = standing.is !== "deleted" && mail.folder.name !== TRASH;
    const hasStayed = mayStay && (await run.world.mailbox(mailbox).subjects(mail.folder.name)).includes(subject);
    mailbox.restore(mail, hasStayed ? mail.folder : known(mailbox.folder(folder)));
  }
  await checkServer(run, [mailbox]);
}

/** Whether a delete by this id has to work. */
function isDue({ model, found, remembered }: Run, assistant: AssistantModel, id: string): boolean {
  return known(found.get(assistant)).includes(id) && model.mustDelete(assistant, known(remembered.get(id)));
}

/** Gives those of `asked` that have moved to the trash. Nothing else may have moved, and nothing forbidden. */
async function noteDeletes(run: Run, assistant: AssistantModel, asked: Mail[]): Promise<Mail[]> {
  const moved: Mail[] = [];
  for (const mail of new Set(asked)) {
    const { mailbox } = mail;
    const trash = mailbox.folder(TRASH);
    if (!trash || mail.folder === trash) continue;
    if (!(await run.world.mailbox(mailbox).subjects(TRASH)).includes(mail.subject)) continue;
    expect(run.model.mayDelete(assistant, mail), `whether ${assistant.name} may delete ${mail.subject}`).toBe(true);
    mailbox.delete(mail, trash);
    moved.push(mail);
  }
  await checkServer(run);
  return moved;
}
