import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api } from "../../api";
import type { AssistantView } from "../../bindings/AssistantView";
import type { ClientView } from "../../bindings/ClientView";
import { Button } from "../../components/Button";
import { Switch } from "../../components/choices";
import { Icon, Tile } from "../../components/Icon";
import { FaultNotice, Notice } from "../../components/Notice";
import { useNow } from "../../hooks";
import { assistantName } from "../../names";
import { say, sayAgo } from "../../words";
import { Disconnect } from "./Disconnect";
import { reachOf, summary } from "./grant";
import { ManualSettings } from "./ManualSettings";

const QUESTIONS = ["assistants.ask.week", "assistants.ask.find", "assistants.ask.reply"] as const;

interface Props {
  client: ClientView;
  /** An assistant that was added on the command line has none. */
  view: AssistantView | undefined;
  /** Whether it has just been connected or edited, by a button that has gone since. */
  focused: boolean;
  onEdit: () => void;
}

/** An assistant that has a grant. */
export function AssistantCard({ client, view, focused, onEdit }: Props) {
  const { grant, last_seen } = client;
  const assistant = assistantName(client.name);
  const named = (action: string) => say("common.named", { action, name: assistant });
  const [isNew] = useState(!last_seen);
  const now = useNow();
  const isManual = view?.assistant === "other";
  const lostEntry = view && !view.connected && !view.forum;
  const seesMail = reachOf(grant) !== "none";

  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => {
    if (!focused) return;
    heading.current?.focus();
    heading.current?.scrollIntoView({ block: "center" });
  }, [focused]);

  return (
    <section class="card" aria-label={assistant}>
      <div class="row">
        <Tile name={view && !isManual ? "assistants" : "link"} />
        <div class="grow">
          <h2 ref={heading} tabIndex={-1}>
            {assistant}
          </h2>
          {last_seen && !lostEntry ? (
            <p class="small connected">
              <Icon name="check" />
              {say("assistants.last_seen", { when: sayAgo(last_seen, now) })}
            </p>
          ) : (
            <p class="small muted">{say(lostEntry ? "assistants.lost" : "assistants.unseen")}</p>
          )}
        </div>
        <Disconnect client={client} view={view} />
      </div>
      {view?.fault && <FaultNotice fault={view.fault} />}
      {view && !isManual && !last_seen && !lostEntry && (
        <Notice tone="info" title={say("assistants.restart", { assistant })}>
          <p>{say("assistants.restart.body")}</p>
        </Notice>
      )}
      {isNew && last_seen && seesMail && (
        <Notice tone="good" title={say("assistants.ready", { assistant })}>
          <ul class="bullets">
            {QUESTIONS.map((key) => (
              <li key={key}>{say(key)}</li>
            ))}
          </ul>
        </Notice>
      )}
      {isManual && <ManualSettings />}
      {seesMail && (
        <div class="card-foot">
          <Switch
            label={say("assistants.delete")}
            name={named(say("assistants.delete"))}
            hint={say("assistants.delete.hint")}
            on={grant.may_delete}
            onChange={(may_delete) =>
              api.changeGrant({ name: client.name, before: grant, after: { ...grant, may_delete } })
            }
          />
        </div>
      )}
      <div class="row card-foot">
        <p class="grow muted">{summary(grant)}</p>
        <Button kind="quiet" label={named(say("grant.change"))} onClick={onEdit}>
          {say("grant.change")}
        </Button>
      </div>
    </section>
  );
}
