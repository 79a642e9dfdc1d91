/** The command line, with no service running and with one. */
import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import {
  createHome,
  freePort,
  message,
  pathForPrograms,
  startDovecot,
  type Home,
  type Mailbox,
  type Summary,
} from "./support/index.ts";

let alice: Mailbox;

beforeAll(async () => {
  alice = await (await startDovecot()).addUser("alice");
  await alice.createFolder("Archive");
  await alice.putAll("INBOX", [
    message({ subject: "Pears", text: "About apples.", from: "mara@example.net", date: "2024-03-01T12:00Z" }),
    message({ subject: "Apples", to: "bo@example.net", date: "2024-03-02T12:00Z" }),
    message({ subject: "Notes", attachments: [{ filename: "a.txt", content: "A" }], date: "2024-03-03T12:00Z" }),
  ]);
  await alice.putAll(
    "Archive",
    Array.from({ length: 25 }, () => message({ subject: "Old", date: "2020-01-01" })),
  );
});

describe.each(["alone", "beside a service"])("%s", (mode) => {
  let home: Home;
  const subjects = async (...args: string[]) => (await home.json<Summary>("query", ...args)).map((hit) => hit.subject);

  beforeAll(async () => {
    home = createHome({ accounts: [alice.account()] });
    if (mode !== "alone") await home.connect();
    await home.sync();
  });

  test.each([
    ["-q apples", ["Apples", "Pears"]],
    ["--subject APPLE", ["Apples"]],
    ["--sender mara", ["Pears"]],
    ["--recipient bo@", ["Apples"]],
    ["--account alice --folder inbox --offset 1 --limit 1", ["Apples"]],
    ["--from 2024-03-01 --to 2024-03-02", ["Apples", "Pears"]],
    ["--recent --limit 2", ["Notes", "Apples"]],
    ["--attachments only", ["Notes"]],
    ["--attachments none --folder INBOX", ["Apples", "Pears"]],
    ["--body apples", ["Pears"]],
  ])("query %s", async (args, expected) => {
    expect(await subjects(...args.split(" "))).toEqual(expected);
  });

  test("query gives twenty results, and bodies only when asked", async () => {
    const hits = await home.json<Summary>("query");
    expect([hits.length, hits[0].body_text]).toEqual([20, undefined]);
    expect(await home.json("query", "--subject", "pears", "--body")).toMatchObject([{ body_text: "About apples." }]);
  });

  test("query --db reads another home's database", async () => {
    const hits = await createHome().json("query", "--db", join(home.dir, "shadow.db"), "-q", "pears");
    expect(hits).toMatchObject([{ id: "alice:INBOX:1" }]);
  });

  test("attachments saves into the folder that is named", async () => {
    const saved = await home.json("attachments", "--id", "alice:INBOX:3", "--out", "saved");
    expect(saved).toMatchObject([
      { filename: "a.txt", path: pathForPrograms(join(home.root, "saved/a.txt")), size_bytes: 1 },
    ]);
    expect(readFileSync(join(home.root, "saved/a.txt"), "utf8")).toBe("A");
  });

  test("status has a line for the account", async () => {
    expect(await home.json("status")).toMatchObject([{ id: "alice", synced: 28, total: 28, fault: null }]);
  });

  test.each([
    ["attachments --id alice:INBOX:99", /No message has the id/],
    ["query --folder Nowhere", /Unknown folder Nowhere\. Valid ones: Archive, INBOX/],
    ["query --from yesterday", /must be a date/],
    ["query --db missing.db", /no Postern database/],
    ["trash restore alice:INBOX:1", /trash/],
    ["approvals approve 1234", /No request 1234 is waiting/],
    ["clients set nobody --days 3", /No assistant is called nobody/],
    ["status --config missing.yaml", /missing\.yaml: there is no such file/],
  ])("%s fails, on stderr alone", async (args, expected) => {
    const { code, stdout, stderr } = await home.run(...args.split(" "));
    expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
    expect(stderr).toMatch(expected);
  });
});

test("--config comes before $CONFIG_PATH, and that before the home's file", async () => {
  const home = createHome();
  for (const id of ["flag", "variable", "home"]) {
    home.writeConfig({ accounts: [alice.account({ id })] });
    copyFileSync(home.configPath, join(home.root, `${id}.yaml`));
  }
  expect(await home.json("status")).toMatchObject([{ id: "home" }]);
  home.env.CONFIG_PATH = "variable.yaml";
  expect(await home.json("status")).toMatchObject([{ id: "variable" }]);
  expect(await home.json("status", "--config", "flag.yaml")).toMatchObject([{ id: "flag" }]);
});

test("sync fails when an account is down, and still syncs the others", async () => {
  const home = createHome({ accounts: [alice.account({ id: "down", port: await freePort() }), alice.account()] });
  const { code, stderr } = await home.run("sync");
  expect([code, stderr]).toEqual([1, expect.stringMatching(/down/)]);
  const found = await home.run("query", "-q", "pears");
  expect(found.stdout).toContain("alice:INBOX:1");
  expect(found.stderr).toMatch(/down: /);
});
