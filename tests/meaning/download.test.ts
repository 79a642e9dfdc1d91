/** Getting the model. Whatever goes wrong, Postern says what, and search by words goes on. */
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { startApp } from "../setup/app.ts";
import { createHome, until, type Home, type Mailbox } from "../support/index.ts";
import { BYTES_BEFORE_MISHAP, startModelHub } from "./hub.ts";
import { ask, filledMailbox, MAIL, modelFiles, modelFolder, vectors } from "./mail.ts";

const WHOLE = ["config.json", "model.safetensors", "tokenizer.json"];
let alice: Mailbox;

beforeAll(async () => {
  alice = await filledMailbox();
});

const homeWith = (meaning_model?: string) => createHome({ accounts: [alice.account()], meaning_model });
const partSize = (home: Home) => statSync(join(modelFolder(home), "model.safetensors.part")).size;

async function failedSync(home: Home): Promise<string> {
  const { code, stderr } = await home.run("sync");
  expect(code).toBe(1);
  return stderr;
}

test("nothing is downloaded unless the settings ask for it", async () => {
  for (const setting of [undefined, "off"]) {
    const home = homeWith(setting);
    const hub = await startModelHub(home);
    const assistant = await home.connect();
    await home.sync();
    const page = await ask(assistant, "puppy");
    expect([page.ranking, page.coverage, hub.requests]).toEqual(["words", undefined, []]);
  }
});

test("offline, the mail is synced and ranked by words, and answers say so", async () => {
  const home = homeWith("english");
  const assistant = await home.connect();
  expect(await failedSync(home)).toMatch(/meaning_model: The model could not be downloaded from 127.0.0.1.*connection/);
  expect(await ask(assistant, "puppy")).toMatchObject({
    ranking: "words",
    results: [{ subject: "Bella's jabs" }],
    coverage: [{ state: "embedding", messages: MAIL.length }],
  });
  expect((await assistant.search({ query: "puppy" })).coverage).toBeUndefined();
});

test("a wrong file is thrown away, and one that was cut off or killed goes on where it stopped", async () => {
  const home = homeWith("english");
  const hub = await startModelHub(home);
  hub.mishap = "busy";
  expect(await failedSync(home)).toContain("it answered 503");
  hub.mishap = "wrong";
  expect(await failedSync(home)).toContain("sent another model.safetensors than the one that Postern expects");
  expect(modelFiles(home)).toEqual(["config.json", "tokenizer.json"]);

  hub.mishap = "cut";
  expect(await failedSync(home)).toContain("it stopped part of the way");
  expect(partSize(home)).toBe(BYTES_BEFORE_MISHAP);
  hub.mishap = "stall";
  const killed = home.start("postern", "sync");
  await until(() => partSize(home) === 2 * BYTES_BEFORE_MISHAP);
  await killed.stop("SIGKILL");

  hub.mishap = undefined;
  await home.sync();
  expect(hub.requests.at(-1)).toBe(`model.safetensors bytes=${2 * BYTES_BEFORE_MISHAP}-`);
  expect(hub.requests.filter((name) => name.endsWith(".json"))).toHaveLength(2);
  expect(modelFiles(home)).toEqual(WHOLE);
  expect(vectors(home)).toHaveLength(MAIL.length);
});

test("a hub that cannot resume sends it all, and a file that is damaged later is fetched again", async () => {
  const home = homeWith("english");
  const hub = await startModelHub(home);
  hub.mishap = "cut";
  await failedSync(home);
  hub.mishap = "no ranges";
  await home.sync();

  const config = join(modelFolder(home), "config.json");
  writeFileSync(config, "x".repeat(statSync(config).size));
  expect(await failedSync(home)).toContain("The model cannot be used");
  await home.sync();
  expect(hub.requests.at(-1)).toBe("config.json");
  expect(vectors(home)).toHaveLength(MAIL.length);
});

test("cancelling leaves nothing, and neither does erasing everything", async () => {
  const home = homeWith();
  const hub = await startModelHub(home);
  hub.mishap = "stall";
  const app = await startApp(home);
  await app.call("set_meaning_model", "english");
  await until(() => partSize(home) === BYTES_BEFORE_MISHAP);
  expect(await app.call("meaning")).toMatchObject({ state: "downloading", total: 134_178_315 });
  await app.call("set_meaning_model", null);
  expect(modelFiles(home)).toEqual([]);
  expect(await app.call("meaning")).toMatchObject({ state: "off", answered: true, fault: null });
  expect(readFileSync(home.configPath, "utf8")).toMatch(/meaning_model: "?off/);

  await app.call("set_meaning_model", "english");
  await until(() => partSize(home) === BYTES_BEFORE_MISHAP);
  await app.call("erase");
  expect(modelFiles(home)).toEqual([]);
});

test("a folder that holds no model is named in the error", async () => {
  expect(await failedSync(homeWith("englsh"))).toMatch(
    /postern[/\\]englsh[/\\]config.json: (No such file|Path not found).*check meaning_model/,
  );
});

test("a misspelt choice leaves the downloaded model where it is", async () => {
  const accounts = [(await filledMailbox()).account()];
  const home = createHome({ accounts, meaning_model: "english" });
  await startModelHub(home);
  await home.sync();
  home.writeConfig({ accounts, meaning_model: "englsh" });
  expect((await home.run("sync")).code).toBe(1);
  expect(modelFiles(home)).toContain("model.safetensors");
});
