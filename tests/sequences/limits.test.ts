/** What the owner has hidden from an assistant stays hidden, whatever ordinary thing they do next. */
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { form } from "../setup/app.ts";
import { connectHttp, message, until, type MessageParts } from "../support/index.ts";
import { ALICE, Scene } from "./scene.ts";

const MAIL = { INBOX: ["Lunch"], Private: ["Diagnosis"] };

describe("an assistant's limits", () => {
  test("outlive a disconnect and a restart, and only the token ends", async () => {
    const scene = await Scene.start(MAIL);
    await scene.setAccess("--only", `${ALICE}:INBOX`, "--days", "30", "--hide-sender", "bank.example");
    const limits = await scene.grant();
    const [{ token }] = await scene.home.json<{ token: string }>("clients", "token", "cursor");

    await scene.app.call("disconnect", "cursor");
    await scene.restart();
    await scene.app.call("connect", "cursor");
    expect([await scene.cursor.subjects(), await scene.grant()]).toEqual([["Lunch"], limits]);
    await expect(connectHttp(scene.app.mailUrl(), token)).rejects.toMatchObject({ cause: { code: 401 } });
  });

  test("outlive `clients remove` and `clients add`", async () => {
    const { home, cursor } = await Scene.start(MAIL);
    await home.json("clients", "set", "cursor", "--only", `${ALICE}:INBOX`);
    await home.json("clients", "remove", "cursor");
    await home.json("clients", "add", "cursor");
    expect(await cursor.subjects()).toEqual(["Lunch"]);
  });

  test("outlive a disconnect that is followed by connecting the forum first", async () => {
    const scene = await Scene.start(MAIL);
    await scene.setAccess("--only", `${ALICE}:INBOX`);
    await scene.app.call("disconnect", "cursor");
    await scene.app.call("set_forum_connected", "cursor", true);
    expect(JSON.stringify(await scene.cursor.raw("search_emails"))).not.toMatch(/Lunch|Diagnosis/);
    await scene.app.call("connect", "cursor");
    expect(await scene.cursor.subjects()).not.toContain("Diagnosis");
  });

  test("of no mail at all outlive unticking the forum, and so does its card", async () => {
    const scene = await Scene.start(MAIL);
    await scene.app.call("set_forum_connected", "cursor", true);
    await scene.setAccess("--no-mail");
    await scene.app.call("set_forum_connected", "cursor", false);

    expect(await scene.app.assistant("cursor")).toMatchObject({ connected: true, grant: { accounts: [] } });
    expect(Object.keys(JSON.parse(readFileSync(scene.cursorFile, "utf8")).mcpServers)).toEqual(["postern"]);
  });

  test("are not undone by an editor that was opened before they were set", async () => {
    const scene = await Scene.start(MAIL);
    const opened = await scene.grant();
    await scene.setAccess("--only", `${ALICE}:INBOX`, "--hide-sender", "bank.example", "--delete", "yes");
    const meanwhile = await scene.grant();

    await scene.app.call("change_grant", "cursor", opened, { ...opened, days: 30, hidden_senders: ["clinic.example"] });
    expect(await scene.grant()).toEqual({ ...meanwhile, days: 30, hidden_senders: ["bank.example", "clinic.example"] });
    expect(await scene.cursor.subjects()).toEqual(["Lunch"]);
  });
});

describe("a grant for an account", () => {
  test.each(["import", "Edit"])("does not pass to another mailbox that gets its id by %s", async (way) => {
    const scene = await Scene.start(MAIL);
    const bob = await scene.addMailbox("bob", { INBOX: ["Salary"] });
    await scene.setAccess("--only", ALICE);
    if (way === "Edit") {
      await scene.app.call("save_account", form(bob, { id: ALICE }));
    } else {
      await scene.app.call("remove_account", ALICE);
      await scene.importAccount(bob.account({ id: ALICE }));
    }
    expect(await scene.app.synced()).toMatchObject([{ id: ALICE, username: "bob", synced: 1 }]);
    expect(JSON.stringify(await scene.cursor.raw("search_emails"))).not.toContain("Salary");

    await scene.setAccess("--days", "30");
    expect(JSON.stringify(await scene.cursor.raw("search_emails"))).not.toContain("Salary");
    await scene.setAccess("--only", ALICE);
    expect(await scene.cursor.subjects()).toEqual(["Salary"]);
  });

  test("holds when only the port and the kind of security change", async () => {
    const scene = await Scene.start(MAIL);
    await scene.setAccess("--only", `${ALICE}:INBOX`);
    await scene.app.call("save_account", form(scene.alice, { id: ALICE }));
    expect(await scene.seenAfterSync()).toEqual(["Lunch"]);
  });
});

