/**
 * The end-to-end harness. A typical test:
 *
 *     const server = await startDovecot();
 *     const alice = await server.addUser("alice");
 *     await alice.put("INBOX", message({ subject: "Lunch" }));
 *     const home = createHome({ accounts: [alice.account({ id: "work" })] });
 *     await home.sync();
 *     const assistant = await home.connect();
 *     expect(await assistant.subjects({ query: "lunch" })).toEqual(["Lunch"]);
 *
 * What a test starts is stopped and erased after that test; what `beforeAll` starts, after the file.
 */
export * from "./assistant.ts";
export * from "./bus.ts";
export * from "./cleanup.ts";
export * from "./commands.ts";
export * from "./corpus.ts";
export * from "./courier.ts";
export * from "./cyrus.ts";
export * from "./decrypting.ts";
export * from "./dovecot.ts";
export * from "./home.ts";
export * from "./mailbox.ts";
export * from "./message.ts";
export * from "./network.ts";
export * from "./ports.ts";
export * from "./program.ts";
export * from "./sealed.ts";
export * from "./shadow.ts";
export * from "./system.ts";
export * from "./until.ts";
