import { createHome, type Config } from "../../support/index.ts";
import { openDesktop } from "./window.ts";

/** The window on its Assistants screen, with every account synced and Claude Desktop connected. */
export async function openWithClaude(config: Config) {
  const desktop = await openDesktop(createHome(config));
  const { window, home } = desktop;
  await window.shows(new RegExp(`(Up to date[^]*){${config.accounts?.length}}`));
  await window.click("Assistants");
  await window.click("Connect Claude Desktop");
  await window.shows("Sees all your mail");
  const claude = await home.connectShim("--client", "claude-desktop");
  // The card grows when Claude first connects, and a click at that moment would miss its button.
  await claude.client.listTools();
  await window.shows("Claude Desktop has connected");
  return { ...desktop, claude };
}
