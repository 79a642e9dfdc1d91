/** A request that is cut short goes on waiting with what is left, and everyone is told what really happened. */
import { expect, test } from "vitest";
import { form, startApp } from "../setup/app.ts";
import { until, type Fate } from "../support/index.ts";
import { ALICE, news, Scene, TRASH, type Approved } from "./scene.ts";

/** Cursor has asked to delete six messages, and all of them wait. */
async function withRequest() {
  const scene = await Scene.withTrash({ INBOX: news(6) }, { delete_limit_per_hour: 0 });
  await scene.delete();
  const [{ id }] = await scene.requests();
  const check = () => scene.cursor.call<{ note: string }>("check_request", { request_id: id });
  const approve = async () => (await scene.home.json<Approved>("approvals", "approve", id))[0];
  return { scene, id, check, approve };
}

/** Approves the request, and kills the app when the server has made the second move and not yet said so. */
async function crashDuringApproval(scene: Scene, id: string): Promise<void> {
  const stalled = scene.network.stallAt(/^UID MOVE/, 2);
  const approving = scene.home.run("approvals", "approve", id);
  const release = await stalled;
  await until(async () => (await scene.alice.list(TRASH)).length === 2);
  await scene.app.program.stop("SIGKILL");
  await approving;
  release();
  scene.app = await startApp(scene.home);
  await scene.app.synced();
}

test("after a restart half-way, approving again moves the rest and reports no failure", async () => {
  const { scene, id, check, approve } = await withRequest();
  await crashDuringApproval(scene, id);
  expect((await scene.requests())[0].moved).toHaveLength(2);

  expect(await approve()).toMatchObject({ done: 6, failed: [], still_waiting: false });
  expect(await check()).toMatchObject({ state: "approved", result: { moved_count: 6, failed_count: 0 } });
  expect(await scene.trashed()).toEqual(news(6));
});

test("after a restart half-way, rejecting says how many had moved", async () => {
  const { scene, id, check } = await withRequest();
  await crashDuringApproval(scene, id);
  await scene.home.json("approvals", "reject", id);

  expect(await check()).toMatchObject({ state: "rejected", result: { moved_count: 2 } });
  expect((await check()).note).not.toContain("nothing was done");
  expect([(await scene.trashed()).length, (await scene.cursor.subjects()).length]).toEqual([2, 4]);
});

test.each<Fate>(["undelivered", "unanswered"])("a move that is %s leaves the rest waiting", async (fate) => {
  const { scene, id, check, approve } = await withRequest();
  let moves = 0;
  scene.network.intercept = (command) => (command.startsWith("UID MOVE") && ++moves === 3 ? fate : "passed");
  const { stdout } = await scene.home.run("approvals", "approve", id);
  expect(await check()).toMatchObject({ state: "waiting" });
  expect(JSON.parse(stdout)).toMatchObject({ still_waiting: true });

  await scene.app.synced();
  const [request] = await scene.requests();
  expect(request.fault).toMatchObject({ code: "unreachable" });
  expect(request.moved).toHaveLength((await scene.alice.list(TRASH)).length);
  expect(await approve()).toMatchObject({ done: 6, failed: [], still_waiting: false });
  expect([await scene.trashed(), await scene.requests()]).toEqual([news(6), []]);
});

test("Pause stops an approved delete, and the rest can be approved later", async () => {
  const { scene, id, approve } = await withRequest();
  const stalled = scene.network.stallAt(/^UID MOVE/, 2);
  const approving = scene.home.run("approvals", "approve", id);
  const release = await stalled;
  await scene.home.json("pause");
  release();
  expect(JSON.parse((await approving).stdout)).toMatchObject({ done: 2, still_waiting: true });
  expect(await scene.alice.list(TRASH)).toHaveLength(2);

  await scene.home.json("resume");
  expect(await approve()).toMatchObject({ done: 6, failed: [] });
});

test("an approval with the server down fails, and the request says why", async () => {
  const { scene, id, approve } = await withRequest();
  scene.network.goDown();
  expect(await scene.home.run("approvals", "approve", id)).toMatchObject({ code: 1 });
  expect(await scene.requests()).toMatchObject([{ id, moved: [], fault: { code: "unreachable" } }]);
  scene.network.down = false;
  expect(await approve()).toMatchObject({ done: 6 });
});

test("an approval moves nothing in another mailbox that has since got the account's id", async () => {
  const { scene, id } = await withRequest();
  const bob = await scene.addMailbox("bob", { INBOX: ["Salary"] });
  await scene.app.call("save_account", form(bob, { id: ALICE }));
  await scene.app.call("create_trash_folder", ALICE);
  expect(await scene.seenAfterSync()).toEqual(["Salary"]);

  await scene.home.run("approvals", "approve", id);
  expect(await bob.subjects("INBOX")).toEqual(["Salary"]);
});

test("a move that never reached the server is not in the activity log", async () => {
  const { scene, id } = await withRequest();
  scene.network.intercept = (command) => (command.startsWith("UID MOVE") ? "undelivered" : "passed");
  await scene.home.run("approvals", "approve", id);
  await scene.app.synced();
  await scene.home.json("approvals", "reject", id);

  const outcomes = (await scene.home.json<{ outcome: string }>("activity")).map(({ outcome }) => outcome);
  expect(outcomes).toContain("rejected");
  expect(outcomes).not.toContain("approved");
});
