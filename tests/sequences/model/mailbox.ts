/**
 * What a mailbox holds, and which of it is deleted. No program is asked anything here.
 *
 * Postern also syncs unasked, at moments that the model does not know. So after a change on the server, the model
 * allows all that Postern can honestly believe, and the next sync that a step asks for leaves one answer again.
 */
import { TRASH } from "../scene.ts";

/** Renaming or recreating a folder replaces this object, so an object that is still there has stood unchanged. */
export interface Folder {
  readonly name: string;
}

type Standing =
  | { is: "kept" }
  /** Postern has moved it to the trash, or seen it there. `origin` is unknown if the owner put it there. */
  | { is: "deleted"; lastSeenIn: Folder; origin?: string; hasNewUid?: boolean }
  /** The owner took it out of a trash folder that then changed, so Postern could not tell, and goes on hiding it. */
  | { is: "stray" }
  /** The owner has moved it into or out of the trash, and Postern may or may not have seen that. */
  | { is: "either"; takenOutOf?: Folder };

export interface Mail {
  readonly subject: string;
  readonly mailbox: MailboxModel;
  /** It is from the bank, or from the owner to the bank. */
  readonly concernsBank: boolean;
  readonly ageInDays: number;
  folder: Folder;
  isFlagged: boolean;
  /** Flagged \Deleted. */
  isStruck: boolean;
  standing: Standing;
  /** The name of each folder in which Postern may believe it to be. */
  believedIn: Set<string>;
}

export class MailboxModel {
  readonly username: string;
  folders: Folder[];
  readonly mail: Mail[] = [];
  /** The id of its account, while it has one. */
  accountId?: string;
  /** The owner's choice of folders, where null is all. It outlives the account, as does the next. */
  ticked: string[] | null = null;
  hasTrashSetting = false;
  /** Whether its present account has ever reached the server. */
  hasSynced = false;
  /** Whether Postern must know all that the server holds now. */
  isCurrent = false;

  constructor(username: string, folders: string[]) {
    this.username = username;
    this.folders = folders.map((name) => ({ name }));
  }

  folder(name: string): Folder | undefined {
    return this.folders.find((folder) => folder.name === name);
  }

  isTicked(name: string): boolean {
    return this.ticked === null || this.ticked.includes(name);
  }

  /** Whether the Trash screen has to list this message. */
  mustListInTrash({ standing, folder }: Mail): boolean {
    if (!this.hasSynced || standing.is === "kept" || standing.is === "either") return false;
    if (standing.is === "deleted" && !standing.hasNewUid) return true;
    // With a new UID it can be recognised only by reading it, and an unticked folder is not read.
    return this.isCurrent && this.#isRead(folder);
  }

  // What other mail programs do.

  receive(facts: Pick<Mail, "subject" | "concernsBank" | "ageInDays" | "isFlagged">, folder: Folder): void {
    const believedIn = new Set<string>();
    const mail: Mail = { ...facts, mailbox: this, folder, isStruck: false, standing: { is: "kept" }, believedIn };
    this.mail.push(mail);
    this.#place(mail, folder);
  }

  move(mail: Mail, target: Folder): void {
    if (mail.standing.is === "deleted") mail.standing = { is: "either", takenOutOf: mail.standing.lastSeenIn };
    else if (mail.standing.is === "stray") mail.standing = { is: "either" };
    this.#place(mail, target);
  }

  toggleStruck(mail: Mail): void {
    mail.isStruck = !mail.isStruck;
    this.#place(mail, mail.folder);
  }

  createFolder(name: string): void {
    if (!this.folder(name)) this.folders.push({ name });
  }

  renameFolder(old: Folder, name: string): void {
    const renamed = { name };
    this.folders = this.folders.map((folder) => (folder === old ? renamed : folder));
    for (const mail of this.mail.filter(({ folder }) => folder === old)) this.#place(mail, renamed);
    this.isCurrent = false;
  }

  /** The same name and mail, under a new UIDVALIDITY. */
  recreateFolder(old: Folder): void {
    for (const { folder, standing } of this.mail) {
      if (folder === old && standing.is === "deleted") standing.hasNewUid = true;
    }
    this.renameFolder(old, old.name);
  }

  // What Postern does.

  delete(mail: Mail, trash: Folder): void {
    const origin = mail.folder.name;
    // A struck copy is nowhere, not even in the trash.
    mail.standing = mail.isStruck ? { is: "either" } : { is: "deleted", lastSeenIn: trash, origin };
    mail.folder = trash;
    mail.believedIn.clear();
  }

  restore(mail: Mail, folder: Folder): void {
    if (folder !== mail.folder) {
      // Postern can have seen the owner's move arrive in the trash, and not yet that it left its folder.
      mail.believedIn.delete(mail.folder.name);
      mail.believedIn.add(folder.name);
    }
    mail.folder = folder;
    mail.standing = { is: "kept" };
  }

  /** `listed` is what the Trash screen shows afterwards. It decides only where the promises allow either. */
  sync(listed: Mail[]): void {
    this.hasSynced = this.isCurrent = true;
    for (const mail of this.mail) {
      mail.believedIn = new Set(mail.isStruck ? [] : [mail.folder.name]);
      if (!mail.isStruck) mail.standing = this.#standingAfterSync(mail, listed.includes(mail));
    }
  }

  #standingAfterSync({ standing, folder }: Mail, isListed: boolean): Standing {
    if (standing.is === "deleted") {
      if (standing.hasNewUid && !this.#isRead(folder)) return standing;
      return { is: "deleted", lastSeenIn: folder, origin: standing.origin };
    }
    if (folder.name === TRASH) return { is: "deleted", lastSeenIn: folder };
    if (standing.is !== "either") return standing;

    const { takenOutOf } = standing;
    if (takenOutOf && takenOutOf !== folder && this.folders.includes(takenOutOf)) return { is: "kept" };
    if (isListed) return { is: "stray" };
    return this.#isRead(folder) ? { is: "kept" } : standing;
  }

  #isRead({ name }: Folder): boolean {
    return name === TRASH || this.isTicked(name);
  }

  #place(mail: Mail, folder: Folder): void {
    mail.folder = folder;
    if (!mail.isStruck) mail.believedIn.add(folder.name);
    if (folder.name === TRASH && mail.standing.is !== "deleted") mail.standing = { is: "either" };
    this.isCurrent = false;
  }
}
