/** Ten times the mail. */
import type { Dovecot } from "../support/index.ts";
import { diskBytes, figure, heading, median, milliseconds, percentile, report, reportLimit } from "./measure.ts";
import { ALL_SEARCHES, ask, COUNTS, FILTERS } from "./questions.ts";
import { fill, firstSync, type Filled, type Synced } from "./subject.ts";

export async function tenfold(server: Dovecot, base: Filled, baseSync: Synced): Promise<void> {
  const filled = await fill(server, 10 * base.count);
  heading(`${figure(filled.count)} messages, ${figure(filled.bytes / 1e6)} MB`);
  const { home, seconds, peakMiB } = await firstSync(filled);
  const beside = `${figure(seconds)} s against ${figure(baseSync.seconds)} s`;
  reportLimit("First sync, against a tenth of the mail", seconds / baseSync.seconds, "×", 12, beside);
  reportLimit("Peak memory in the first sync", peakMiB, "MiB", 250);
  report("Disk per message", `${figure(diskBytes(home.dir) / filled.count)} B`);

  const starts: number[] = [];
  while (starts.length < 5) {
    let close = (): Promise<void> => Promise.resolve();
    const start = async (): Promise<void> => {
      const assistant = await home.connect();
      await assistant.call("search_emails", { query: "linux kernel" });
      close = () => assistant.close();
    };
    starts.push(await milliseconds(start));
    await close();
  }
  reportLimit("From start to the first answer", median(starts), "ms", 200);

  await home.serveHttp();
  await home.sync();
  const assistant = await home.connectShim();
  const p95 = async (...question: [string, Record<string, unknown>[]]): Promise<number> =>
    percentile(await ask(assistant, ...question, 10), 0.95);
  reportLimit("Search, 95th percentile", await p95("search_emails", ALL_SEARCHES), "ms", 100);
  report("Filters, 95th percentile", `${figure(await p95("search_emails", Object.values(FILTERS).flat()))} ms`);
  report("`count_emails`, 95th percentile", `${figure(await p95("count_emails", COUNTS))} ms`);
}
