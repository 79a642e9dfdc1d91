import { api } from "../../api";
import type { AccountView } from "../../bindings/AccountView";
import type { Approved } from "../../bindings/Approved";
import type { RequestView } from "../../bindings/RequestView";
import { Notice } from "../../components/Notice";
import { usePages } from "../../components/paging";
import type { Some } from "../../lists";
import { accountName, assistantName, facts, folderName, senderOf, subjectOf } from "../../names";
import { tell, tellSetback } from "../../outcomes";
import { say, sayCount, sayDate } from "../../words";
import { movesOf } from "./moves";
import { OpenTrash, RequestCard } from "./RequestCard";

interface Props {
  requests: Some<RequestView>;
  accounts: AccountView[];
  settled: boolean;
}

export function DeleteRequest({ requests, accounts, settled }: Props) {
  const messages = requests.flatMap(({ action }) => (action.kind === "delete" ? action.messages : []));
  const { moved, exact } = movesOf(requests);
  // Nothing that an approval might move is left off the list.
  const left = exact ? messages.filter(({ id }) => !moved.has(id)) : messages;
  const flagged = left.filter((line) => line.flagged).length;
  const [shown, more] = usePages(left, 500);

  const approve = () => api.approveAll({ ids: requests.map(({ id }) => id) }).then(report);
  return (
    <RequestCard
      requests={requests}
      icon="trash"
      title={sayCount("approvals.delete", messages.length, { who: assistantName(requests[0].client) })}
      approve={moved.size > 0 ? say("approvals.delete.rest") : sayCount("approvals.delete.approve", left.length)}
      onApprove={approve}
      settled={settled}
    >
      {moved.size > 0 && (
        <Notice
          tone="info"
          title={sayCount(exact ? "approvals.delete.moved" : "approvals.delete.moved_at_most", moved.size)}
        />
      )}
      {flagged > 0 && <Notice tone="warning" title={sayCount("approvals.delete.flagged", flagged)} />}
      <p>{say("approvals.delete.body")}</p>
      <ul class="list compact" tabIndex={0} aria-label={say("approvals.delete.list")}>
        {shown.map((line) => (
          <li key={line.id}>
            <strong class="one-line" title={line.subject}>
              <bdi>{subjectOf(line)}</bdi>
            </strong>
            <p class="row small muted">
              <bdi class="grow one-line" title={line.sender}>
                {senderOf(line)}
              </bdi>
              {facts(
                line.flagged && say("mail.flagged"),
                accountName(accounts, line.account_id),
                folderName(line.folder),
                sayDate(line.date_utc),
              )}
            </p>
          </li>
        ))}
      </ul>
      {more}
    </RequestCard>
  );
}

function report({ done, failed, still_waiting }: Approved): void {
  const [failure] = failed;
  const moved = sayCount("approvals.delete.done", done);
  if (still_waiting) {
    tellSetback({ title: say("outcome.approval_failed"), body: say("approvals.delete.rest_waits", { moved }) });
  } else if (failure) {
    const title = sayCount("approvals.delete.failed", failed.length);
    tellSetback({ title, fault: failure.problem });
  }
  if (!still_waiting && (done > 0 || !failure)) tell(<Notice tone="good" title={moved} action={<OpenTrash />} />);
}
