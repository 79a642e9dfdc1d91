/** Signing in with OAuth, against an authorisation server on loopback and Dovecot's XOAUTH2. */
import { connect } from "node:net";
import { expect, test } from "vitest";
import { createHome, isListening, LOOPBACK, message, onCleanup, startBus, until } from "../support/index.ts";
import { startApp, startKeychain } from "./app.ts";
import { CLIENT_ID, startStandIns } from "./stand-ins.ts";

const MARY = "mary@outlook.com";
const NEW_ACCOUNT = { id: null, provider: "microsoft", address: " Mary@Outlook.com" };
/** Windows keeps 2,560 bytes of UTF-16 in a credential. */
const LONGEST_CREDENTIAL = 1280;

async function setUp() {
  const home = createHome({ log_level: "debug", oauth: { microsoft: { client_id: CLIENT_ID } } });
  const net = await startStandIns(home);
  const mary = await net.dovecot.addUser(MARY);
  await mary.put("INBOX", message());
  await startBus(home);
  const keychain = await startKeychain(home);
  const app = await startApp(home);
  const signIn = async (form: object = NEW_ACCOUNT, user = MARY) => {
    await net.browse(await app.call("begin_sign_in", form), user);
    await app.call("finish_sign_in");
  };
  return { home, net, mary, keychain, app, signIn };
}

const portOf = (url: string) => Number(new URL(new URL(url).searchParams.get("redirect_uri") ?? "").port);

test("a sign-in adds the account, and its tokens are in the keychain and nowhere else", async () => {
  const { home, net, mary, app } = await setUp();
  expect(await app.call("find_server", MARY)).toMatchObject({ password: null, oauth: { available: true } });

  const url = await app.call<string>("begin_sign_in", NEW_ACCOUNT);
  expect(new URL(url).pathname).toBe("/login.microsoftonline.com/common/oauth2/v2.0/authorize");
  expect(Object.fromEntries(new URL(url).searchParams)).toMatchObject({
    scope: "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
    login_hint: MARY,
  });
  expect(await (await net.browse(url, MARY)).text()).toContain("go back to Postern");
  await app.call("finish_sign_in");

  expect(await app.synced()).toMatchObject([{ id: MARY, oauth: "microsoft", synced: 1, fault: null }]);
  expect(net.dovecot.log()).toContain("method=XOAUTH2");
  expect(net.authority.exchanges).toHaveLength(1);
  expect(app.secrets().length).toBeGreaterThan(3);
  expect(Math.max(...app.secrets().map((secret) => secret.length))).toBeLessThanOrEqual(LONGEST_CREDENTIAL);
  expect(await app.problem("begin_sign_in", NEW_ACCOUNT)).toMatchObject({ code: "duplicate_account" });
  const items = app.secrets().length;
  await app.quit();

  // Each of these spends the refresh token, so each must have saved the next.
  await mary.put("INBOX", message());
  for (let round = 0; round < 2; round++) {
    const restarted = await startApp(home);
    await restarted.synced();
    await restarted.quit();
  }
  const again = await startApp(home);
  expect(await again.synced()).toMatchObject([{ synced: 2, fault: null }]);
  expect(net.authority.exchanges.filter((form) => form.grant_type === "refresh_token")).toHaveLength(3);
  expect(again.secrets()).toHaveLength(items);
  expect(net.authority.issued.flatMap((token) => again.filesWith(token.slice(0, 30)))).toEqual([]);

  await again.call("remove_account", MARY);
  expect(again.secrets()).toEqual([]);
});

test("an access token that ends is renewed unnoticed, and an outage is not taken for a revocation", async () => {
  const { net, app, signIn } = await setUp();
  await signIn();
  await app.synced();

  net.authority.lifetime = 1;
  net.authority.endAccessTokens();
  expect(await app.synced()).toMatchObject([{ fault: null }]);
  const exchanges = net.authority.exchanges.length;
  expect(await app.synced()).toMatchObject([{ fault: null }]);
  expect(net.authority.exchanges.length).toBeGreaterThan(exchanges);

  net.authority.outage = 503;
  expect(await app.synced()).toMatchObject([{ fault: { code: "unreachable" } }]);
  net.authority.outage = undefined;
  expect(await app.synced()).toMatchObject([{ fault: null }]);
});

