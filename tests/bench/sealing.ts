/** What encryption costs, against the same work on plain databases. */
import { programPath, type Assistant } from "../support/index.ts";
import { byTurns, cost, diskBytes, figure, heading, median, report, reportLimit } from "./measure.ts";
import { ask, SEARCHES } from "./questions.ts";
import { firstSync, NO_KEY, WITH_KEY, type Filled, type Synced } from "./subject.ts";

const MOST_PERCENT = 20;

function reportCost(measure: string, sealed: number, plain: number, unit: string): void {
  const beside = `${figure(sealed)} ${unit} against ${figure(plain)} ${unit}`;
  reportLimit(measure, 100 * (sealed / plain - 1), "%", MOST_PERCENT, beside);
}

export async function sealing(filled: Filled): Promise<void> {
  heading("With a key, against none");
  const [sealed, plain]: Synced[][] = [[], []];
  for (let turn = 0; turn < 3; turn++) {
    sealed.push(await firstSync(filled));
    plain.push(await firstSync(filled, undefined, NO_KEY));
  }
  const seconds = (runs: Synced[]): number => median(runs.map((run) => run.seconds));
  reportCost("First sync", seconds(sealed), seconds(plain), "s");

  const assistants: Assistant[] = [];
  for (const { home } of [sealed[0], plain[0]]) {
    await home.serveHttp();
    await home.sync();
    assistants.push(await home.connectShim());
  }
  for (const [kind, queries] of Object.entries(SEARCHES)) {
    const calls = queries.map((query) => ({ query }));
    const [own, other] = await byTurns(...assistants.map((each) => () => ask(each, "search_emails", calls, 20)));
    reportCost(`Search: ${kind}`, own, other, "ms");
  }
  reportCost("Disk", diskBytes(sealed[0].home.dir) / 1e6, diskBytes(plain[0].home.dir) / 1e6, "MB");

  const { home } = plain[1];
  home.writeConfig({ accounts: [filled.mailbox.account()], ...WITH_KEY });
  report("Encrypting a plain home", `${figure((await cost(home.env, programPath("postern"), "status")).seconds)} s`);
}
