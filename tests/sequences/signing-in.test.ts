/** Cancelling a sign-in saves nothing, and saving an OAuth client again loses nothing. */
import { expect, test } from "vitest";
import { form, startApp } from "../setup/app.ts";
import { CLIENT_ID, startStandIns } from "../setup/stand-ins.ts";
import { createHome } from "../support/index.ts";
import { ALICE, Scene } from "./scene.ts";

test.each([
  ["logs in", /^(LOGIN|AUTHENTICATE)/],
  ["opens the Inbox", /^EXAMINE/],
])("Cancel while a slow server %s adds no account", async (_, command) => {
  const scene = await Scene.start({});
  const bob = await scene.addMailbox("bob", { INBOX: ["Salary"] });
  const stalled = scene.network.stallAt(command);
  await scene.app.call("begin_save_account", form(bob, { port: scene.network.port, security: "none" }));
  const release = await stalled;
  await scene.app.call("cancel_sign_in");
  release();

  expect(await scene.app.call("finish_sign_in")).toBe(false);
  expect([await scene.app.synced(), scene.app.secrets()]).toMatchObject([[{ id: ALICE }], [scene.alice.password]]);
});

test("Cancel during an Edit ends it without waiting for the server, and keeps the account as it was", async () => {
  const scene = await Scene.start({ INBOX: ["Lunch"] });
  const { username, password } = await scene.addMailbox("bob", {});
  const stalled = scene.network.stallAt(/^EXAMINE/);
  await scene.app.call("begin_save_account", scene.aliceForm({ id: ALICE, username, password }));
  const release = await stalled;
  await scene.app.call("cancel_sign_in");
  expect(await scene.app.call("finish_sign_in")).toBe(false);

  release();
  expect([await scene.seenAfterSync(), scene.app.secrets()]).toEqual([["Lunch"], [scene.alice.password]]);
});

test("saving the Google client's id again keeps its secret, and another id does not inherit it", async () => {
  const home = createHome();
  const net = await startStandIns(home);
  await net.dovecot.addUser("mary@gmail.com");
  const app = await startApp(home);
  const google = async () => {
    const { oauth_clients } = await app.call<{ oauth_clients: { provider: string }[] }>("settings");
    return oauth_clients.find(({ provider }) => provider === "google");
  };
  await app.call("set_oauth_client", "google", CLIENT_ID, "not-so-secret");
  await app.call("set_oauth_client", "google", ` ${CLIENT_ID} `, "");

  const url = await app.call<string>("begin_sign_in", { id: null, provider: "google", address: "mary@gmail.com" });
  await net.browse(url, "mary@gmail.com");
  await app.call("finish_sign_in");
  expect(net.authority.exchanges).toMatchObject([{ client_secret: "not-so-secret" }]);
  expect(await google()).toMatchObject({ has_secret: true });

  await app.call("set_oauth_client", "google", "another-client", "");
  expect(await google()).toMatchObject({ client_id: "another-client", has_secret: false });
});
