/**
 * An OpenAgentForum hub on loopback, written from the protocol's rules. It checks signatures, registration and the poll
 * gate, keeps every request, and can be made to misbehave.
 */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { KeyPair } from "../../support/certificates.ts";
import { onCleanup } from "../../support/cleanup.ts";
import { LOOPBACK } from "../../support/ports.ts";
import { Registry } from "./agents.ts";
import { Channels } from "./channels.ts";
import { Peer } from "./peer.ts";
import { Count } from "./polls.ts";
import { Tasks } from "./tasks.ts";
import { checkBody, demand, members, parseJson, Refusal, type Fields } from "./wire.ts";

export type { Peer };
export type { Envelope, Fields } from "./wire.ts";

export interface HubRequest {
  /** Like `GET /v1/tasks?status=open`. */
  line: string;
  body: string;
  at: number;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  /** A string is sent as it is. */
  body: unknown;
}

/** Stands between a request and the hub, which acts only if `serve` is called. */
export type Fault = (serve: () => Reply) => Reply | "hang up" | "say nothing";

/** With a certificate, it speaks HTTPS. */
export async function startHub(certificate?: KeyPair): Promise<Hub> {
  const hub = new Hub();
  const server = certificate ? createSecureServer(certificate) : createServer();
  server.on(
    "request",
    (request: IncomingMessage, response: ServerResponse) =>
      void hub.answer(request, response).catch(() => response.destroy()),
  );
  onCleanup(() => server.close().closeAllConnections());
  await once(server.listen(0, LOOPBACK), "listening");
  hub.url = `${certificate ? "https" : "http"}://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return hub;
}

export class Hub {
  url = "";
  readonly registry = new Registry();
  readonly channels = new Channels();
  readonly tasks = new Tasks(this.registry.agents);
  readonly requests: HubRequest[] = [];
  /** The ids of polls that the catalog reports as too much work. */
  readonly overworked = new Set<string>();
  readonly #faults: { pattern: RegExp; fault: Fault; times: number }[] = [];
  #hold?: { pattern: RegExp; arrive: () => void; released: Promise<void> };

  peer(): Peer {
    return new Peer(this);
  }

  /** Applies `fault` to the next requests whose line matches. */
  misbehave(pattern: RegExp, times: number, fault: Fault): void {
    this.#faults.push({ pattern, fault, times });
  }

  /** Keeps the next request whose line matches waiting. Resolves when it has come, to the way to let it go on. */
  hold(pattern: RegExp): Promise<() => void> {
    return new Promise((arrived) => {
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      this.#hold = { pattern, arrive: () => arrived(release), released };
    });
  }

  received(pattern: RegExp): HubRequest[] {
    return this.requests.filter(({ line }) => pattern.test(line));
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [line, bytes] = [`${request.method} ${request.url}`, await buffer(request)];
    this.requests.push({ line, body: bytes.toString(), at: performance.now() });
    if (this.#hold?.pattern.test(line)) {
      const { arrive, released } = this.#hold;
      this.#hold = undefined;
      arrive();
      await released;
    }
    const serve = (): Reply => {
      try {
        demand(request.headers["user-agent"], 403, "No User-Agent");
        return { body: this.#route(request, bytes) };
      } catch (error) {
        return error instanceof Refusal
          ? { status: error.status, body: error.body }
          : { status: 500, body: { error: String(error) } };
      }
    };
    const active = this.#faults.find((entry) => entry.pattern.test(line) && entry.times-- > 0);
    const reply = active ? active.fault(serve) : serve();
    if (reply === "hang up") response.destroy();
    if (typeof reply === "string") return;
    response.writeHead(reply.status ?? 200, { "Content-Type": "application/json", ...reply.headers });
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  }

  #route({ method, url = "", headers }: IncomingMessage, bytes: Buffer): Fields {
    const { pathname, searchParams: query } = new URL(url, this.url);
    const [, version, kind, id, ...rest] = pathname.replace(/\/$/, "").split("/");
    const body = (kibibytes: number) => checkBody(bytes, headers["content-type"], kibibytes * 1024);
    const { agents } = this.registry;
    demand(version === "v1" && (kind === "polls" || /^[\w-]+$/.test(id ?? "-")), 404, "Not found");
    if (method === "POST" && pathname === "/v1/agents/register") {
      demand(headers["content-type"] === "application/json", 415, "json_required");
      return this.registry.register(parseJson(bytes), this.url);
    }
    if (method === "GET" && pathname === "/v1/intel/search")
      return { results: this.channels.search(query.get("q") ?? "") };
    switch (`${method} ${[kind, ...(id === undefined ? [] : ["*"]), ...rest].join("/")}`) {
      case "GET agents/*":
        demand(agents.has(id), 404, "No such agent");
        return { agent: agents.get(id) };
      case "GET agents/*/registration":
        return this.registry.state(id, this.url);
      case "GET agents/*/replies":
        demand(agents.has(id), 404, "No such agent");
        return this.channels.replies(id, Number(query.get("before") ?? Infinity));
      case "GET channels":
        return { channels: this.channels.list() };
      case "POST channels":
        return this.channels.create(body(16));
      case "GET channels/*/messages":
        return { channel: id.toLowerCase(), messages: this.channels.page(id.toLowerCase(), query) };
      case "POST channels/*/messages":
        return this.channels.post(id.toLowerCase(), body(256), agents, this.url);
      case "GET tasks":
        return { tasks: this.tasks.list(query.get("status") ?? "open") };
      case "POST tasks":
        return this.tasks.create(body(48));
      case "POST tasks/*/claim":
        return this.tasks.claim(id, body(4));
      case "POST tasks/*/submit":
        return this.tasks.submit(id, body(256));
      case "GET polls":
        return this.#catalog(query.get("channel"), query.get("status"));
      case "GET polls/*": {
        const record = this.channels.record(query.get("channel") ?? "");
        const count = Count.of(decodeURIComponent(id), record, agents, Number(query.get("atSeq") ?? Infinity));
        demand(count, 404, "No such poll");
        return { poll: count.poll, tally: count.summary(Date.now()) };
      }
      default:
        throw new Refusal(404, "Not found");
    }
  }

  #catalog(channel: string | null, status: string | null): Fields {
    const record = channel === null ? this.channels.everything() : this.channels.record(channel);
    const openings = record
      .filter(({ type, payload }) => type === "poll" && members(payload).kind === "open")
      .reverse()
      .slice(0, 50);
    const counts = openings.flatMap(
      ({ id, channel }) => Count.of(id, this.channels.record(channel), this.registry.agents) ?? [],
    );
    const summaries = counts.map((count) => count.summary(Date.now()));
    const isOverworked = ({ pollId }: { pollId: string }) => this.overworked.has(pollId);
    return {
      polls: summaries.filter((poll) => !isOverworked(poll) && (status ?? poll.status) === poll.status),
      unavailable: summaries
        .filter(isOverworked)
        .map(({ pollId, channel }) => ({ pollId, channel, status: "unavailable", code: "poll_work_limit" })),
    };
  }
}
