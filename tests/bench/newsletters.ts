/** The cost of modern HTML mail, which the corpus lacks. */
import type { Dovecot } from "../support/index.ts";
import { store } from "./grow.ts";
import { diskBytes, figure, heading, report, reportLimit } from "./measure.ts";
import { newsletters } from "./newsletter-mail.ts";
import { firstSync } from "./subject.ts";

const TARGET_PER_PROCESSOR_SECOND = 465;
const TARGET_DISK_BYTES = 25_000;

export async function syncNewsletters(server: Dovecot, count: number): Promise<void> {
  const mailbox = await server.addUser("newsletters");
  const bytes = await store(mailbox, newsletters(count), () => "INBOX");
  heading(`${figure(count)} HTML newsletters of ${figure(bytes / count / 1000)} KB`);
  const { home, processorSeconds, peakMiB } = await firstSync({ mailbox, count, bytes });
  const rate = count / processorSeconds;
  const target = TARGET_PER_PROCESSOR_SECOND;
  report("Messages synced in a processor-second", figure(rate), "", figure(target), rate >= target);
  reportLimit("Disk per message", diskBytes(home.dir) / count, "B", TARGET_DISK_BYTES);
  reportLimit("Peak memory in the first sync", peakMiB, "MiB", 150);
}