describe("an unticked folder", () => {
  async function withoutPrivate(): Promise<Scene> {
    const scene = await Scene.start(MAIL);
    await scene.app.call("set_folders", ALICE, ["INBOX"]);
    return scene;
  }

  test.each(["the server is down", "the password is refused"])("is hidden at once while %s", async (trouble) => {
    const scene = await Scene.start(MAIL);
    const [id] = await scene.ids("Diagnosis");
    if (trouble === "the server is down") scene.network.goDown();
    else scene.server.setPassword(ALICE, "a new one");
    await until(async () => expect(await scene.app.synced()).toMatchObject([{ state: "trouble" }]));

    await scene.app.call("set_folders", ALICE, ["INBOX"]);
    expect(await scene.cursor.subjects()).toEqual(["Lunch"]);
    await scene.restart();
    expect(await scene.cursor.subjects()).toEqual(["Lunch"]);
    expect(await scene.cursor.error("get_email_content", { entry_id: id })).toContain("No message has the id");
    expect(JSON.stringify(await scene.cursor.accounts())).not.toContain("Private");
  });

  test("cannot be reached by adding its mailbox a second time, however that is spelt", async () => {
    const scene = await withoutPrivate();
    const starttls = { port: scene.server.plainPort, security: "starttls" };
    for (const spelling of [{}, starttls, { host: "localhost" }, { username: "Alice@Example.com" }]) {
      const again = form(scene.alice, { address: "second@example.com", ...spelling });
      expect(await scene.app.problem("save_account", again)).toMatchObject({ code: "duplicate_account" });
    }
    const imported = await scene.importAccount(scene.alice.account({ id: "second", host: "localhost" }));
    expect(imported.accounts).toMatchObject([{ outcome: "already_there" }]);
    expect(await scene.seenAfterSync()).toEqual(["Lunch"]);
  });

  test.each(["adding", "import", "Edit"])("stays so when its removed account comes back by %s", async (way) => {
    const scene = await withoutPrivate();
    await scene.app.call("remove_account", ALICE);
    if (way === "adding") await scene.addAlice({ address: "renamed@example.com" });
    if (way === "import") await scene.importAccount(scene.alice.account({ id: "imported" }));
    if (way === "Edit") {
      await scene.app.call("save_account", form(await scene.addMailbox("bob", {})));
      await scene.addAlice({ id: "bob" });
    }
    expect(await scene.seenAfterSync()).toEqual(["Lunch"]);
  });

  test("stays so when every ticked folder has gone from the server", async () => {
    const scene = await Scene.start({ ...MAIL, Work: ["Budget"] });
    await scene.app.call("set_folders", ALICE, ["Work"]);
    await scene.alice.deleteFolder("Work");
    expect(await scene.seenAfterSync()).toEqual([]);
  });
});

describe("a hidden sender", () => {
  const BANK = "Bank <desk@mybank.example>";
  const mail = (parts: MessageParts) => ({ raw: message(parts) });
  const own = (parts: MessageParts) => mail({ from: ALICE, text: "> Your balance is 12 pounds.", ...parts });

  test("hides what the owner wrote to them, or in reply to them, and no other mail", async () => {
    const scene = await Scene.start({
      INBOX: [
        mail({ from: BANK, subject: "Balance", messageId: "<balance@mybank.example>" }),
        mail({ subject: "From a friend", cc: BANK }),
      ],
      Sent: [
        own({ subject: "To", to: BANK }),
        own({ subject: "Cc", to: "sam@example.org", cc: BANK }),
        own({ subject: "Bcc", to: "sam@example.org", headers: { Bcc: BANK } }),
        own({ subject: "From an alias", from: "ally@example.net", to: BANK }),
        own({ subject: "To its Reply-To", to: "case-7@helpdesk.example", inReplyTo: "<balance@mybank.example>" }),
        own({ subject: "To a friend", to: "sam@example.org", text: "Lunch?" }),
      ],
      Drafts: [own({ subject: "Draft", to: BANK })],
      Money: [own({ subject: "Filed", to: BANK })],
    });
    await scene.setAccess("--hide-sender", "mybank.example");
    expect(await scene.cursor.subjects()).toEqual(["From a friend", "To a friend"]);
    expect(await scene.cursor.subjects({ query: "balance" })).toEqual([]);

    await scene.alice.put("Sent", own({ subject: "Later", to: BANK }).raw);
    expect(await scene.seenAfterSync()).toEqual(["From a friend", "To a friend"]);
  });

  test("can be typed as its web address", async () => {
    const scene = await Scene.start({ INBOX: ["Lunch", mail({ from: BANK, subject: "Balance" })] });
    await scene.setAccess("--hide-sender", "www.mybank.example");
    expect(await scene.cursor.subjects()).toEqual(["Lunch"]);
  });
});
