/** What a new parser must leave as it was, and what it must bring to mail that is already synced. */
import { expect, test } from "vitest";
import { createHome, message, startDovecot } from "../support/index.ts";
import { LARGE_MAIL } from "../tools/large-mail.ts";
import { age, inShadow } from "./ageing.ts";

/** What release 0.1.0 made of each. The trash journal names deleted mail by these. */
const FINGERPRINTS = {
  plain: "2C32B41EAC443579E9C5194A11E2CF05",
  forward: "47A69F718546A7D8A60813C8526FD224",
  winmail: "A25822FC37CBA739BB1212D310D06429",
  invitation: "E06B09487D4C5B2B27EFB9750F2D2461",
  bounce: "21AA9F368DAB854E639102D05C00BCD5",
  logo: "0ADF96CF46F40345CB33A940B4F8F2B3",
  uuencode: "23B875CCEABEA8606C6324833A24EB50",
};

test("large mail keeps its fingerprint, though more of it is fetched", async () => {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.putAll("INBOX", Object.values(LARGE_MAIL));
  const home = createHome({ accounts: [alice.account()] });
  await home.sync();
  inShadow(home, (db) => {
    const sql = "SELECT hex(fingerprint) AS hex FROM places JOIN messages ON id = message_id ORDER BY uid";
    const rows = db.prepare(sql).all();
    expect(Object.fromEntries(Object.keys(LARGE_MAIL).map((name, n) => [name, rows[n].hex]))).toEqual(FINGERPRINTS);
  });
});

test("fetching again mends the threads that an older parser made", async () => {
  const alice = await (await startDovecot()).addUser("alice");
  await alice.putAll("INBOX", [message({ messageId: "<a@x>" }), message({ inReplyTo: "<a@x>" }), message()]);
  const home = createHome({ accounts: [alice.account()] });
  await home.sync();
  age(home, "parser");
  const tieAllThree = `DELETE FROM recent_link_keys; INSERT INTO link_keys SELECT 7, id, 0 FROM messages;
    UPDATE packed_links SET links = (SELECT unhex(group_concat(printf('%02x%012x', id, 7 << 1), '')) FROM messages)`;
  inShadow(home, (db) => db.exec(tieAllThree));
  await home.sync();
  const assistant = await home.connect();
  expect(await assistant.call("get_thread", { email_id: "alice:INBOX:1" })).toMatchObject({ total_count: 2 });
});

test("until then, an index means the attachment that the old list shows there", async () => {
  const alice = await (await startDovecot()).addUser("alice");
  const attachments = ["a.txt", "b.txt"].map((filename) => ({ filename, content: "Text", contentType: "text/plain" }));
  await alice.put("INBOX", message({ attachments }));
  const home = createHome({ accounts: [alice.account()] });
  await home.sync();
  const logo = JSON.stringify({ n: "logo.png", t: "image/png", s: 1 });
  inShadow(home, (db) => {
    const list = "json_array(json(?), head -> '$.a[0]', head -> '$.a[1]')";
    db.prepare(`UPDATE contents SET head = json_set(head, '$.a', ${list})`).run(logo);
  });
  const assistant = await home.connect();
  const read = await assistant.call("read_attachment", { email_id: "alice:INBOX:1", index: 1 });
  expect(read).toMatchObject({ filename: "a.txt" });
});
