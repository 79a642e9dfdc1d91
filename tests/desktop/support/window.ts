/** Postern's window, worked as a person would: by the words on it. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import axe from "axe-core";
import { freePort, LOOPBACK, Program, programPath, REPOSITORY, until, type Home } from "../../support/index.ts";
import { Keychain } from "./keychain.ts";
import { startSession, type Session } from "./session.ts";
import { startTray } from "./tray.ts";
import { attachDriver, KEYS, type WebDriver } from "./webdriver.ts";

const NAMED_BUTTON = "[...document.querySelectorAll('button')].find((button) => button.innerText === arguments[0])";
const NAME_OF = "(element) => element.ariaLabel ?? (element.labels?.[0] ?? element).innerText";

/** Starts `postern-desktop`. `window()` takes hold of its first window, once there is one. */
export async function launch(
  session: Session,
  ...args: string[]
): Promise<{ program: Program; window(): Promise<Window> }> {
  const port = await freePort();
  const env = { ...session.home.env, TAURI_WEBVIEW_AUTOMATION: "true", WEBKIT_INSPECTOR_SERVER: `${LOOPBACK}:${port}` };
  const program = new Program(programPath("postern-desktop"), args, { env, cwd: session.home.root });
  const window = async () => {
    await session.window().catch((cause: unknown) => {
      throw new Error(`No window appeared:\n${program.stderr}`, { cause });
    });
    const window = new Window(session, await attachDriver(session, port));
    session.home.whenAsked = () => window.allow();
    return window;
  };
  return { program, window };
}

/** The app's window in a whole desktop session, with a tray and an open keychain. */
export async function openDesktop(home: Home) {
  const session = await startSession(home);
  const keychain = new Keychain(session);
  const [tray] = await Promise.all([startTray(session), keychain.unlock()]);
  const app = await launch(session);
  return { home, session, tray, keychain, app, window: await app.window() };
}

export class Window {
  readonly driver: WebDriver;
  readonly #session: Session;
  #theme = "light";

  constructor(session: Session, driver: WebDriver) {
    this.#session = session;
    this.driver = driver;
  }

  text(): Promise<string> {
    return this.driver.evaluate("return document.body.innerText");
  }

  /** Waits until all of these can be read. */
  async shows(...wanted: (string | RegExp)[]): Promise<void> {
    const check = async () => {
      const text = await this.text();
      const missing = wanted.filter((each) => (typeof each === "string" ? !text.includes(each) : !each.test(text)));
      if (missing.length > 0) throw new Error(`The window does not show ${missing.join(", ")}, but:\n${text}`);
    };
    await until(check, { timeoutMs: 90_000, everyMs: 100 });
  }

  /** Clicks the button or link that a screen reader would call `name`. */
  async click(name: string): Promise<void> {
    const control = `(//button | //a | //summary)[@aria-label="${name}" or not(@aria-label) and normalize-space()="${name}"]`;
    await until(() => this.driver.click(`${control}[not(@aria-disabled="true")]`));
  }

  /** Clicks the switch with this name, and waits until it has been set to `on`. */
  async turn(name: string, on: boolean): Promise<void> {
    await this.click(name);
    const settled = `[aria-label="${name}"][aria-checked=${on}][aria-disabled=false]`;
    await until(() => this.driver.evaluate<boolean>("return !!document.querySelector(arguments[0])", settled));
  }

  /** Allows the command or the settings that the window asks about, in either language, and waits for the card to go. */
  async allow(): Promise<void> {
    await until(() => this.driver.click('//dialog[@class="confirmation"]//button[last()][@aria-disabled="false"]'));
    await until(() => this.driver.evaluate<boolean>("return !document.querySelector('dialog.confirmation')"));
  }

  /** Opens the fold that has this heading above a line about it. */
  async unfold(heading: string): Promise<void> {
    await until(() => this.driver.click(`//summary/strong[.="${heading}"]`));
  }

