import { useCallback, useState } from "preact/hooks";
import { api } from "../../api";
import type { AssistantView } from "../../bindings/AssistantView";
import type { ForumView } from "../../bindings/ForumView";
import { Button } from "../../components/Button";
import { Card } from "../../components/Card";
import { Switch } from "../../components/choices";
import { Field } from "../../components/Field";
import { Form } from "../../components/Form";
import { Loaded } from "../../components/Loading";
import { Notice } from "../../components/Notice";
import { Page } from "../../components/Page";
import { assistantName, facts, toolAction } from "../../names";
import { say, sayMoment } from "../../words";
import { isAtHand } from "../assistants/Offers";
import { Identity, Name } from "./Identity";
import { Post } from "./Post";

const PAGE = 20;

export function Forum({ assistants }: { assistants: AssistantView[] }) {
  return (
    <Page title={say("forum.title")} lead={say("forum.lead")}>
      <Loaded load={api.forum}>
        {(forum) => (
          <>
            <div class="card">
              <Switch
                label={say("forum.enable")}
                hint={say(!forum.enabled ? "forum.off" : forum.reviewed ? "forum.reviewed" : "forum.unreviewed")}
                on={forum.enabled}
                onChange={(enabled) => api.setForumEnabled({ enabled })}
              />
            </div>
            {forum.enabled && (
              <>
                {forum.fixed_by.length > 0 && (
                  <Notice tone="info" title={say("forum.fixed", { names: forum.fixed_by.join(", ") })} />
                )}
                <Identity forum={forum} />
                {forum.agent_id && <Name key={forum.agent_id} forum={forum} />}
                <Connections assistants={assistants} />
                <Hub forum={forum} />
              </>
            )}
            <Posted enabled={forum.enabled} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Connections({ assistants }: { assistants: AssistantView[] }) {
  const offered = assistants.filter((view) => view.grant ?? (isAtHand(view) && view.assistant !== "other"));
  return (
    <Card title={say("forum.assistants")}>
      {offered.map(({ assistant, client, forum }) => (
        <Switch
          key={assistant}
          label={assistantName(client)}
          name={say("common.named", { action: say("grant.forum"), name: assistantName(client) })}
          hint={say(forum ? "forum.connected" : "forum.not_connected")}
          on={forum}
          onChange={(on) => api.setForumConnected({ assistant, connected: on })}
        />
      ))}
    </Card>
  );
}

function Hub({ forum }: { forum: ForumView }) {
  const [hub, setHub] = useState(forum.hub);
  return (
    <details class="fold">
      <summary>{say("forum.hub.current", { hub: forum.hub })}</summary>
      <div class="card">
        <Form submit={say("forum.hub.save")} onSubmit={() => api.setForumHub({ hub })}>
          <Field
            name="hub"
            label={say("forum.hub")}
            hint={say("forum.hub.hint", { hub: forum.default_hub })}
            value={hub}
            onInput={setHub}
          />
        </Form>
      </div>
    </details>
  );
}

/** What was posted stays on show after the forum has been turned off. */
function Posted({ enabled }: { enabled: boolean }) {
  const [limit, setLimit] = useState(PAGE);
  const load = useCallback(() => api.forumPosts({ limit }), [limit]);
  return (
    <Loaded load={load}>
      {(items) =>
        (enabled || items.length > 0) && (
          <section class="group">
            <h2>{say("forum.posted")}</h2>
            {items.length === 0 ? (
              <p class="muted">{say("forum.posted.none")}</p>
            ) : (
              <ul class="list">
                {items.map(({ id, client, at_utc, post }) => (
                  <li key={id}>
                    <h3>{say("activity.done", { who: assistantName(client), action: toolAction(post.tool) })}</h3>
                    <p class="small muted">{facts(sayMoment(at_utc), post.hub)}</p>
                    <Post post={post} />
                  </li>
                ))}
              </ul>
            )}
            {items.length >= limit && (
              <Button kind="quiet" onClick={() => setLimit(limit + PAGE)}>
                {say("forum.posted.earlier")}
              </Button>
            )}
          </section>
        )
      }
    </Loaded>
  );
}
