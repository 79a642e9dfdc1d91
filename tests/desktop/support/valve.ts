/** A relay to a loopback port that can hold back what the server sends, so that a passing state stays to be seen. */
import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { freePort, LOOPBACK, onCleanup } from "../../support/index.ts";

export interface Valve {
  port: number;
  /** Lets about this many more bytes through. */
  allow(bytes: number): void;
  /** How many clients are connected. */
  connections(): number;
}

export async function startValve(serverPort: number): Promise<Valve> {
  const upstreams = new Set<Socket>();
  let allowance = Infinity;

  const relay = createServer((client) => {
    const upstream = connect(serverPort, LOOPBACK);
    upstreams.add(upstream);
    client.pipe(upstream);
    upstream.on("data", (chunk) => {
      client.write(chunk);
      allowance -= chunk.length;
      if (allowance <= 0) upstream.pause();
    });
    const end = () => {
      upstreams.delete(upstream);
      upstream.destroy();
      client.end();
    };
    for (const socket of [client, upstream]) socket.on("error", end).on("close", end);
  });
  const port = await freePort();
  await once(relay.listen(port, LOOPBACK), "listening");
  onCleanup(() => {
    relay.close();
    for (const upstream of upstreams) upstream.destroy();
  });

  const allow = (bytes: number) => {
    allowance = bytes;
    for (const upstream of upstreams) upstream.resume();
  };
  return { port, allow, connections: () => upstreams.size };
}
