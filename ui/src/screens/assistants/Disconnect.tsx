import { useState } from "preact/hooks";
import { api, toFault } from "../../api";
import type { AssistantView } from "../../bindings/AssistantView";
import type { ClientView } from "../../bindings/ClientView";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { Notice } from "../../components/Notice";
import { focusTitle } from "../../focus";
import { useAction } from "../../hooks";
import { assistantName } from "../../names";
import { tell, tellSetback } from "../../outcomes";
import { say, sayCount } from "../../words";

/** The button, which asks first if saved attachments would be deleted. */
export function Disconnect({ client, view }: { client: ClientView; view: AssistantView | undefined }) {
  const [asking, setAsking] = useState(false);
  const action = useAction();
  const assistant = assistantName(client.name);

  const disconnect = async () => {
    const title = say("disconnect.done", { assistant });
    try {
      await (view ? api.disconnect({ assistant: view.assistant }) : api.removeClient({ name: client.name }));
      tell(
        <Notice tone="good" title={title}>
          <p>{say("disconnect.limits")}</p>
        </Notice>,
      );
    } catch (error) {
      const fault = toFault(error);
      // With this fault the access has ended all the same.
      tellSetback(fault.code === "assistant_config" ? { title, body: say("disconnect.entry_left"), fault } : { fault });
    }
    focusTitle();
  };
  return (
    <>
      <Button
        label={say("assistants.disconnect.named", { assistant })}
        busy={action.busy}
        onClick={() => (client.saved_files > 0 ? setAsking(true) : action.run(disconnect))}
      >
        {say("assistants.disconnect")}
      </Button>
      {asking && (
        <Confirm
          title={say("disconnect.title", { assistant })}
          body={sayCount("disconnect.files", client.saved_files)}
          confirm={say("disconnect.confirm")}
          onConfirm={disconnect}
          onClose={() => setAsking(false)}
        >
          <p class="muted">{say("disconnect.limits")}</p>
        </Confirm>
      )}
    </>
  );
}
