import type { ComponentChildren } from "preact";
import type { Fault } from "../api";
import { useAction } from "../hooks";
import { say } from "../words";
import { Button } from "./Button";
import { Failed } from "./Notice";

interface Props {
  /** The words on the button, and those while it is busy. */
  submit: string;
  busy?: string;
  cancel?: string;
  onSubmit: (form: HTMLFormElement) => Promise<unknown>;
  onCancel?: () => void;
  /** Whether leaving stops a submit that is under way. If not, Cancel is off for that long. */
  stoppable?: boolean;
  /** A button that deals with a fault, where trying again would not. */
  remedy?: (fault: Fault) => ComponentChildren;
  /** Another way on, at the start of the row of buttons. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

/** What was typed stays where it is when submitting fails. */
export function Form({
  submit,
  busy = submit,
  cancel = say("common.cancel"),
  onSubmit,
  onCancel,
  stoppable = false,
  remedy,
  aside,
  children,
}: Props) {
  const action = useAction();
  return (
    <form
      class="stack"
      noValidate
      onSubmit={(event) => {
        event.preventDefault();
        action.run(() => onSubmit(event.currentTarget));
      }}
    >
      {children}
      <Failed fault={action.fault} action={action.fault && remedy?.(action.fault)} />
      <div class="row form-buttons">
        <div class="grow">{aside}</div>
        {onCancel && (
          <Button disabled={action.busy && !stoppable} onClick={onCancel}>
            {cancel}
          </Button>
        )}
        <Button kind="primary" submit busy={action.busy}>
          {action.busy ? busy : submit}
        </Button>
      </div>
    </form>
  );
}
