import { api } from "../../api";
import type { AccountView } from "../../bindings/AccountView";
import type { Restored } from "../../bindings/Restored";
import type { TrashItem } from "../../bindings/TrashItem";
import { Button } from "../../components/Button";
import { Empty } from "../../components/Empty";
import { Loaded } from "../../components/Loading";
import { Failed, Notice } from "../../components/Notice";
import { Page } from "../../components/Page";
import { usePages } from "../../components/paging";
import { focusTitle } from "../../focus";
import { useAction, useNow } from "../../hooks";
import { groupBy, type Some } from "../../lists";
import { accountName, assistantName } from "../../names";
import { tell, tellSetback } from "../../outcomes";
import { say, sayAgo, sayCount } from "../../words";
import { TrashRow } from "./TrashRow";

export function Trash({ accounts }: { accounts: AccountView[] }) {
  return (
    <Page title={say("trash.title")} lead={say("trash.lead")}>
      <Loaded load={api.trash}>{(items) => <Batches items={items} accounts={accounts} />}</Loaded>
    </Page>
  );
}

function Batches({ items, accounts }: { items: TrashItem[]; accounts: AccountView[] }) {
  const [batches, more] = usePages(groupBy(items, ({ batch }) => String(batch)));
  if (items.length === 0) return <Empty screen="trash" />;
  return (
    <>
      {batches.map(([key, batch]) => (
        <Batch key={key} items={batch} accounts={accounts} />
      ))}
      {more}
    </>
  );
}

/** What one assistant deleted in one go. */
function Batch({ items, accounts }: { items: Some<TrashItem>; accounts: AccountView[] }) {
  const [{ deleted_by, deleted_utc }] = items;
  const [shown, more] = usePages(items, deleted_by ? 3 : undefined);
  const restoring = useAction(say("outcome.restore_failed"));
  const now = useNow();
  const title =
    deleted_by && deleted_utc
      ? sayCount("trash.batch", items.length, { who: assistantName(deleted_by), when: sayAgo(deleted_utc, now) })
      : say("trash.unbatched");

  const restoreAll = async () => {
    const { restored, failed } = await api.restoreAll({ ids: items.map(({ id }) => id) });
    const [failure] = failed;
    if (failure) tellSetback({ title: sayCount("trash.failed", failed.length), fault: failure.problem });
    if (restored.length > 0) tell(<RestoredAll restored={restored} />);
    focusTitle();
  };
  return (
    <section class="group">
      <div class="row">
        <h2 class="grow">{title}</h2>
        {items.length > 1 && (
          <Button kind="primary" busy={restoring.busy} onClick={() => restoring.run(restoreAll)}>
            {restoring.busy ? say("trash.restoring") : say("trash.restore_all", { count: items.length })}
          </Button>
        )}
      </div>
      <Failed fault={restoring.fault} />
      <ul class="list">
        {shown.map((item) => (
          <TrashRow key={item.id} item={item} account={accountName(accounts, item.account_id)} />
        ))}
      </ul>
      {more}
    </section>
  );
}

function RestoredAll({ restored }: { restored: Restored[] }) {
  const back = restored.filter(({ to_origin }) => to_origin).length;
  const elsewhere = restored.length - back;
  return (
    <>
      {back > 0 && <Notice tone="good" title={sayCount("trash.restored_all", back)} />}
      {elsewhere > 0 && <Notice tone="info" title={sayCount("trash.restored_elsewhere", elsewhere)} />}
    </>
  );
}
