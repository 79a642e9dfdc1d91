/** Passwords and tokens in Credential Manager. */
import { expect, test } from "vitest";
import { form, startApp } from "../setup/app.ts";
import { CLIENT_ID, startStandIns } from "../setup/stand-ins.ts";
import { listCredentials } from "../support/credential-manager.ts";
import { createHome, message, pathForPrograms, startDovecot } from "../support/index.ts";

/** A credential holds 2,560 bytes of UTF-16. */
const LONGEST_CREDENTIAL = 1280;

const entriesOf = (user: string) => Object.keys(listCredentials()).filter((name) => name.includes(user));

test("a token that is longer than a credential survives restarts and renewals, and goes with its account", async () => {
  const user = "long-token@outlook.com";
  const home = createHome({ oauth: { microsoft: { client_id: CLIENT_ID } } });
  const net = await startStandIns(home);
  const mailbox = await net.dovecot.addUser(user);
  let app = await startApp(home);
  await net.browse(await app.call("begin_sign_in", { id: null, provider: "microsoft", address: user }), user);
  await app.call("finish_sign_in");
  expect(Math.max(...net.authority.issued.map((token) => token.length))).toBeGreaterThan(LONGEST_CREDENTIAL);
  const parts = entriesOf(user).length;
  expect(parts).toBeGreaterThan(2);

  // Each start spends the refresh token, so each must have saved the next.
  for (const synced of [1, 2]) {
    await app.quit();
    await mailbox.put("INBOX", message());
    app = await startApp(home);
    expect(await app.synced()).toMatchObject([{ synced, fault: null }]);
  }
  expect(entriesOf(user)).toHaveLength(parts);
  expect(net.authority.issued.flatMap((token) => app.filesShowing(token.slice(0, 30)))).toEqual([]);

  await app.call("remove_account", user);
  expect(entriesOf(user)).toEqual([]);
});

test("a password survives a restart, and erasing removes it and every file", async () => {
  const user = "erased@example.com";
  const mailbox = await (await startDovecot()).addUser(user);
  await mailbox.put("INBOX", message());
  const home = createHome();
  const first = await startApp(home);
  await first.call("save_account", form(mailbox));
  await first.quit();

  const app = await startApp(home);
  expect(await app.synced()).toMatchObject([{ synced: 1, fault: null }]);
  expect(entriesOf(user)).toHaveLength(1);
  expect(await app.call("settings")).toMatchObject({ data_folder: pathForPrograms(home.dir) });

  await app.call("erase");
  expect(entriesOf(user)).toEqual([]);
  expect(app.filesWith("").filter((file) => file.startsWith("postern/"))).toEqual([]);
});
