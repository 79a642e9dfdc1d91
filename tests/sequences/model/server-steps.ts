/** What happens on the server, without Postern. */
import { DELETED, FLAGGED, message } from "../../support/index.ts";
import { TRASH } from "../scene.ts";
import type { Folder, Mail, MailboxModel } from "./mailbox.ts";
import type { Run, Step } from "./run.ts";
import { known } from "./world.ts";

/** They are few, so that one folder often gets a name that another has had. */
const FOLDER_NAMES = ["Work", "Private", "Old", "Bills", TRASH];
export const BANK = "mybank.example";

export const newMail: Step = {
  weight: 3,
  when: ({ model }) => model.mail.length < 30,
  take: (run) => deliver(run, pickMailbox(run)),
};

export const move: Step = {
  weight: 5,
  async take(run) {
    const mailbox = pickMailbox(run);
    const deleted = mailbox.mail.filter(({ standing }) => standing.is === "deleted");
    const mail = run.pick(deleted.length > 0 && run.oneIn(3) ? deleted : mailbox.mail);
    const target = run.pick(mailbox.folders.filter((folder) => folder !== mail.folder));
    run.note(`server: move ${mail.subject} from ${mail.folder.name} to ${target.name}`);
    await run.world.mailbox(mailbox).move(mail.folder.name, await uidOf(run, mail), target.name);
    mailbox.move(mail, target);
  },
};

export const flag: Step = {
  weight: 2,
  async take(run) {
    const mail = run.pick(pickMailbox(run).mail);
    if (mail.standing.is === "kept" && (mail.isStruck || run.oneIn(2))) {
      mail.mailbox.toggleStruck(mail);
      await setFlag(run, mail, DELETED, mail.isStruck);
    } else {
      mail.isFlagged = !mail.isFlagged;
      await setFlag(run, mail, FLAGGED, mail.isFlagged);
    }
  },
};

export const renameFolder: Step = {
  weight: 5,
  async take(run) {
    const mailbox = pickMailbox(run);
    const folder = pickFolder(run, mailbox);
    const name = run.chance.pick(FOLDER_NAMES.filter((name) => !mailbox.folder(name))) ?? `${folder.name}-old`;
    if (mailbox.folder(name)) return;
    run.note(`server: rename ${folder.name} of ${mailbox.username} to ${name}`);
    await run.world.mailbox(mailbox).renameFolder(folder.name, name);
    mailbox.renameFolder(folder, name);
  },
};

export const recreateFolder: Step = {
  weight: 2,
  async take(run) {
    const mailbox = pickMailbox(run);
    const folder = pickFolder(run, mailbox);
    run.note(`server: recreate ${folder.name} of ${mailbox.username}`);
    await run.world.mailbox(mailbox).renumber(folder.name);
    mailbox.recreateFolder(folder);
  },
};

export const goDown: Step = {
  weight: 2,
  when: ({ model }) => model.isServerUp,
  async take(run) {
    run.note("server: down");
    run.world.plain.goDown();
    run.world.tls.goDown();
    run.model.isServerUp = false;
  },
};

export const comeUp: Step = {
  weight: 12,
  when: ({ model }) => !model.isServerUp,
  async take(run) {
    run.note("server: up");
    run.world.plain.down = run.world.tls.down = false;
    run.model.isServerUp = true;
  },
};

export const SERVER_STEPS = { newMail, move, flag, renameFolder, recreateFolder, goDown, comeUp };

export async function deliver(run: Run, mailbox: MailboxModel): Promise<void> {
  const subject = `Mail ${run.model.mail.length + 1}`;
  const [owner, bank, friend] = [mailbox.username, `desk@${BANK}`, "sam@example.org"];
  const [from, to] = run.pick([
    [friend, owner],
    [friend, owner],
    [owner, friend],
    [bank, owner],
    [owner, bank],
  ]);
  const [ageInDays, isFlagged] = [run.oneIn(5) ? 90 : 0, run.oneIn(5)];
  const date = new Date(Date.now() - ageInDays * 86_400_000);
  const folder = run.pick(mailbox.folders);
  const facts = { subject, concernsBank: from === bank || to === bank, ageInDays, isFlagged };
  run.note(`server: new in ${folder.name} of ${owner}: ${JSON.stringify(facts)}`);
  const details = { arrived: date, flags: isFlagged ? [FLAGGED] : [] };
  await run.world.mailbox(mailbox).put(folder.name, message({ subject, from, to, date }), details);
  mailbox.receive(facts, folder);
}

/** Mostly one that has an account. */
function pickMailbox(run: Run): MailboxModel {
  const { added, mailboxes } = run.model;
  return run.pick(added.length > 0 && !run.oneIn(4) ? added : mailboxes);
}

/** Often one that holds deleted mail, and never INBOX. */
function pickFolder(run: Run, mailbox: MailboxModel): Folder {
  const holders = mailbox.mail.filter(({ standing }) => standing.is === "deleted").map(({ folder }) => folder);
  return run.pick([...mailbox.folders, ...holders].filter(({ name }) => name !== "INBOX"));
}

async function setFlag(run: Run, mail: Mail, flag: string, isSet: boolean): Promise<void> {
  run.note(`server: ${isSet ? "set" : "clear"} ${flag} on ${mail.subject}`);
  const [real, uid] = [run.world.mailbox(mail.mailbox), await uidOf(run, mail)];
  await (isSet ? real.flag(mail.folder.name, uid, flag) : real.unflag(mail.folder.name, uid, flag));
}

async function uidOf({ world }: Run, mail: Mail): Promise<number> {
  const stored = await world.mailbox(mail.mailbox).list(mail.folder.name);
  return known(stored.find(({ subject }) => subject === mail.subject)).uid;
}
