/** Grows the SpamAssassin corpus to any size, from a seed: distinct bodies, new words, threads and fifteen years. */
import { readCorpus, SEEN, type Delivery, type Mailbox } from "../support/index.ts";

export const END = Date.UTC(2026, 0, 1);
const SPAN = 15 * 365 * 86_400_000;
/** A word in running prose, which can change without harming markup or MIME. */
const PROSE_WORD = /(?<=[a-z,] )([a-z]{4,})(?= [a-z])/;
const CHANGED_WORDS = 0.15;
const JAPANESE_EVERY = 50;
const SYLLABLES = [..."bdfgklmnprstvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
const KANJI = [..."会議請求書東京本社予定確認資料発送注文連絡担当部長契約見積出張報告変更支払新商品案内時間場所"];
const PARTICLES = ["の", "を", "は", "に", "で", "です。", "について", "します。\r\n"];

export type Random = () => number;

export interface Grown extends Delivery {
  raw: Buffer;
  arrived: Date;
}

interface Template {
  head: string;
  /** Even entries are fixed text, and odd entries are words that may be replaced. */
  body: string[];
}

/** The Lehmer generator of Park and Miller. */
export function seeded(seed: number): Random {
  return () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
}

/** The made-up word of that rank. Low ranks are common. */
export function coined(rank: number): string {
  let word = "";
  for (let rest = rank + SYLLABLES.length ** 2; rest > 0; rest = Math.floor(rest / SYLLABLES.length)) {
    word += SYLLABLES[rest % SYLLABLES.length];
  }
  return word;
}

export function dateOf(index: number, count: number): Date {
  return new Date(END - SPAN + Math.floor((SPAN * index) / count / 1000) * 1000);
}

/** Oldest first. Each pass over the corpus has ids of its own, so the corpus's real threads recur as new ones. */
export function* grow(count: number, seed = 1): Generator<Grown> {
  const random = seeded(seed);
  // Zipf's law, over a vocabulary that grows with the mailbox.
  const word = (index: number): string => coined(Math.floor((1000 + 20 * index) ** random()));
  const all = templates();
  for (let index = 0; index < count; index++) {
    const [template, pass] = [all[index % all.length], Math.floor(index / all.length)];
    const arrived = dateOf(index, count);
    const date = `Date: ${arrived.toUTCString().replace("GMT", "+0000")}\r\n`;
    const flags = random() < 0.9 ? [SEEN] : [];
    if (index % JAPANESE_EVERY === 0) {
      yield { raw: Buffer.from(date + japanese(index, random)), arrived, flags };
      continue;
    }
    const head = template.head
      .replace(/^(?:message-id|in-reply-to|references):.*(?:\r\n[ \t].*)*/gim, (ids) =>
        ids.replaceAll("<", `<${pass}.`),
      )
      .replace(/^from:.*?(?=@)/im, (start) => start + (pass % 8 || ""))
      .replace(/^subject:.*/im, (subject) => `${subject} ${coined(pass)}`);
    const changes = (at: number): boolean => at % 2 === 1 && (at < 8 || random() < CHANGED_WORDS);
    const body = template.body.map((piece, at) => (changes(at) ? word(index) : piece)).join("");
    yield { raw: Buffer.from(date + head + body, "latin1"), arrived, flags };
  }
}

/** Stores the messages, each in the folder that `folderOf` names, and returns their size in bytes. */
export async function store(
  mailbox: Mailbox,
  messages: Iterable<Grown>,
  folderOf: (index: number) => string,
): Promise<number> {
  const pending = new Map<string, Grown[]>();
  let [index, bytes, held] = [0, 0, 0];
  const flush = async (): Promise<void> => {
    for (const [folder, batch] of pending) await mailbox.putAll(folder, batch);
    pending.clear();
    held = 0;
  };
  for (const message of messages) {
    const folder = folderOf(index++);
    const batch = pending.get(folder) ?? [];
    batch.push(message);
    pending.set(folder, batch);
    bytes += message.raw.length;
    held += message.raw.length;
    if (held > 100e6) await flush();
  }
  await flush();
  return bytes;
}

/** The corpus's messages that have enough prose to vary. */
function templates(): Template[] {
  return readCorpus().flatMap(({ raw }) => {
    const text = raw
      .toString("latin1")
      .replace(/^From .*\n/, "")
      .replace(/\r?\n/g, "\r\n");
    const split = text.indexOf("\r\n\r\n") + 2;
    const body = text.slice(split).split(PROSE_WORD);
    return body.length > 16 ? [{ head: text.slice(0, split).replace(/^date:.*\r\n/gim, ""), body }] : [];
  });
}

function japanese(index: number, random: Random): string {
  const pick = (items: string[]): string => items[Math.floor(random() * items.length)];
  const noun = (): string => {
    const at = 2 * Math.floor(random() * (KANJI.length / 2 - 1));
    return KANJI[at] + KANJI[at + 1] + (random() < 0.5 ? pick(KANJI) : "");
  };
  const text = (words: number): string => Array.from({ length: words }, () => noun() + pick(PARTICLES)).join("");
  return (
    `From: ${coined(index % 300)}@example.jp\r\nTo: alice@example.com\r\nSubject: ${noun()}の${noun()}\r\n` +
    `Message-ID: <${index}@example.jp>\r\nContent-Type: text/plain; charset=utf-8\r\n\r\n${text(120)}\r\n`
  );
}
