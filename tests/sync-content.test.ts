/** What a sync downloads, and in which order. */
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  CORPUS_SIZE,
  createHome,
  downloadedUids,
  forbiddenCommands,
  loadCorpus,
  message,
  startDovecot,
  startNetwork,
  startShadow,
  until,
} from "./support/index.ts";

test("the corpus syncs newest first, outlives a kill, and loses no message", { timeout: 400_000 }, async () => {
  const server = await startDovecot();
  const alice = await server.addUser("alice");
  await loadCorpus(alice);
  const network = await startNetwork(server.plainPort);
  const accounts = [alice.account({ tls_mode: "none", port: network.port, idle_folders: [] })];
  const home = createHome({ accounts, index_attachments: false });

  // The network falls silent part of the way, which holds the first sync still while it is looked at.
  let received = 0;
  network.filter = (chunk) => {
    network.silent = (received += chunk.length) > 8_000_000;
    return chunk;
  };
  const service = await home.serveHttp();
  const early = await service.connect();
  await until(async () => network.silent && (await early.search()).total_count > 0, { timeoutMs: 120_000 });
  const partial = await early.search();
  expect(partial.coverage).toMatchObject([{ account_id: "alice", state: "syncing" }]);
  expect(await home.status()).toMatchObject([{ state: "syncing", total: CORPUS_SIZE }]);
  await early.call("get_email_content", { entry_id: `alice:INBOX:${CORPUS_SIZE}` });
  await early.error("get_email_content", { entry_id: "alice:INBOX:1" });
  await service.program.stop("SIGKILL");

  const askedBefore = downloadedUids(alice.commands()).length;
  Object.assign(network, { silent: false, filter: (chunk: string) => chunk });
  const assistant = await (await home.serveHttp()).connect();
  await home.sync();

  const all = await assistant.search();
  expect(all.coverage).toBeUndefined();
  expect(all.total_count).toBe(CORPUS_SIZE);
  expect(await home.status()).toMatchObject([{ state: "idle", synced: CORPUS_SIZE, unreadable: 0 }]);
  const askedAfter = downloadedUids(alice.commands()).slice(askedBefore);
  expect(new Set(askedAfter).size).toBe(askedAfter.length);
  expect(askedAfter.length).toBeLessThanOrEqual(CORPUS_SIZE - partial.total_count);
  expect(forbiddenCommands(alice.commands())).toEqual([]);
  expect((await alice.list("INBOX")).filter(({ flags }) => flags.length > 0)).toEqual([]);
});

test("a large attachment stays on the server until it is asked for", async () => {
  const server = await startDovecot();
  const alice = await server.addUser("alice");
  const content = randomBytes(3_000_000);
  const attachments = [{ filename: "holiday.mp4", contentType: "video/mp4", content }];
  await alice.put("INBOX", message({ subject: "Film", text: "The puffins at last.", attachments }));
  const network = await startNetwork(server.plainPort);
  const { assistant } = await startShadow(alice.account({ tls_mode: "none", port: network.port }));

  const found = await assistant.find({ query: "puffins holiday" });
  expect(found.attachments).toMatchObject([{ filename: "holiday.mp4", content_type: "video/mp4" }]);
  expect(found.attachments[0].size_bytes / content.length).toBeCloseTo(1, 1);
  expect(network.received).toBeLessThan(50_000);

  const saved = await assistant.download({ email_id: found.id });
  expect(readFileSync(saved.results[0].path).equals(content)).toBe(true);
  expect(forbiddenCommands(alice.commands())).toEqual([]);
  expect(await alice.list("INBOX")).toMatchObject([{ flags: [] }]);
});

test("with `folders`, no other folder is downloaded", async () => {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.createFolder("Work", "Diary");
  await alice.put("Work", message({ subject: "Report" }));
  await alice.put("Diary", message({ subject: "Private" }));
  const { assistant } = await startShadow(alice.account({ folders: ["INBOX", "Work"] }));

  expect(await assistant.subjects()).toEqual(["Report"]);
  expect(alice.commands().filter((command) => /^EXAMINE.*Diary/.test(command))).toEqual([]);
});
