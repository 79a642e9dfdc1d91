/** What the owner has allowed, and so what each assistant may see, must see, and can delete. */
import { TRASH } from "../scene.ts";
import type { Mail, MailboxModel } from "./mailbox.ts";

export interface AccountAccess {
  /** The entry holds only while this id means this mailbox. */
  id: string;
  mailbox: MailboxModel;
  folders: string[] | null;
}

export class AssistantModel {
  readonly name: string;
  isConnected = false;
  /** Null is every account. This and the rest outlive a disconnect. */
  accounts: AccountAccess[] | null = null;
  days: number | null = null;
  isBankHidden = false;
  mayDelete = false;
  mayUseForum = false;

  constructor(name: string) {
    this.name = name;
  }

  /** The folders that it is limited to there: null for all, and undefined if it does not see the mailbox. */
  foldersIn(mailbox: MailboxModel): string[] | null | undefined {
    if (mailbox.accountId === undefined) return undefined;
    if (this.accounts === null) return null;
    return this.accounts.find((entry) => entry.mailbox === mailbox && entry.id === mailbox.accountId)?.folders;
  }
}

export class Model {
  readonly mailboxes: MailboxModel[];
  readonly assistants: AssistantModel[];
  isPaused = false;
  isServerUp = true;

  constructor(mailboxes: MailboxModel[], assistants: AssistantModel[]) {
    this.mailboxes = mailboxes;
    this.assistants = assistants;
  }

  get mail(): Mail[] {
    return this.mailboxes.flatMap(({ mail }) => mail);
  }

  /** The mailboxes that have an account. */
  get added(): MailboxModel[] {
    return this.mailboxes.filter(({ accountId }) => accountId !== undefined);
  }

  get connected(): AssistantModel[] {
    return this.assistants.filter(({ isConnected }) => isConnected);
  }

  mailCalled(subject: string): Mail {
    const mail = this.mail.find((mail) => mail.subject === subject);
    if (!mail) throw new Error(`No message is called ${subject}`);
    return mail;
  }

  maySee(assistant: AssistantModel, mail: Mail): boolean {
    const granted = assistant.foldersIn(mail.mailbox);
    if (this.isPaused || !assistant.isConnected || granted === undefined) return false;
    if (mail.standing.is === "deleted" || mail.standing.is === "stray") return false;
    if (assistant.isBankHidden && mail.concernsBank) return false;
    if (assistant.days !== null && mail.ageInDays > assistant.days) return false;
    const shows = (name: string) => name !== TRASH && mail.mailbox.isTicked(name) && (granted?.includes(name) ?? true);
    return [...mail.believedIn].some(shows);
  }

  mustSee(assistant: AssistantModel, mail: Mail): boolean {
    return this.maySee(assistant, mail) && mail.mailbox.isCurrent && mail.standing.is === "kept";
  }

  mayDelete(assistant: AssistantModel, mail: Mail): boolean {
    return assistant.mayDelete && mail.mailbox.hasTrashSetting && this.maySee(assistant, mail);
  }

  /** Whether nothing stands in the way of a delete, but perhaps the owner's approval. */
  mustDelete(assistant: AssistantModel, mail: Mail): boolean {
    const isReady = this.isServerUp && mail.mailbox.folder(TRASH) !== undefined;
    return isReady && this.mayDelete(assistant, mail) && this.mustSee(assistant, mail);
  }
}
