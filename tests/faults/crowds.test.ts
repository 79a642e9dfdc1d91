/** Postern shares the computer: with a program on its port, with copies of itself, and with many clients. */
import { once } from "node:events";
import { createServer } from "node:net";
import { beforeAll, expect, test } from "vitest";
import {
  createHome,
  downloadedUids,
  freePort,
  LOOPBACK,
  message,
  onCleanup,
  startDovecot,
  startNetwork,
  until,
  type Assistant,
  type Dovecot,
} from "../support/index.ts";
import { addUserWithMail, expectShadowEqualsServer, TRASH } from "./support.ts";

let server: Dovecot;

beforeAll(async () => {
  server = await startDovecot();
});

/** Another program on the port, which notes all that it is sent. */
async function squat(port: number) {
  const squatter = { heard: "", leave: () => listener.close() };
  const listener = createServer((socket) =>
    socket.on("data", (chunk) => socket.end("", () => (squatter.heard += chunk))),
  );
  await once(listener.listen(port, LOOPBACK), "listening");
  onCleanup(squatter.leave);
  return squatter;
}

const servedPort = ({ stderr }: Assistant) => Number(/serving MCP at http:\/\/[\d.]+:(\d+)/.exec(stderr)?.[1]);

test("a configured port that is taken is named, and the next start works", async () => {
  const { alice, subjects } = await addUserWithMail(server, 3);
  const port = await freePort();
  const squatter = await squat(port);
  const accounts = [alice.account({ trash_folder: TRASH })];
  const home = createHome({ transport: "http", http_addr: `${LOOPBACK}:${port}`, accounts });

  expect(await home.run("serve")).toMatchObject({ code: 1, stderr: expect.stringMatching(`${port}.*http_addr`) });
  squatter.leave();
  const assistant = await (await home.serveHttp()).connect();
  await home.sync();
  await expectShadowEqualsServer(alice, { home, assistant }, subjects);
});

test("when its own port was taken after a crash it finds another, and the stranger hears nothing", async () => {
  const { alice, subjects } = await addUserWithMail(server, 3);
  const home = createHome({ accounts: [alice.account({ trash_folder: TRASH })] });
  const crashed = await home.connect();
  const shim = await home.connectShim();
  await shim.synced();
  const port = await until(() => servedPort(crashed) || false);
  await crashed.crash();
  const squatter = await squat(port);
  await shim.error("search_emails");

  await home.connect();
  await home.sync();
  await expectShadowEqualsServer(alice, { home, assistant: shim }, subjects);
  expect(squatter.heard).toBe("");
});

test("five `postern serve` started at once share one sync, and each in turn takes over", async () => {
  const { alice, subjects } = await addUserWithMail(server, 20);
  const home = createHome({ accounts: [alice.account({ trash_folder: TRASH })] });
  let living = await Promise.all(Array.from({ length: 5 }, () => home.connect()));
  await Promise.all(living.map((assistant) => assistant.synced()));
  expect(downloadedUids(alice.commands())).toHaveLength(subjects.length);

  while (living.length > 1) {
    const holders = living.filter(servedPort);
    expect(holders).toHaveLength(1);
    process.kill(holders[0].pid, "SIGKILL");
    living = living.filter((assistant) => assistant !== holders[0]);
    const subject = `With ${living.length} left`;
    await alice.put("INBOX", message({ subject }));
    subjects.push(subject);
    await Promise.all(living.map((assistant) => until(() => assistant.find({ subject }))));
  }
  await home.sync();
  await expectShadowEqualsServer(alice, { home, assistant: living[0] }, subjects);
  expect(downloadedUids(alice.commands())).toHaveLength(subjects.length);
});

test("32 clients that query during a first sync get true answers, which say when they are incomplete", async () => {
  const { alice, subjects } = await addUserWithMail(server, 1100, "The puffins are back.");
  const network = await startNetwork(server.plainPort);
  network.delayMs = 100;
  network.down = true;
  const home = createHome({ accounts: [alice.account({ tls_mode: "none", port: network.port, trash_folder: TRASH })] });
  const service = await home.serveHttp();
  const clients = await Promise.all(Array.from({ length: 32 }, () => service.connect()));

  const totals = new Set<number>();
  async function query(client: Assistant): Promise<void> {
    for (let before = 0; before < subjects.length;) {
      const { total_count, results, coverage } = await client.search({ query: "puffins", limit: 3 });
      expect(total_count).toBeGreaterThanOrEqual(before);
      if (!coverage) expect(total_count).toBe(subjects.length);
      for (const { id, subject } of results.slice(0, 1)) {
        expect(await client.call("get_email_content", { entry_id: id })).toMatchObject({ subject });
      }
      totals.add((before = total_count));
    }
  }
  network.down = false;
  await Promise.all([home.sync(), ...clients.map(query)]);

  expect([...totals].filter((total) => total > 0 && total < subjects.length)).not.toEqual([]);
  await expectShadowEqualsServer(alice, { home, assistant: clients[0] }, subjects);
});
