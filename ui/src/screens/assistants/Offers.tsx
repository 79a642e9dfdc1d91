import { api } from "../../api";
import type { AssistantView } from "../../bindings/AssistantView";
import { Button } from "../../components/Button";
import { Tile } from "../../components/Icon";
import { Failed } from "../../components/Notice";
import { useAction } from "../../hooks";
import { assistantName } from "../../names";
import { say } from "../../words";

/** An assistant leaves no trace until it has been run, so the most common one is offered even without. */
export function isAtHand({ assistant, installed }: AssistantView): boolean {
  return installed || assistant === "claude-desktop" || assistant === "other";
}

type OnConnected = (client: string) => void;

/** The assistants that are not connected. */
export function Offers({ views, onConnected }: { views: AssistantView[]; onConnected: OnConnected }) {
  const [atHand, absent] = [views.filter(isAtHand), views.filter((view) => !isAtHand(view))];
  const list = (some: AssistantView[]) => (
    <ul class="list">
      {some.map((view) => (
        <Offer key={view.assistant} view={view} onConnected={onConnected} />
      ))}
    </ul>
  );
  if (views.length === 0) return null;
  return (
    <section class="group">
      <h2>{say("assistants.add")}</h2>
      {atHand.length > 0 && list(atHand)}
      {absent.length > 0 && (
        <details class="fold">
          <summary>{say("assistants.absent")}</summary>
          {list(absent)}
        </details>
      )}
    </section>
  );
}

function Offer({ view, onConnected }: { view: AssistantView; onConnected: OnConnected }) {
  const { assistant, client, installed, has_shell } = view;
  const connecting = useAction();
  const name = assistantName(client);
  const isManual = assistant === "other";
  const connect = () => api.connect({ assistant }).then(() => onConnected(client));
  return (
    <li>
      <div class="row">
        <Tile name={isManual ? "link" : "assistants"} />
        <div class="grow">
          <h3>{name}</h3>
          <p class="small muted">
            {say(isManual ? "assistants.other.about" : installed ? "assistants.found" : "assistants.not_found")}
          </p>
          {has_shell && <p class="small caution">{say(isManual ? "assistants.shell.maybe" : "assistants.shell")}</p>}
        </div>
        <Button
          kind={installed && !isManual ? "primary" : "plain"}
          label={say("assistants.connect.named", { assistant: name })}
          busy={connecting.busy}
          onClick={() => connecting.run(connect)}
        >
          {say("assistants.connect")}
        </Button>
      </div>
      <Failed fault={connecting.fault} />
    </li>
  );
}