  /**
   * A real double click by the session's pointer, on the first button with these words. Before its second half, the page
   * gets time to change, and the next such button is brought under the pointer wherever the layout has put it.
   */
  async doubleClick(words: string): Promise<void> {
    const watch = `
      const first = ${NAMED_BUTTON};
      first.scrollIntoView({ block: "center" });
      const { x, y, width, height } = first.getBoundingClientRect();
      new MutationObserver((_, observer) => {
        if (first.isConnected) return;
        observer.disconnect();
        Object.assign(${NAMED_BUTTON}.style, { position: "fixed", left: x + "px", top: y + "px", zIndex: 9 });
      }).observe(document.body, { childList: true, subtree: true });
      window.released = [];
      addEventListener("mouseup", ({ detail, target }) => released.push([detail, target.innerText, target === first]), true);
      return [x + width / 2, y + height / 2].map((place) => String(Math.round(place)));`;
    const place = await this.driver.evaluate<string[]>(watch, words);
    const xdotool = (...args: string[]) => this.#session.start("xdotool", ...args).finished;
    await xdotool("mousemove", "--window", await this.#session.window(), ...place, "click", "1");
    await until(() => this.driver.evaluate<boolean>("return !!document.querySelector('button[style*=fixed]')"));
    await xdotool("click", "1");
    await until(() => this.driver.evaluate<boolean>("return released.length === 2"));
    const second = await this.driver.evaluate<unknown>("return released[1]");
    if (JSON.stringify(second) !== JSON.stringify([2, words, false]))
      throw new Error(`That was no double click onto the next button: ${JSON.stringify(second)}`);
    await this.driver.evaluate("document.querySelector('button[style*=fixed]')?.removeAttribute('style')");
  }

  /** Keeps the shell's answers to a command from the page, until the function that this gives is called. */
  async holdAnswer(command: string): Promise<() => Promise<void>> {
    const script = `
      const [send, ending] = [fetch, "/" + arguments[0]];
      const delivered = new Promise((resolve) => (window.deliver = () => resolve((window.fetch = send))));
      window.fetch = (url, options) => send(url, options).finally(() => url.endsWith(ending) && delivered);`;
    await this.driver.evaluate(script, command);
    return () => this.driver.evaluate("deliver()");
  }

  /** Replaces what is in the fields with these labels. */
  async fill(values: Record<string, string | number>): Promise<void> {
    for (const [label, value] of Object.entries(values)) {
      await until(() => this.driver.click(field(label)));
      await this.driver.press(`${KEYS.control}a`, KEYS.backspace, ...String(value).replaceAll("\n", KEYS.enter));
    }
  }

  /** For a button that ends the app, after which the driver could not answer. */
  async clickAndLeave(name: string): Promise<void> {
    await this.driver.evaluate(`const button = ${NAMED_BUTTON}; setTimeout(() => button.click(), 100)`, name);
  }

  /** For text that the session's keyboard has no keys for. */
  async paste(label: string, text: string): Promise<void> {
    await until(() => this.driver.click(field(label)));
    await this.driver.evaluate("document.execCommand('insertText', false, arguments[0])", text);
  }

  /** Clicks the checkboxes or radio buttons with these labels. */
  async tick(...labels: string[]): Promise<void> {
    for (const label of labels) await until(() => this.driver.click(field(label)));
  }

  /** Waits until this can no longer be read. */
  async loses(unwanted: string): Promise<void> {
    await until(async () => !(await this.text()).includes(unwanted));
  }

  async choose(label: string, option: string): Promise<void> {
    await this.driver.click(`${field(label)}/option[.="${option}"]`);
  }

  /** What is in each field, by label. */
  values(): Promise<Record<string, string>> {
    const pairs =
      "[...document.querySelectorAll('input, textarea, select')].map((field) => [field.labels[0].innerText, field.value])";
    return this.driver.evaluate(`return Object.fromEntries(${pairs})`);
  }

  /** The name of whatever has the keyboard's focus. */
  focused(): Promise<string> {
    return this.driver.evaluate(`return (${NAME_OF})(document.activeElement)`);
  }

  /** Clicks a button, and names what has the focus at the moment when the page first changes. */
  focusedOnClick(name: string): Promise<string> {
    const script = `return new Promise((resolve) => {
      const changed = new MutationObserver(() => resolve((${NAME_OF})(document.activeElement)));
      changed.observe(document.body, { childList: true, subtree: true });
      ${NAMED_BUTTON}.click();
    })`;
    return this.driver.evaluate(script, name);
  }

  async setTheme(theme: "light" | "dark"): Promise<void> {
    this.#theme = theme;
    await this.#session.act("set_theme", theme);
    await until(() => this.driver.evaluate<boolean>(`return matchMedia("(prefers-color-scheme: ${theme})").matches`));
  }

  /**
   * Insists that axe finds nothing wrong with what is on show, and that none of it is cut off at the side. If
   * POSTERN_SCREENSHOTS names a folder, it does so in both themes and saves a picture of each.
   */
  async review(name: string): Promise<void> {
    const folder = process.env.POSTERN_SCREENSHOTS && resolve(REPOSITORY, process.env.POSTERN_SCREENSHOTS);
    if (!folder) return this.#check(name);
    mkdirSync(folder, { recursive: true });
    for (const theme of this.#theme === "light" ? (["dark", "light"] as const) : (["light", "dark"] as const)) {
      await this.setTheme(theme);
      await this.#check(name);
      writeFileSync(join(folder, `${name}-${theme}.png`), await this.driver.screenshot());
    }
  }

  async #check(name: string): Promise<void> {
    if (await this.driver.evaluate("return !window.axe")) await this.driver.evaluate(axe.source);
    const faults = await this.driver.evaluate<string[]>(`
      const main = document.querySelector("main");
      const faults = main.scrollWidth > main.clientWidth ? ["wider than the window"] : [];
      if (/\\{[a-z]+\\}/.test(document.body.innerText)) faults.push("a hole in the wording");
      return axe.run({ resultTypes: ["violations"] }).then(({ violations }) =>
        faults.concat(violations.flatMap(({ id, nodes }) => nodes.map((node) => id + ": " + node.html))));`);
    if (faults.length > 0) throw new Error(`The screen ${name} has faults:\n${faults.join("\n")}`);
  }
}

function field(label: string): string {
  return `//*[@id=//label[.="${label}"]/@for]`;
}
