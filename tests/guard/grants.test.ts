/** Each assistant has its own token and grant, and the owner's changes apply to the very next call. */
import { existsSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import {
  connectHttp,
  freePort,
  message,
  type Home,
  type HttpService,
  type Mailbox,
  type Page,
} from "../support/index.ts";
import { addAssistant, homeFor, mailboxWithTrash } from "./setting.ts";

const FROM_BANK = "alice:INBOX:2";
let alice: Mailbox;
let home: Home;
let service: HttpService;

beforeAll(async () => {
  alice = await mailboxWithTrash();
  await alice.putAll("INBOX", [
    message({ subject: "Lunch" }),
    message({ subject: "Statement", from: "a@bank.example", attachments: [{ filename: "s.txt", content: "sum" }] }),
  ]);
  home = homeFor([alice], { fileserver_port: await freePort(), fileserver_host: "127.0.0.1" });
  service = await home.serveHttp();
  await home.sync();
});

test("a new assistant reads, and cannot delete", async () => {
  const assistant = await addAssistant(home, "fresh");
  expect(await assistant.subjects()).toEqual(["Lunch", "Statement"]);
  expect(await assistant.error("delete_mail", { email_id: FROM_BANK })).toMatch(/not allowed you to delete/);
  expect(await alice.subjects("Removed")).toEqual([]);
});

test("a change applies at once, and to that assistant alone", async () => {
  const [one, other] = [await addAssistant(home, "one"), await addAssistant(home, "another")];
  await home.json("clients", "set", "one", "--hide-sender", "bank.example");
  expect([await one.subjects(), await other.subjects()]).toEqual([["Lunch"], ["Lunch", "Statement"]]);
  await home.json("clients", "set", "one", "--show-sender", "bank.example");
  expect(await one.subjects()).toEqual(["Lunch", "Statement"]);
  await home.json("clients", "set", "one", "--no-mail");
  expect(await one.subjects()).toEqual([]);
});

test("revoking ends an open HTTP session and a running shim", async () => {
  const shim = await addAssistant(home, "revoked");
  const [{ token }] = await home.json<{ token: string }>("clients", "token", "revoked");
  const http = await connectHttp(service.url, token);
  expect([(await http.search()).total_count, (await shim.search()).total_count]).toEqual([2, 2]);
  await home.json("clients", "remove", "revoked");
  await expect(http.search()).rejects.toMatchObject({ code: 401 });
  expect(await shim.error("search_emails")).toMatch(/revoked/);
  await home.json("clients", "add", "revoked");
  await expect(http.search()).rejects.toMatchObject({ code: 401 });
});

test("pause stops every assistant and every link until resume", async () => {
  const [named, standard] = [await addAssistant(home, "paused"), await service.connect()];
  const links = await named.call<Page<{ url: string }>>("get_download_link", { email_id: FROM_BANK, output_dir: "p" });
  await home.json("pause");
  for (const assistant of [named, standard]) expect(await assistant.error("search_emails")).toMatch(/paused/);
  expect((await fetch(links.results[0].url)).status).toBe(404);
  await home.json("resume");
  expect((await named.search()).total_count).toBe(2);
});

test("saved attachments and download links go when their message is hidden", async () => {
  const assistant = await addAssistant(home, "saver");
  const saved = await assistant.download({ email_id: FROM_BANK });
  const link = async () =>
    (await assistant.call<Page<{ url: string }>>("get_download_link", { email_id: FROM_BANK })).results[0].url;
  const [used, kept] = [await link(), await link()];
  expect([existsSync(saved.results[0].path), await (await fetch(used)).text()]).toEqual([true, "sum"]);
  await home.json("clients", "set", "saver", "--hide-sender", "bank.example");
  expect([existsSync(saved.results[0].path), (await fetch(kept)).status]).toEqual([false, 404]);
});

test.each([
  ["--only work", /no account work\. There are: alice/],
  ["--only alice:Dairy", /no folder Dairy/],
  ["--hide-sender bank", /not one address/],
  ["--days 0", /at least 1 day/],
  ["--forum-unreviewed yes", /sees no mail/],
])("the grant %s is refused, not half applied", async (flags, expected) => {
  const { code, stderr } = await home.run("clients", "add", "wrong", ...flags.split(" "));
  expect([code, stderr]).toEqual([1, expect.stringMatching(expected)]);
  expect(await home.json("clients", "list")).not.toContainEqual(expect.objectContaining({ name: "wrong" }));
});

test("revoking `default` leaves its fixed token with nothing", async () => {
  const assistant = await service.connect();
  await home.json("clients", "remove", "default");
  expect(await assistant.subjects()).toEqual([]);
  await home.json("clients", "set", "default", "--all-mail");
  expect(await assistant.subjects()).toEqual(["Lunch", "Statement"]);
});

test("the owner's controls are not on the MCP port", async () => {
  const assistant = await service.connect();
  for (const name of ["restore", "approve", "set_grant", "resume"]) {
    await expect(assistant.raw(name)).rejects.toThrow(/tool/i);
    const headers = { Authorization: `Bearer ${service.token}` };
    expect((await fetch(new URL(`/${name}`, service.url), { method: "POST", headers })).status).toBe(404);
  }
});
