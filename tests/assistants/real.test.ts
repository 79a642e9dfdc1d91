/** Claude Code, Codex and OpenCode themselves, on the entry that Postern wrote, with a scripted model behind them. */
import { execFileSync } from "node:child_process";
import { copyFileSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startSession } from "../desktop/support/session.ts";
import { startApp, startKeychain } from "../setup/app.ts";
import {
  createHome,
  message,
  onCleanup,
  programPath,
  sleep,
  startDovecot,
  until,
  type Page,
} from "../support/index.ts";
import { startModel, type Script, type Seen } from "./model.ts";
import { converse, REAL_ASSISTANTS } from "./programs.ts";

/** About 20,000 characters and 55,000 bytes, with no two lines alike. */
const JAPANESE = Array.from({ length: 800 }, (_, line) => `第${line}条：この契約の条項は、双方の合意で定める。`).join(
  "\n",
);

interface Read {
  body_text: string;
  next_body_offset?: number;
}

async function setUp() {
  const mary = await (await startDovecot()).addUser("mary");
  const content = execFileSync("convert", ["-size", "64x64", "gradient:red-blue", "png:-"]);
  const attachments = [{ filename: "plan.png", contentType: "image/png", content }];
  await mary.put("INBOX", message({ subject: "契約", text: JAPANESE, attachments }));
  const home = createHome({ accounts: [mary.account()] });
  const app = await startApp(home);
  await app.synced();
  return { home, app };
}

/** An assistant may put a line of its own before or after a result. */
function jsonOf<T>({ text }: Seen): T {
  return JSON.parse(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)) as T;
}

/** Finds the message, looks at its picture, and reads its text page by page. */
const readEverything: Script = (seen) => {
  if (seen.length === 0) return ["search_emails", {}];
  const email_id = jsonOf<Page>(seen[0]).results[0].id;
  if (seen.length === 1) return ["read_attachment", { email_id }];
  const body_offset = seen.length === 2 ? 0 : jsonOf<Read>(seen[seen.length - 1]).next_body_offset;
  return body_offset === undefined ? undefined : ["get_email_content", { email_id, body_offset }];
};

test.for(REAL_ASSISTANTS)("%s searches, sees a picture, and gets all of a long Japanese text", async (assistant) => {
  const { home, app } = await setUp();
  await app.call("connect", assistant);
  const model = await startModel(readEverything);
  const { code, stdout, stderr } = await converse(assistant, home, model);
  expect([code, model.seen.length > 3], stdout + stderr).toEqual([0, true]);

  const [found, picture, ...pages] = model.seen;
  expect(jsonOf<Page>(found).results).toMatchObject([{ subject: "契約" }]);
  expect(picture.pictures).toHaveLength(1);
  expect(Buffer.from(picture.pictures[0], "base64").toString("latin1", 1, 4)).toBe("PNG");
  expect(pages.map((page) => jsonOf<Read>(page).body_text).join("")).toBe(JAPANESE);
  expect(await app.call("overview")).toMatchObject({ starter_questions: [] });
});

/** The ids of the processes that run this program. */
function processesOf(program: string): number[] {
  const runsIt = (id: string) => {
    try {
      return readlinkSync(`/proc/${id}/exe`) === program;
    } catch {
      return false;
    }
  };
  return readdirSync("/proc").filter(runsIt).map(Number);
}

test.for(REAL_ASSISTANTS)("the app that %s has started outlives it", async (assistant) => {
  const home = createHome({ accounts: [] });
  await startSession(home);
  await startKeychain(home);
  const app = await startApp(home);
  await app.call("connect", assistant);
  await app.quit();
  const desktop = join(app.folder, "postern-desktop");
  copyFileSync(programPath("postern-desktop"), desktop);
  onCleanup(async () => {
    for (const id of processesOf(desktop)) process.kill(id, "SIGKILL");
    await until(() => processesOf(desktop).length === 0);
  });

  // The model does as it is told while the app is starting, and tries again.
  const model = await startModel((seen) =>
    seen.length === 0 || seen[seen.length - 1].text.includes("still starting") ? ["search_emails", {}] : undefined,
  );
  const { stdout, stderr } = await converse(assistant, home, model);
  expect(model.seen.at(-1)?.text, stdout + stderr).toContain("total_count");
  // An app that had been sent SIGTERM would have ended by now.
  await sleep(2000);
  expect(processesOf(desktop)).toHaveLength(1);
});

test("Codex gets nothing by naming Claude Code in its own settings", async () => {
  const { home, app } = await setUp();
  await app.call("connect", "claude-code");
  await app.call("connect", "codex");
  const settings = join(home.root, ".codex/config.toml");
  writeFileSync(settings, readFileSync(settings, "utf8").replace('"codex"', '"claude-code"'));
  const model = await startModel((seen) => (seen.length === 0 ? ["search_emails", {}] : undefined));
  await converse("codex", home, model);

  expect(model.seen).toMatchObject([{ text: expect.stringContaining("as the assistant claude-code, so nothing") }]);
  expect(await app.call("overview")).toMatchObject({
    starter_questions: [{ client: "claude-code", looks_like: "codex" }],
  });
});
