/** The official MCP client, with results parsed. */
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { onCleanup } from "./cleanup.ts";
import { startedByItsAssistant } from "./stand-in.ts";
import { awaitReleaseAfterKill, pathFromPrograms } from "./system.ts";
import { until } from "./until.ts";

export type Arguments = Record<string, unknown>;

export interface Summary {
  id: string;
  account_id: string;
  folder: string;
  subject: string;
  sender: string;
  recipients_to: unknown;
  date_utc: string;
  is_read: boolean;
  is_replied: boolean;
  attachments: { filename: string; content_type: string; size_bytes: number }[];
  snippet?: string;
  body_text?: string;
}

export interface Coverage {
  account_id: string;
  state: "syncing" | "stale" | "unreadable" | "window" | "paused" | "updating" | "attachments" | "embedding";
  messages?: number;
  note: string;
}

export interface Page<T = Summary> {
  total_count: number;
  offset: number;
  limit: number;
  results: T[];
  closest?: T[];
  coverage?: Coverage[];
}

export interface Saved extends Page<{ filename: string; path: string; content_type: string; size_bytes: number }> {
  note?: string;
}

export interface AccountFolders {
  account_id: string;
  state: string;
  last_sync_utc: string | null;
  folders: { folder: string; role?: string; total: number; unread: number }[];
}

export async function connectStdio(program: string, given: string[], env: Record<string, string>): Promise<Assistant> {
  return connectCommand(startedByItsAssistant([program, ...given]), env);
}

/** As `connectStdio`, with no stand-in between this process and the command. */
export async function connectCommand([command, ...args]: string[], env: Record<string, string>): Promise<Assistant> {
  const transport = new StdioClientTransport({ command, args, env, cwd: env.HOME, stderr: "pipe" });
  const assistant = new Assistant();
  transport.stderr?.on("data", (chunk) => (assistant.stderr += chunk));
  return assistant.open(transport);
}

export function connectHttp(url: string, token: string): Promise<Assistant> {
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  return new Assistant().open(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
}

export class Assistant {
  readonly client = new Client({ name: "postern-tests", version: "1.0.0" });
  /** What a stdio server has logged. */
  stderr = "";

  async open(transport: Transport): Promise<this> {
    onCleanup(() => this.close());
    await this.client.connect(transport).catch((cause: unknown) => {
      throw new Error(`The MCP handshake failed:\n${this.stderr}`, { cause });
    });
    return this;
  }

  /** The process of a stdio server. */
  get pid(): number {
    const { transport } = this.client;
    if (transport instanceof StdioClientTransport && transport.pid !== null) return transport.pid;
    throw new Error("No server of this client's own is running");
  }

  close(): Promise<void> {
    return this.client.close();
  }

  /** Kills the stdio server, and waits until it holds nothing. */
  async crash(): Promise<void> {
    process.kill(this.pid, "SIGKILL");
    await this.close();
    awaitReleaseAfterKill();
  }

  /** The result as it came, error or not. */
  async raw(name: string, args: Arguments = {}): Promise<CallToolResult> {
    return (await this.client.callTool({ name, arguments: args })) as CallToolResult;
  }

  /** The JSON of a call that must succeed. */
  async call<T = Page>(name: string, args: Arguments = {}): Promise<T> {
    const result = await this.raw(name, args);
    if (result.isError) throw new Error(`${name} failed: ${textOf(result)}`);
    return JSON.parse(textOf(result)) as T;
  }

  /** The text of a call that must fail. */
  async error(name: string, args: Arguments = {}): Promise<string> {
    const result = await this.raw(name, args);
    if (!result.isError) throw new Error(`${name} should have failed, but gave: ${textOf(result)}`);
    return textOf(result);
  }

  /** `search_emails`, with the largest page unless told otherwise. */
  search(args: Arguments = {}): Promise<Page> {
    return this.call("search_emails", { limit: 100, ...args });
  }

  /** The subjects that a search finds, sorted by name. */
  async subjects(args: Arguments = {}): Promise<string[]> {
    return (await this.search(args)).results.map((summary) => summary.subject).sort();
  }

  /** The one message that a search must find. */
  async find(args: Arguments): Promise<Summary> {
    const { results } = await this.search(args);
    if (results.length !== 1) throw new Error(`${JSON.stringify(args)} found ${results.length} messages, not one`);
    return results[0];
  }

  /** `download_attachments`, with paths that this process can open. */
  async download(args: Arguments): Promise<Saved> {
    const saved = await this.call<Saved>("download_attachments", args);
    return { ...saved, results: saved.results.map((file) => ({ ...file, path: pathFromPrograms(file.path) })) };
  }

  accounts(): Promise<Page<AccountFolders>> {
    return this.call("list_accounts_and_folders");
  }

  /** Waits until answers no longer say that mail is still syncing. */
  async synced(timeoutMs = 60_000): Promise<void> {
    const isDone = async () => !(await this.search({ limit: 1 })).coverage?.some(({ state }) => state === "syncing");
    await until(isDone, { timeoutMs });
  }
}

export function textOf(result: CallToolResult): string {
  return result.content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n");
}
