/**
 * Makes `home-0.1.0`. Build release 0.1.0, and then run this in `tests`:
 *
 *     POSTERN_PROGRAMS=FOLDER_OF_ITS_PROGRAMS node upgrade/make-old-home.ts
 */
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { startShim } from "../forum/agent.ts";
import { startHub } from "../forum/hub/index.ts";
import { cleanupScope, createHome, startDovecot, type Home } from "../support/index.ts";
import { CLIENTS, FIXTURE, ownersView, PLACEHOLDERS, replaceInState, type Answers } from "./old-home.ts";
import { addOldMailboxes, oldConfig, TRASHED, WAITING } from "./old-mail.ts";

const cleanUp = cleanupScope();
try {
  const hub = await startHub();
  const home = createHome(oldConfig(await addOldMailboxes(await startDovecot()), hub.url));
  save(home, hub.url, await use(home));
} finally {
  await cleanUp();
}

async function use(home: Home): Promise<Answers> {
  const { program } = await home.serveHttp();
  await home.sync();
  await home.json("clients", "add", "one-account", "--only", "private");
  await home.json("clients", "add", "one-folder", "--only", "work:Projects");
  await home.json("clients", "add", "no-bank", "--hide-sender", "bank.example");

  const assistant = await home.connectShim();
  await assistant.call("delete_mail", { email_ids: [...TRASHED, WAITING].map((uid) => `work:INBOX:${uid}`) });
  await assistant.call("get_email_content", { email_id: "work:INBOX:1" });
  await assistant.call("download_attachments", { email_id: "work:Projects:1" });
  await (await startShim(home)).post("The pier opens in May.");

  const mail: Answers["mail"] = {};
  for (const name of CLIENTS) {
    const { results } = await (await home.connectShim("--client", name)).search({ include_body: true });
    mail[name] = results.map((summary) => ({ ...summary }));
  }
  const owner = await ownersView(home);
  await program.stop();
  const [savedFile] = filesIn(join(home.dir, "attachments")).map((path) => relative(home.dir, path));
  return { madeAt: Math.floor(Date.now() / 1000), owner, mail, savedFile };
}

function save(home: Home, hub: string, answers: Answers): void {
  const [shadow, state] = ["shadow.db", "state.db"].map((name) => new DatabaseSync(join(home.dir, name)));
  shadow.prepare("UPDATE accounts SET origin = replace(origin, ?, ?)").run(home.root, PLACEHOLDERS.root);
  replaceInState(state, home.root, PLACEHOLDERS.root);
  replaceInState(state, hub, PLACEHOLDERS.hub);
  for (const db of [shadow, state]) {
    // This leaves no trace of the old values in free space.
    db.exec("VACUUM");
    db.close();
  }
  rmSync(FIXTURE, { recursive: true, force: true });
  mkdirSync(FIXTURE);
  for (const name of ["shadow.db", "state.db", answers.savedFile]) {
    cpSync(join(home.dir, name), join(FIXTURE, "postern", name));
  }
  const json = JSON.stringify(answers, null, 2).replaceAll(hub, PLACEHOLDERS.hub);
  writeFileSync(join(FIXTURE, "answers.json"), `${json}\n`);
  const leaking = filesIn(FIXTURE).filter((path) => readFileSync(path).includes(home.root));
  if (leaking.length > 0) throw new Error(`These files hold a path of this computer: ${leaking.join(", ")}`);
}

function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
}
