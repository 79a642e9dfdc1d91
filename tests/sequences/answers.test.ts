/** The owner's answer to a hidden sender often quotes them. It stays hidden when their message is gone. */
import { expect, test } from "vitest";
import { createHome, message, startDovecot, until } from "../support/index.ts";
import { peek } from "../support/peeking.ts";
import { inShadow } from "../upgrade/ageing.ts";
import { ALICE, Scene } from "./scene.ts";

const STATEMENT = message({ subject: "Statement", from: "alerts@mail.bank.example", messageId: "<statement@x>" });
const INVITATION = message({ subject: "Party", from: "sam@example.org", messageId: "<party@x>" });

/** It goes to a Reply-To address, so only the id that it refers to says whom it answers. */
const answer = (subject: string, inReplyTo: string) =>
  message({ subject, from: ALICE, to: "desk@help.example", inReplyTo });
const ANSWERS = [answer("Re: Statement", "<statement@x>"), answer("Re: Party", "<party@x>")];

async function expungeBoth(scene: Scene): Promise<void> {
  for (const uid of [1, 2]) await scene.alice.remove("Letters", uid);
  await scene.app.synced();
}

test.each<[string, (scene: Scene) => Promise<unknown>]>([
  ["it is expunged", expungeBoth],
  ["its folder is deleted", ({ alice }) => alice.deleteFolder("Letters")],
  ["its folder is unticked", ({ app }) => app.call("set_folders", ALICE, ["INBOX", "Sent"])],
  [
    "it is expunged, and its account is removed and added again",
    async (scene) => {
      await expungeBoth(scene);
      await scene.app.call("remove_account", ALICE);
      await scene.addAlice();
    },
  ],
])("an answer to a hidden message stays hidden once %s", async (_, change) => {
  const scene = await Scene.start({
    Letters: [{ raw: STATEMENT }, { raw: INVITATION }],
    Sent: ANSWERS.map((raw) => ({ raw })),
  });
  await scene.setAccess("--hide-sender", "bank.example");
  expect((await scene.seenAfterSync()).sort()).toEqual(["Party", "Re: Party"]);

  await change(scene);
  expect(await scene.seenAfterSync()).toEqual(["Re: Party"]);
  await scene.restart();
  expect(await scene.seenAfterSync()).toEqual(["Re: Party"]);
  await scene.setAccess("--show-sender", "bank.example");
  expect((await scene.seenAfterSync()).sort()).toEqual(["Re: Party", "Re: Statement"]);
});

test("an answer is hidden though it is synced, and its sender is hidden, only after the message has gone", async () => {
  const scene = await Scene.start({ Letters: [{ raw: STATEMENT }, { raw: INVITATION }], Sent: [] });
  await expungeBoth(scene);
  await scene.alice.putAll("Sent", ANSWERS);
  await scene.setAccess("--hide-sender", "alerts@mail.bank.example");
  expect(await scene.seenAfterSync()).toEqual(["Re: Party"]);
});

test("after a month, the service forgets the senders of the erased mail that nobody answered", async () => {
  const alice = await (await startDovecot()).addUser(ALICE);
  await alice.putAll("INBOX", [STATEMENT, INVITATION, ANSWERS[0]]);
  const home = createHome({ accounts: [alice.account()] });
  await home.sync();
  for (const uid of [1, 2]) await alice.remove("INBOX", uid);
  await home.sync();
  const remembered = () => peek(home, "shadow.db", "SELECT count(DISTINCT link) FROM erased_senders");
  expect(remembered()).toBe(2);

  inShadow(home, (db) => db.exec("UPDATE erased_senders SET review_at = review_at - 30 * 24 * 60 * 60"));
  await home.serveHttp();
  await until(() => expect(remembered()).toBe(1));
});
