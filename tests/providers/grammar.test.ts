/** Replies that the IMAP parser cannot take as they come. None may end a sync, or cost any mail. */
import { expect, test } from "vitest";
import { createHome, message, SEEN, startDovecot, startNetwork, startShadow } from "../support/index.ts";
import { DOWNLOAD, LISTING, ok, ScriptedServer } from "./scripted/index.ts";

test.each([
  ["an attribute that starts like a known one", 'LIST (\\Archived) "/" "Old work"'],
  ["an unquoted name with a space", 'LIST () "/" Old work'],
  ["more after the name", 'LIST () "/" "Old work" ("CHILDINFO" ("SUBSCRIBED"))'],
  ["its name in a literal", 'LIST () "/" {8}\r\nOld work'],
])("a folder that is listed with %s is synced", async (_, listed) => {
  const server = await ScriptedServer.start("IMAP4rev1");
  server.store.deliver({ subject: "Apple" }, server.store.createFolder("Old work"));
  server.rewrite(/^LIST/, (line) => (line.includes("Old work") ? listed : line));
  const { assistant } = await startShadow(server.account());

  expect(await assistant.find({})).toMatchObject({ subject: "Apple", folder: "Old work" });
});

test("a folder whose line in the list cannot be read is not taken for deleted", async () => {
  const server = await ScriptedServer.start("IMAP4rev1");
  server.store.deliver({ subject: "Apple" }, server.store.createFolder("Work"));
  const { home, assistant } = await startShadow(server.account());
  server.rewrite(/^LIST/, (line) => (line.includes("Work") ? "LIST garbled" : line));

  expect((await home.run("sync")).stderr).toContain("cannot be read");
  expect(await assistant.search()).toMatchObject({ total_count: 1, coverage: [{ state: "stale" }] });
});

test("a changed flag is not missed when the reply that tells of it cannot be read", async () => {
  const server = await ScriptedServer.start("IMAP4rev1 CONDSTORE");
  const apple = server.store.deliver({ subject: "Apple" }, server.store.inbox);
  const { home, assistant } = await startShadow(server.account());
  apple.flags = [SEEN];
  server.store.touch(apple);
  server.rewrite(/CHANGEDSINCE/, (line) => line.slice(0, -1));
  await home.sync();

  expect(server.commands).toContainEqual(expect.stringContaining("CHANGEDSINCE"));
  expect(await assistant.subjects({ is_read: true })).toEqual(["Apple"]);
});

test("a message with no date and an odd keyword is synced with its flags", async () => {
  const server = await ScriptedServer.start("IMAP4rev1");
  server.store.deliver({ subject: "Apple" }, server.store.inbox).flags = ["50%", SEEN];
  server.rewrite(LISTING, (line) => line.replace(/INTERNALDATE "[^"]*"/, "INTERNALDATE NIL"));
  const { assistant } = await startShadow(server.account());

  expect(await assistant.subjects({ is_read: true })).toEqual(["Apple"]);
});

test("a server that names only IMAP4rev2 still has its capabilities read", async () => {
  const server = await ScriptedServer.start("IMAP4rev2 MOVE");
  const trash = server.store.createFolder("Postern Trash");
  server.store.deliver({ subject: "Apple" }, server.store.inbox);
  const { assistant } = await startShadow(server.account({ trash_folder: trash.name }));
  await assistant.call("delete_mail", { email_id: "mail:INBOX:1" });

  expect(trash.subjects()).toEqual(["Apple"]);
});

test("a refusal with no space after its code is passed on", async () => {
  const server = await ScriptedServer.start("IMAP4rev1");
  server.on(/^LOGIN/, () => ({ data: [], status: "NO [ALERT]系统繁忙" }));

  expect((await createHome({ accounts: [server.account()] }).run("sync")).stderr).toContain("[ALERT]系统繁忙");
});

test.each([
  ["is nested without end", "(".repeat(100_000)],
  ["has brackets in a file name", `("mixed" "a) BODYSTRUCTURE ${"(".repeat(100_000)}")`],
])("a large message whose structure %s is indexed from its start", async (_, structure) => {
  const server = await ScriptedServer.start("IMAP4rev1");
  const attachments = [{ filename: "film.mp4", content: Buffer.alloc(400_000) }];
  server.store.deliver({ subject: "Film", text: "The puffins at last.", attachments }, server.store.inbox);
  server.on(/BODYSTRUCTURE/, () => ok(`1 FETCH (UID 1 BODYSTRUCTURE ${structure})`));
  const { assistant } = await startShadow(server.account());

  expect(await assistant.subjects({ query: "puffins" })).toEqual(["Film"]);
});

test("a download that cannot be read is counted, and its text reaches no error or log", async () => {
  const server = await ScriptedServer.start("IMAP4rev1");
  for (const subject of ["Apple", "Confidential"]) server.store.deliver({ subject }, server.store.inbox);
  server.rewrite(DOWNLOAD, (line) => (line.includes("Confidential") ? `${line} oops` : line));
  const { home, assistant } = await startShadow(server.account());

  const found = await assistant.search();
  expect(found).toMatchObject({ total_count: 1, coverage: [{ state: "unreadable", messages: 1 }] });
  const shown = [found, await home.run("sync"), await home.status(), assistant.stderr];
  expect(JSON.stringify(shown)).not.toContain("Confidential");
});

test("what is slipped in behind the OK to STARTTLS is dropped", async () => {
  const server = await startDovecot();
  const alice = await server.addUser("alice");
  await alice.put("INBOX", message({ subject: "Apple" }));
  const network = await startNetwork(server.plainPort);
  let slipped = 0;
  network.filter = (chunk) => {
    if (!chunk.includes("Begin TLS")) return chunk;
    slipped++;
    // If this were read after the handshake, it would refuse the first command there.
    return `${chunk}${chunk.split(" ")[0]} NO Slipped in\r\n`;
  };
  const { assistant } = await startShadow(alice.account({ tls_mode: "starttls", port: network.port }));

  expect(slipped).toBeGreaterThan(0);
  expect(await assistant.subjects()).toEqual(["Apple"]);
});