test("a refresh token that stays the same is read once, so a keychain that locks later stops no sync", async () => {
  const { net, keychain, app, signIn } = await setUp();
  Object.assign(net.authority, { replacesRefreshTokens: false, lifetime: 1 });
  await signIn();
  await app.synced();
  keychain.lock();
  const exchanges = net.authority.exchanges.length;
  expect(await app.synced()).toMatchObject([{ fault: null }]);
  expect(net.authority.exchanges.length).toBeGreaterThan(exchanges);
});

test("a revoked sign-in asks for a new one, which keeps the synced mail", async () => {
  const { net, mary, app, signIn } = await setUp();
  await signIn();
  await app.synced();

  net.authority.revoke();
  await mary.put("Inbox", message());
  const [account] = await app.synced();
  expect(account).toMatchObject({ state: "trouble", fault: { code: "sign_in_again" } });
  expect(account.synced).toBeGreaterThan(0);
  expect(net.authority.issued.flatMap((token) => app.filesWith(token.slice(0, 30)))).toEqual([]);

  await signIn({ id: MARY, provider: "microsoft", address: "" });
  expect(await app.synced()).toMatchObject([{ id: MARY, synced: 2, fault: null }]);
});

test("a sign-in that is declined, needs an administrator or is for another mailbox saves nothing", async () => {
  const { net, app } = await setUp();

  for (const [user, error, code] of [
    [MARY, { error: "access_denied" }, "sign_in_declined"],
    [MARY, { error: "access_denied", error_description: "AADSTS90094: Admin consent is required" }, "admin_approval"],
    [MARY, { error: "invalid_scope" }, "sign_in_failed"],
    [MARY, { code: "made-up" }, "sign_in_failed"],
    ["bob@outlook.com", undefined, "sign_in_failed"],
  ] as const) {
    await net.browse(await app.call("begin_sign_in", NEW_ACCOUNT), user, error);
    expect(await app.problem("finish_sign_in")).toMatchObject({ code });
  }
  expect([app.secrets(), (await app.overview()).accounts]).toEqual([[], []]);
});

test("only the answer to this sign-in ends the wait, and its port closes afterwards or on Cancel", async () => {
  const { net, app } = await setUp();
  const cancelled = portOf(await app.call("begin_sign_in", NEW_ACCOUNT));
  expect(await isListening(cancelled)).toBe(true);
  await app.call("cancel_sign_in");
  await until(async () => !(await isListening(cancelled)));

  const url = await app.call<string>("begin_sign_in", NEW_ACCOUNT);
  const idle = connect(portOf(url), LOOPBACK).on("error", () => idle.destroy());
  idle.resume();
  onCleanup(() => idle.destroy());
  for (const path of ["favicon.ico", "?code=stale&state=of-an-earlier-try", "?error=access_denied"]) {
    expect((await fetch(`http://${LOOPBACK}:${portOf(url)}/${path}`)).status).toBe(404);
  }
  await net.browse(url, MARY);
  await app.call("finish_sign_in");
  expect([net.authority.exchanges.length, await isListening(portOf(url))]).toEqual([1, false]);
  await until(() => idle.closed);
});

test("with no client id it says so, and one from the settings makes Gmail's sign-in work", async () => {
  const { net, app, signIn } = await setUp();
  await net.dovecot.addUser("mary@gmail.com", "apppassword");
  const gmail = { id: null, provider: "google", address: "mary@gmail.com" };
  expect(await app.problem("begin_sign_in", gmail)).toMatchObject({ code: "no_oauth_client" });

  await app.call("set_oauth_client", "google", ` ${CLIENT_ID}\n`, "not-so-secret");
  await signIn(gmail, "mary@gmail.com");
  expect(net.requested).toEqual(["oauth2.googleapis.com/token"]);
  expect(net.authority.exchanges).toMatchObject([{ client_secret: "not-so-secret" }]);

  await app.call("set_oauth_client", "google", "", "");
  net.authority.endAccessTokens();
  expect(await app.synced()).toMatchObject([{ oauth: "google", fault: null }]);

  const server = { host: "imap.gmail.com", port: 993, security: "tls", username: "mary@gmail.com" };
  const elsewhere = { ...server, id: "mary@gmail.com", host: "imap.example.com", password: "" };
  expect(await app.problem("save_account", elsewhere)).toMatchObject({ code: "invalid_input" });
  await app.call("save_account", { ...server, id: "mary@gmail.com", password: "apppassword" });
  expect([await app.synced(), app.secrets()]).toMatchObject([[{ oauth: null, fault: null }], ["apppassword"]]);
});
