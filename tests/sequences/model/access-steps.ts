/** What the owner does with assistants. */
import type { Grant } from "../../setup/app.ts";
import { noteTrashFolder } from "./account-steps.ts";
import { checkServer } from "./checks.ts";
import type { AccountAccess, AssistantModel } from "./model.ts";
import type { Run, Step } from "./run.ts";
import { BANK } from "./server-steps.ts";
import { known } from "./world.ts";

const hasAssistant = ({ model }: Run) => model.connected.length > 0;

export const connect: Step = {
  weight: 8,
  when: ({ model }) => model.connected.length < model.assistants.length,
  async take(run) {
    const assistant = run.pick(run.model.assistants.filter(({ isConnected }) => !isConnected));
    await connectAssistant(run, assistant, run.sometimes(run.world.fileOf(assistant.name)));
  },
};

export const disconnect: Step = {
  weight: 2,
  when: hasAssistant,
  async take(run) {
    const assistant = run.pick(run.model.connected);
    const broken = run.sometimes(run.world.fileOf(assistant.name));
    // The token ends even when the assistant's file cannot be edited, and the failure says so.
    await run.attempt({ succeeds: !broken, broken }, "disconnect", assistant.name);
    assistant.isConnected = false;
    run.world.revoked.push(run.world.assistant(assistant));
    run.world.assistants.delete(assistant.name);
  },
};

export const changeAccess: Step = {
  weight: 10,
  when: hasAssistant,
  async take(run) {
    const assistant = run.pick(run.model.connected);
    const choices = run.pick([1, 1, 2, 3]);
    const change: Change = {};
    for (let made = 0; made < choices; made++) Object.assign(change, await pickChange(run, assistant));
    await applyChange(run, assistant, change, run.sometimes(run.world.fileOf(assistant.name)));
  },
};

export const pause: Step = { weight: 1, when: ({ model }) => !model.isPaused, take: (run) => setPaused(run, true) };
export const resume: Step = { weight: 20, when: ({ model }) => model.isPaused, take: (run) => setPaused(run, false) };

export const ACCESS_STEPS = { connect, disconnect, changeAccess, pause, resume };

type Change = Partial<Pick<AssistantModel, "accounts" | "days" | "isBankHidden" | "mayDelete" | "mayUseForum">>;

export async function connectAssistant(run: Run, assistant: AssistantModel, broken?: string): Promise<void> {
  if (!(await run.act({ succeeds: !broken, broken }, "connect", assistant.name))) return;
  assistant.isConnected = true;
  run.world.assistants.set(assistant.name, await run.world.app.connectOverHttp(assistant.name));
}

export async function applyChange(run: Run, assistant: AssistantModel, change: Change, broken?: string): Promise<void> {
  const { model, view } = run;
  const before = { ...known(view.assistants.find((card) => card.assistant === assistant.name)?.grant) };
  if (run.oneIn(3)) {
    // The editor was opened before the limits that it leaves alone were set, and must not undo them.
    if (change.accounts === undefined) before.accounts = null;
    if (change.days === undefined) before.days = null;
    if (change.isBankHidden === undefined) before.hidden_senders = [];
  }
  const succeeds = !(broken && change.mayUseForum);
  if (await run.act({ succeeds, broken }, "change_grant", assistant.name, before, changed(before, change))) {
    Object.assign(assistant, change);
    if (change.mayDelete && model.isServerUp) {
      // Allowing deletes is also the click that creates a trash folder in each account that has none.
      const lacking = model.added.filter((each) => !each.hasTrashSetting && assistant.foldersIn(each) !== undefined);
      lacking.forEach(noteTrashFolder);
      run.mayBeSyncing = lacking.length > 0;
    }
  }
  if (change.mayDelete) await checkServer(run);
}

function changed(before: Grant, { accounts, days, isBankHidden, mayDelete, mayUseForum }: Change): Grant {
  const after = { ...before };
  if (accounts !== undefined)
    after.accounts = accounts?.map(({ id, folders }) => ({ account_id: id, folders })) ?? null;
  if (days !== undefined) after.days = days;
  if (isBankHidden !== undefined) after.hidden_senders = isBankHidden ? [`www.${BANK}`] : [];
  if (mayDelete !== undefined) after.may_delete = mayDelete;
  if (mayUseForum !== undefined) after.may_use_forum = mayUseForum;
  return after;
}

async function pickChange(run: Run, assistant: AssistantModel): Promise<Change> {
  if (!assistant.mayDelete && run.oneIn(2)) return { mayDelete: true };
  if (run.oneIn(2)) return { accounts: run.oneIn(3) ? null : await pickAccounts(run) };
  return run.pick<Change>([
    { days: assistant.days === null ? 30 : null },
    { isBankHidden: !assistant.isBankHidden },
    { mayDelete: !assistant.mayDelete },
    { mayUseForum: !assistant.mayUseForum },
  ]);
}

/** From among those that the editor offers. */
async function pickAccounts(run: Run): Promise<AccountAccess[]> {
  const offered = await run.world.app.call<{ account_id: string; folders: string[] }[]>("folders");
  if (offered.length === 0) return [];
  return run.pickSome(offered).map(({ account_id: id, folders }) => ({
    id,
    mailbox: known(run.model.added.find(({ accountId }) => accountId === id)),
    folders: folders.length === 0 || run.oneIn(2) ? null : run.pickSome(folders),
  }));
}

async function setPaused(run: Run, isPaused: boolean): Promise<void> {
  await run.act({ succeeds: true }, "set_paused", isPaused);
  run.model.isPaused = isPaused;
}
