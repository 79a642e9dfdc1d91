import { useLayoutEffect, useState } from "preact/hooks";
import { focusTitle } from "../focus";
import { currentOutcomes, dismiss, onOutcomes, type Setback } from "../outcomes";
import { say } from "../words";
import { Button } from "./Button";
import { Details, FaultNotice, Notice } from "./Notice";

/** The latest outcomes, pinned to the top of whichever screen is on show. */
export function Outcomes() {
  const [outcomes, setOutcomes] = useState(currentOutcomes);
  useLayoutEffect(() => onOutcomes(setOutcomes), []);
  if (outcomes.length === 0) return null;
  // A new key makes a new element, which a screen reader reads out even if the words are the same.
  return (
    <div class="pinned stack">
      {outcomes.map((outcome) => (
        <div class="stack" key={outcome.number}>
          {"notice" in outcome ? (
            outcome.notice
          ) : (
            <SetbackNotice {...outcome.setback} onDismiss={() => dismiss(outcome)} />
          )}
        </div>
      ))}
    </div>
  );
}

function SetbackNotice({ title, body, fault, onDismiss }: Setback & { onDismiss: () => void }) {
  const close = () => {
    focusTitle();
    onDismiss();
  };
  const button = <Button onClick={close}>{say("common.dismiss")}</Button>;
  if (fault && !title) return <FaultNotice fault={fault} action={button} />;
  const text = body ?? (fault && say(`problem.${fault.code}`));
  return (
    <Notice tone={fault ? "trouble" : "warning"} title={title} action={button}>
      {text && <p>{text}</p>}
      {fault && <Details fault={fault} />}
    </Notice>
  );
}
