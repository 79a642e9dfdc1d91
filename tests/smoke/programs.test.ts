/** The three programs on any system, with no server but a scripted one. `scripts/package --smoke` runs this. */
import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startSession } from "../desktop/support/session.ts";
import { ScriptedServer } from "../providers/scripted/index.ts";
import { startKeychain } from "../setup/app.ts";
import { createHome, IS_WINDOWS_BUILD, REPOSITORY, UNDER_WINE, until } from "../support/index.ts";

const INVOICE = readFileSync(join(REPOSITORY, "crates/extract/tests/files/invoice.pdf"));

async function homeWithMail() {
  const server = await ScriptedServer.start("IMAP4rev1 IDLE");
  const attachments = [{ filename: "請求書.pdf", content: INVOICE }];
  server.store.deliver({ subject: "Invoice", attachments }, server.store.inbox);
  return createHome({ accounts: [server.account()] });
}

test("the service syncs, the shim answers, a worker reads an attachment, and commands reach the service", async () => {
  const home = await homeWithMail();
  await home.serveHttp();
  await home.sync();
  const assistant = await home.connectShim();
  const { id: email_id } = await assistant.find({ query: "invoice" });

  const { text } = await assistant.call<{ text: string }>("read_attachment", { email_id, filename: "請求書.pdf" });
  expect(text).toContain("Payable within 30 days");

  const [{ path }] = (await assistant.download({ email_id })).results;
  expect(readFileSync(path)).toEqual(INVOICE);
  if (IS_WINDOWS_BUILD) expect(readFileSync(`${path}:Zone.Identifier`, "utf8")).toContain("ZoneId=3");

  await home.json("pause");
  expect(await assistant.error("search_emails")).toContain("paused");
  const second = await home.run("serve");
  expect(second.stderr).toContain("already running");
  expect(second.stderr).not.toContain("\\\\?\\");
});

test("the app starts hidden and syncs", async () => {
  const home = await homeWithMail();
  // macOS finds the keychain through HOME.
  if (process.platform === "darwin") home.env.HOME = homedir();
  if (process.platform === "linux") {
    if (!UNDER_WINE) await startSession(home);
    await startKeychain(home);
  }

  const app = home.start("postern-desktop", "--hidden");
  await until(() => expect(readFileSync(join(home.dir, "logs/postern.log"), "utf8")).toContain("serving MCP"));
  await until(async () => expect(await home.status()).toMatchObject([{ synced: 1, fault: null }]));
  expect(app.child.exitCode).toBeNull();
});
