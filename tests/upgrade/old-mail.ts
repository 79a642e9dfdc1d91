/** The mail and the settings of the home in `home-0.1.0`. The same bytes get the same UIDs on every server. */
import {
  FLAGGED,
  message,
  SEEN,
  type Config,
  type Delivery,
  type Dovecot,
  type Mailbox,
  type MessageParts,
} from "../support/index.ts";

export const TRASH = "Postern Trash";
export const CODE = "482913";
export const LINK_CODE = "x7Kp2Qz9bLm4Tn8Vw3Rd6Yh1Fs5Gj0";
export const LINK = `https://click.garden.example/spring/${LINK_CODE}/tulips`;
/** The UIDs in work's INBOX that an assistant has deleted, in that order, and the one that waits for approval. */
export const TRASHED = [5, 6];
export const WAITING = 7;

const ME = "Alice <alice@example.com>";

type Mail = MessageParts & { flags?: string[] };

const WORK: Record<string, Mail[]> = {
  INBOX: [
    { subject: "Budget", messageId: "<budget@example.org>", text: "The budget for the harbour.", flags: [FLAGGED] },
    { subject: "Statement", from: "Bank <info@bank.example>", text: "Your balance at the harbour branch." },
    { subject: "Your sign-in code", from: "login@shop.example", text: `Your verification code is ${CODE}.` },
    { subject: "Spring", from: "news@garden.example", html: `<p>Bulbs are in. <a href="${LINK}">Look</a></p>` },
    { subject: "Offer one", text: "A harbour cruise." },
    { subject: "Offer two", text: "Another harbour cruise." },
    { subject: "Offer three", text: "The last harbour cruise." },
    { subject: "Party", to: "undisclosed-recipients:;", headers: { Bcc: "guests@club.example" } },
    { subject: "請求書", text: "三月分の請求書です。", flags: [SEEN] },
  ],
  Projects: [
    { subject: "Plan", text: "The harbour plan.", attachments: [{ filename: "plan.txt", content: "Build a pier." }] },
    { subject: "Filed note", from: ME, to: "sam@example.org", headers: { Bcc: "carol@example.org" } },
  ],
  Sent: [
    { subject: "Re: Budget", from: ME, to: "sam@example.org", inReplyTo: "<budget@example.org>", flags: [SEEN] },
    { subject: "Loan", from: ME, to: "sam@example.org", headers: { Bcc: "adviser@bank.example" }, flags: [SEEN] },
  ],
  [TRASH]: [],
};
const PRIVATE: Record<string, Mail[]> = { INBOX: [{ subject: "Holiday", text: "Meet at the harbour." }] };

export interface OldMailboxes {
  work: Mailbox;
  private: Mailbox;
}

/** The mailboxes as they were before any delete. */
export async function addOldMailboxes(server: Dovecot): Promise<OldMailboxes> {
  return { work: await fill(server, "alice", WORK), private: await fill(server, "alice-at-home", PRIVATE) };
}

export function oldConfig(mailboxes: OldMailboxes, hub: string): Config {
  return {
    accounts: [
      mailboxes.work.account({ id: "work", trash_folder: TRASH, idle_folders: [] }),
      mailboxes.private.account({ id: "private", idle_folders: [] }),
    ],
    delete_limit_per_hour: TRASHED.length,
    forum: { hub },
  };
}

async function fill(server: Dovecot, user: string, folders: Record<string, Mail[]>): Promise<Mailbox> {
  const mailbox = await server.addUser(user);
  let day = 0;
  const delivery = ({ flags, ...parts }: Mail): Delivery => {
    const date = new Date(Date.UTC(2025, 0, ++day, user.length));
    return { raw: message({ date, messageId: `<${day}.${user}@example.org>`, ...parts }), flags, arrived: date };
  };
  for (const [index, [folder, mails]] of Object.entries(folders).entries()) {
    if (folder !== "INBOX") await mailbox.createFolder(folder);
    if (mails.length > 0) await mailbox.putAll(folder, mails.map(delivery));
    server.setUidValidity(user, folder, 1000 + index);
  }
  return mailbox;
}
