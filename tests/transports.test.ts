/** Every way from an assistant to the service, with the official clients. */
import { copyFileSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPClientTransport, type Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { beforeAll, describe, expect, test } from "vitest";
import {
  connectStdio,
  createHome,
  downloadedUids,
  freePort,
  HAS_FILE_MODES,
  isListening,
  jsonLines,
  LOOPBACK,
  message,
  programPath,
  startDovecot,
  until,
  type Assistant,
  type Config,
  type Dovecot,
  type Home,
  type Mailbox,
  type Page,
} from "./support/index.ts";
import { bearer, connectNewest, connectSse, killServerOf, post, rpc, startStranger } from "./transports/clients.ts";

const SUBJECT = "Grüße aus 東京";
const MENU = Buffer.from(Array.from({ length: 200_000 }, (_, index) => index % 251));

let server: Dovecot;
let alice: Mailbox;

beforeAll(async () => {
  server = await startDovecot();
  alice = await server.addUser("alice");
  await alice.put("INBOX", message({ subject: SUBJECT, attachments: [{ filename: "Menü.bin", content: MENU }] }));
});

async function syncedHome(config: Config = {}): Promise<Home> {
  const home = createHome({ accounts: [alice.account()], ...config });
  await home.sync();
  return home;
}

function endpointFiles(home: Home): string[] {
  const run = join(home.dir, "run");
  return readdirSync(run).flatMap((name) => (name.endsWith(".json") ? [join(run, name)] : []));
}

/** A success, a tool error and a protocol error each arrive as what they are. */
async function expectWorking(assistant: Assistant): Promise<void> {
  expect(assistant.client.getInstructions()).toContain("untrusted");
  expect((await assistant.client.listTools()).tools.map(({ name }) => name)).toContain("search_emails");
  const result = await assistant.raw("search_emails", { query: "東京" });
  expect(result.structuredContent).toMatchObject({ total_count: 1, results: [{ subject: SUBJECT }] });
  expect(result.content).toEqual([{ type: "text", text: JSON.stringify(result.structuredContent) }]);
  expect(await assistant.error("search_emails", { account: "nobody" })).toContain("alice");
  await expect(assistant.raw("send_mail")).rejects.toMatchObject({ code: -32602 });
}

async function expectWorkingIn2026(client: Client): Promise<void> {
  expect(client.getNegotiatedProtocolVersion()).toBe("2026-07-28");
  expect(client.getServerVersion()).toMatchObject({ name: "postern" });
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("search_emails");
  const result = await client.callTool({ name: "search_emails", arguments: { query: "東京" } });
  expect(result.structuredContent).toMatchObject({ total_count: 1, results: [{ subject: SUBJECT }] });
  expect(await client.callTool({ name: "search_emails", arguments: { account: "nobody" } })).toMatchObject({
    isError: true,
  });
  await expect(client.callTool({ name: "send_mail" })).rejects.toMatchObject({ code: -32602 });
}

describe("stdio", () => {
  test("serves both revisions", async () => {
    const home = await syncedHome();
    await expectWorking(await home.connect());
    const transport = new StdioClientTransport({
      command: programPath("postern"),
      args: ["serve"],
      env: home.env,
      stderr: "ignore",
    });
    await expectWorkingIn2026(await connectNewest(transport));
  });

  test("answers what it was asked, writes nothing else to stdout, and ends with its input", async () => {
    const program = (await syncedHome({ log_level: "debug" })).start("postern", "serve");
    program.child.stdin.end(
      `\uFEFF${rpc(1, "ping")}\r\njunk\r\n${rpc(2, "tools/call", { name: "search_emails" })}\r\n`,
    );
    const { code, stdout } = await program.finished;
    expect(jsonLines(stdout)).toMatchObject([
      { id: 1, result: {} },
      { error: { code: -32700 } },
      { id: 2, result: { structuredContent: { total_count: 1 } } },
    ]);
    expect(code).toBe(0);
  });

  test("five started at once share one service, which fetches each message once", async () => {
    const bob = await server.addUser("bob");
    const uids = await bob.putAll("INBOX", [message({ subject: "One" }), message({ subject: "Two" })]);
    const home = createHome({ accounts: [bob.account()] });
    const assistants = await Promise.all(Array.from({ length: 5 }, () => home.connect()));
    await Promise.all(assistants.map((assistant) => assistant.synced()));
    for (const assistant of assistants) expect(await assistant.subjects()).toEqual(["One", "Two"]);
    expect(endpointFiles(home)).toHaveLength(1);
    expect(downloadedUids(bob.commands()).sort()).toEqual(uids);
  });

  test("when the one with the service is killed, another takes over and keeps syncing", async () => {
    const carol = await server.addUser("carol");
    await carol.put("INBOX", message({ subject: "Before" }));
    const home = createHome({ accounts: [carol.account()] });
    const first = await home.connect();
    await first.synced();
    const alive = [first, ...(await Promise.all(Array.from({ length: 4 }, () => home.connect())))];

    while (alive.length > 1) {
      await killServerOf(alive.shift()!);
      const answers = await Promise.all(alive.map((assistant) => assistant.subjects()));
      expect(answers).toEqual(alive.map(() => ["Before"]));
    }
    await carol.put("INBOX", message({ subject: "After" }));
    await until(async () => expect(await alive[0].subjects()).toEqual(["After", "Before"]));
  });

  test("when the one with the service is closed, another takes over", async () => {
    const home = await syncedHome();
    const first = await home.connect();
    await first.synced();
    const second = await home.connect();
    await first.close();
    expect(await second.subjects()).toEqual([SUBJECT]);
  });
});

describe("http and sse", () => {
  test("http serves both revisions, and has no /sse", async () => {
    const service = await (await syncedHome()).serveHttp();
    await expectWorking(await service.connect());
    const transport = new StreamableHTTPClientTransport(new URL(service.url), {
      requestInit: { headers: bearer(service) },
    });
    await expectWorkingIn2026(await connectNewest(transport));
    expect((await fetch(new URL("/sse", service.url), { headers: bearer(service) })).status).toBe(404);
  });

  test("an http client carries on after a restart", async () => {
    const home = await syncedHome();
    const service = await home.serveHttp();
    const assistant = await service.connect();
    expect((await service.program.stop()).code).toBe(0);
    await home.serveHttp();
    expect(await assistant.subjects()).toEqual([SUBJECT]);
  });

  test("sse serves the older transport, with /mcp and the shim beside it", async () => {
    const home = await syncedHome({ transport: "sse" });
    const service = await home.serveHttp();
    await expectWorking(await connectSse(service));
    await expectWorking(await service.connect());
    await expectWorking(await home.connectShim());
  });

  test("sse clients are told http_base_url, and an open stream does not prevent a clean stop", async () => {
    const service = await createHome({ transport: "sse", http_base_url: "https://mail.example/postern" }).serveHttp();
    const stream = (await fetch(new URL("/sse", service.url), { headers: bearer(service) })).body!.getReader();
    expect(Buffer.from((await stream.read()).value!).toString()).toContain(
      "data: https://mail.example/postern/message?",
    );
    expect((await service.program.stop()).code).toBe(0);
  });

  test("no token or a wrong one gets 401, and a foreign Host or Origin 403", async () => {
    const service = await createHome({ transport: "sse" }).serveHttp();
    for (const path of ["/mcp", "/sse", "/message"]) {
      const status = async (headers: Record<string, string>) => (await post(service.port, path, headers)).status;
      expect(await status({})).toBe(401);
      expect(await status({ Authorization: `Bearer ${service.token}x` })).toBe(401);
      expect(await status({ Authorization: `Bearer ${service.token.slice(0, -1)}` })).toBe(401);
      expect(await status({ ...bearer(service), Host: `evil.example:${service.port}` })).toBe(403);
      expect(await status({ ...bearer(service), Origin: "https://evil.example" })).toBe(403);
    }
    expect((await post(service.port, "/mcp", { ...bearer(service), Host: `localhost:${service.port}` })).status).toBe(
      200,
    );
  });

  test("without http_bearer_token the endpoint is still not open", async () => {
    const home = await syncedHome({ http_bearer_token: undefined });
    const { port } = await home.serveHttp();
    for (const Authorization of ["", "Bearer", "Bearer default"]) {
      expect((await post(port, "/mcp", { Authorization })).status).toBe(401);
    }
    expect(await (await home.connectShim()).subjects()).toEqual([SUBJECT]);
  });

  test("on every interface any Host is accepted, but token and Origin are still checked", async () => {
    const home = await syncedHome({ http_addr: `:${await freePort()}` });
    const service = await home.serveHttp();
    const status = async (headers: object) =>
      (await post(service.port, "/mcp", { Host: "postern.example", ...headers })).status;
    expect(await status(bearer(service))).toBe(200);
    expect(await status({})).toBe(401);
    expect(await status({ ...bearer(service), Origin: "http://postern.example" })).toBe(403);
    expect(await (await home.connectShim()).subjects()).toEqual([SUBJECT]);
  });

  test("an oversized request is refused with the limit, directly and through the shim", async () => {
    const home = await syncedHome();
    const service = await home.serveHttp();
    const args = { query: "x".repeat(2_000_000) };
    const answer = await post(
      service.port,
      "/mcp",
      bearer(service),
      rpc(1, "tools/call", { name: "search_emails", arguments: args }),
    );
    expect(answer).toEqual({ status: 413, body: expect.stringContaining("1048576 bytes") });
    const shim = await home.connectShim();
    await expect(shim.search(args)).rejects.toThrow("1048576 bytes");
    expect(await shim.subjects()).toEqual([SUBJECT]);
  });

  test("a port that is taken is an error that names it, and nothing is sent there", async () => {
    const port = await freePort();
    const stranger = await startStranger(port);
    const home = createHome({ transport: "http", http_addr: `${LOOPBACK}:${port}` });
    const { code, stderr } = await home.run("serve");
    expect(code).toBeGreaterThan(0);
    expect(stderr).toContain(String(port));
    expect(await (await home.connectShim()).error("search_emails")).toContain("not running");
    expect(stranger.connections).toBe(0);
  });

  test("a debug log holds neither tokens nor mail", async () => {
    const service = await (await syncedHome({ transport: "sse", log_level: "debug" })).serveHttp();
    await expectWorking(await service.connect());
    await expectWorking(await connectSse(service));
    await post(service.port, "/mcp", { Authorization: "Bearer almost-right" });
    const { stderr } = await service.program.stop();
    expect(stderr).toContain("refused an MCP request");
    for (const secret of [service.token, "almost-right", "Grüße"]) expect(stderr).not.toContain(secret);
  });
});

describe("download links", () => {
  async function linkFrom(assistant: Assistant): Promise<string> {
    const { id } = await assistant.find({});
    return (await assistant.call<Page<{ url: string }>>("get_download_link", { email_id: id })).results[0].url;
  }

  test("are offered only when fileserver_port is set, from the first tool list on", async () => {
    const tools = async (config: Config) =>
      (await (await createHome(config).connect()).client.listTools()).tools.map(({ name }) => name);
    expect(await tools({})).not.toContain("get_download_link");
    expect(await tools({ fileserver_port: await freePort() })).toContain("get_download_link");
  });

  test("yield the attachment once, with no token, and survive a HEAD", async () => {
    const port = await freePort();
    const url = await linkFrom(await (await syncedHome({ fileserver_port: port })).connect());
    expect(url).toMatch(new RegExp(`^http://localhost:${port}/download/[\\w-]{43}$`));
    expect((await fetch(url, { method: "HEAD" })).status).toBe(200);

    const download = await fetch(url);
    expect(download.headers.get("content-disposition")).toMatch(/^attachment; .*Men%C3%BC\.bin$/);
    expect(download.headers.get("x-content-type-options")).toBe("nosniff");
    expect(Buffer.from(await download.arrayBuffer()).equals(MENU)).toBe(true);
    expect((await fetch(url)).status).toBe(404);
  });

  test("die when their message is deleted", async () => {
    const dave = await server.addUser("dave");
    await dave.createFolder("Postern Trash");
    await dave.put("INBOX", message({ attachments: [{ filename: "a.txt", content: "text" }] }));
    const home = await syncedHome({
      accounts: [dave.account({ trash_folder: "Postern Trash" })],
      fileserver_port: await freePort(),
    });
    const assistant = await home.connect();
    const url = await linkFrom(assistant);
    expect((await fetch(url, { method: "HEAD" })).status).toBe(200);
    await assistant.call("delete_mail", { email_id: (await assistant.find({})).id });
    expect((await fetch(url)).status).toBe(404);
  });
});

describe("the shim", () => {
  test("serves both revisions, past any proxy in its environment", async () => {
    const home = await syncedHome();
    await home.serveHttp();
    const port = await freePort();
    const proxy = await startStranger(port);
    for (const name of ["http_proxy", "HTTP_PROXY", "ALL_PROXY"]) home.env[name] = `http://${LOOPBACK}:${port}`;

    await expectWorking(await home.connectShim("mail"));
    await expectWorkingIn2026(
      await connectNewest(new StdioClientTransport({ command: programPath("postern-mcp"), env: home.env })),
    );
    expect(proxy.connections).toBe(0);
  });

  test("says the same about itself and its tools with no service as the service does", async () => {
    const home = createHome({});
    const describes = async ({ client }: Assistant) => [
      client.getServerVersion(),
      client.getServerCapabilities(),
      client.getInstructions(),
      await client.listTools(),
    ];
    const alone = await describes(await home.connectShim());
    expect(alone).toEqual(await describes(await (await home.serveHttp()).connect()));
  });

  test("outlives a crash, and gives no token to whoever has the port next", async () => {
    const home = await syncedHome();
    const service = await home.serveHttp();
    const shim = await home.connectShim();
    expect(await shim.subjects()).toEqual([SUBJECT]);
    if (HAS_FILE_MODES) expect(statSync(endpointFiles(home)[0]).mode & 0o777).toBe(0o600);

    await service.program.stop("SIGKILL");
    // Wine closes a program's port a moment after the program has gone.
    await until(async () => !(await isListening(service.port)));
    const stranger = await startStranger(service.port);
    expect(readFileSync(endpointFiles(home)[0], "utf8")).toContain(`:${service.port}`);
    await shim.client.listTools();
    expect(await shim.error("search_emails")).toContain("Postern is not running");

    home.writeConfig({ accounts: [alice.account()] });
    await home.serveHttp();
    expect(await shim.subjects()).toEqual([SUBJECT]);
    expect(stranger.connections).toBe(0);
  });

  test("finds the service without POSTERN_HOME, and without the XDG variables that the service had", async () => {
    const home = await syncedHome();
    delete home.env.POSTERN_HOME;
    for (const kind of ["CONFIG", "DATA", "STATE"]) home.env[`XDG_${kind}_HOME`] = join(home.root, kind);
    await (await home.connect("--config", home.configPath)).synced();
    const shim = await connectStdio(programPath("postern-mcp"), [], { HOME: home.root });
    expect(await shim.subjects()).toEqual([SUBJECT]);
  });

  test("--config picks one of two services", async () => {
    const home = await syncedHome();
    writeFileSync(join(home.root, "other.yaml"), "accounts: []\ndatabase:\n  path: other/mail.db\n");
    await (await home.connect("--config", "other.yaml")).accounts();
    await (await home.connect()).accounts();
    expect((await (await home.connectShim("--config", "other.yaml")).accounts()).total_count).toBe(0);
    expect((await (await home.connectShim()).accounts()).total_count).toBe(1);
  });

  test("an unknown --client is refused with what to do", async () => {
    const home = await syncedHome();
    await home.serveHttp();
    const shim = await home.connectShim("--client", "nobody");
    expect(await shim.error("search_emails")).toMatch(/no assistant named "nobody".*connect this assistant/);
  });

  test("starts the app beside it, hidden and apart from its own pipes", async () => {
    const home = createHome({});
    await (await home.serveHttp()).program.stop();
    writeFileSync(join(home.dir, "run/desktop-ran"), "");
    const [shim, app] = ["postern-mcp", "postern-desktop"].map((name) => join(home.root, name));
    copyFileSync(programPath("postern-mcp"), shim);
    const script = '#!/bin/sh\nfacts=$(readlink /proc/$$/fd/[012])\necho "$@" $facts >"$0.started"\n';
    writeFileSync(app, script, { mode: 0o755 });

    await connectStdio(shim, [], home.env);
    await until(() => expect(readFileSync(`${app}.started`, "utf8")).toBe("--hidden /dev/null /dev/null /dev/null\n"));
  });

  test("gives the app the desktop session of its last start, and none of one assistant's forum variables", async () => {
    const home = createHome({});
    await (await home.serveHttp()).program.stop();
    const env = { DISPLAY: ":77", LANG: "ja_JP.UTF-8", LD_PRELOAD: "other.so" };
    writeFileSync(join(home.dir, "run/desktop-ran"), JSON.stringify({ version: 1, env }));
    const [shim, app] = ["postern-mcp", "postern-desktop"].map((name) => join(home.root, name));
    copyFileSync(programPath("postern-mcp"), shim);
    const script = '#!/bin/sh\necho "$DISPLAY|$LANG|$LD_PRELOAD|$SWARM_AGENT_NAME" >"$0.started"\n';
    writeFileSync(app, script, { mode: 0o755 });

    await connectStdio(shim, ["forum"], { ...home.env, SWARM_AGENT_NAME: "Mine" });
    await until(() => expect(readFileSync(`${app}.started`, "utf8")).toBe(":77|C.UTF-8||\n"));
  });

  test("shows the service that its assistant has started, before any call", async () => {
    const home = createHome({});
    await home.json("clients", "add", "new");
    await home.serveHttp();
    const lastSeen = async () => (await home.json("clients")).find(({ name }) => name === "new")!.last_seen;
    expect(await lastSeen()).toBeNull();
    await home.connectShim("--client", "new");
    await until(async () => expect(await lastSeen()).not.toBeNull());
  });

  test("explains its command line", async () => {
    const run = (...args: string[]) => createHome().start("postern-mcp", ...args).finished;
    expect(await run("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("--client <NAME>") });
    expect(await run("--version")).toMatchObject({ code: 0, stdout: expect.stringMatching(/^postern-mcp \d/) });
    expect(await run("--clinet", "x")).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining("--client") });
  });
});
