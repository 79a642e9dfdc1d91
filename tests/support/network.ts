/** A network between Postern and a server, on loopback, that can be slow or fail. */
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { onCleanup } from "./cleanup.ts";
import { LOOPBACK } from "./ports.ts";

/** What becomes of a command: it is passed on, or the connection is cut before it arrives or before its answer does. */
export type Fate = "passed" | "undelivered" | "unanswered";

export class Network {
  port = 0;
  /** All that clients have sent, as Latin-1. */
  sent = "";
  /** How many bytes the server has sent. */
  received = 0;
  /** While true, connections stay open and nothing comes back, as after a laptop's sleep. */
  silent = false;
  /** While true, new connections end at once. */
  down = false;
  /** The time that a round trip takes. */
  delayMs = 0;
  /**
   * For each connection, the longest chain of a command sent after an answer had come. Commands that are sent
   * together count once, provided that `delayMs` keeps their answers from overtaking them.
   */
  roundTrips: number[] = [];
  /** Sees each chunk from the server, and returns what to pass on. Returning less than it got cuts the connection. */
  filter: (chunk: string) => string = (chunk) => chunk;
  /** Sees each command, without its tag. For plain text only. */
  intercept?: (command: string) => Fate;
  readonly servers = new Set<Socket>();
  /** While it is set, what the server sends waits here. */
  held?: (() => unknown)[];

  /** Ends the connections that are open, and refuses new ones until `down` is false again. */
  goDown(): void {
    this.down = true;
    this.servers.forEach((server) => server.destroy());
  }

  /**
   * Lets the `nth` command that matches reach the server, and then holds back all answers: a server as slow as the
   * test needs. Resolves at that moment, with a function that lets the answers through. For plain text only.
   */
  stallAt(pattern: RegExp, nth = 1): Promise<() => void> {
    let seen = 0;
    const release = () => {
      const held = this.held ?? [];
      this.held = undefined;
      held.forEach((deliver) => deliver());
    };
    return new Promise((resolve) => {
      this.intercept = (command) => {
        if (pattern.test(command) && ++seen === nth) {
          this.held = [];
          resolve(release);
        }
        return "passed";
      };
    });
  }

  /** The connections that are open now stay open and never hear anything again. New ones work. */
  deaden(): void {
    this.servers.forEach((server) => server.removeAllListeners("data").removeAllListeners("close"));
  }
}

export async function startNetwork(serverPort: number): Promise<Network> {
  const network = new Network();
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, (client) => {
    if (network.down) return client.destroy();
    const server = connect({ host: LOOPBACK, port: serverPort, noDelay: true });
    sockets.add(client).add(server);
    network.servers.add(server);
    relay(network, client, server);
  });
  await new Promise<void>((resolve) => listener.listen(0, LOOPBACK, resolve));
  onCleanup(() => {
    listener.close();
    sockets.forEach((socket) => socket.destroy());
  });
  network.port = (listener.address() as AddressInfo).port;
  return network;
}

function relay(network: Network, client: Socket, server: Socket): void {
  const { delayMs, roundTrips } = network;
  const own = roundTrips.push(0) - 1;
  const later = (step: () => unknown) => {
    if (network.held) network.held.push(step);
    else if (delayMs > 0) setTimeout(step, delayMs);
    else step();
  };
  let answered = 0;
  let unfinished = "";
  /** The tag of the command whose answer is to be lost, and what has come since. */
  let doomed: { tag: string; swallowed: string } | undefined;

  client.setEncoding("latin1").on("error", () => server.destroy());
  server.setEncoding("latin1").on("error", () => client.destroy());
  client.on("close", () => server.end());
  server.on("close", () => later(() => client.end()));

  client.on("data", (chunk: string) => {
    network.sent += chunk;
    roundTrips[own] = answered + 1;
    if (!network.intercept) return server.write(chunk, "latin1");
    const lines = (unfinished + chunk).split("\r\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) {
      if (doomed || !server.writable) return;
      const [tag, ...command] = line.split(" ");
      const fate = network.intercept(command.join(" "));
      if (fate === "unanswered") doomed = { tag, swallowed: "" };
      if (fate === "undelivered") server.end();
      else server.write(`${line}\r\n`, "latin1");
    }
  });

  server.on("data", (chunk: string) => {
    network.received += chunk.length;
    if (network.silent) return;
    if (doomed) {
      doomed.swallowed += chunk;
      if (`\n${doomed.swallowed}`.includes(`\n${doomed.tag} `)) server.destroy();
      return;
    }
    const [passed, trip] = [network.filter(chunk), roundTrips[own]];
    later(() => {
      answered = trip;
      client.write(passed, "latin1");
    });
    if (passed.length < chunk.length) server.destroy();
  });
}
