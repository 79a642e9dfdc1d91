import { api } from "../../api";
import { Button } from "../../components/Button";
import { Failed, Notice } from "../../components/Notice";
import { useAction } from "../../hooks";
import { say } from "../../words";

/** On every screen for as long as the pause lasts, so that it is not forgotten. */
export function Paused() {
  const resuming = useAction();
  const resume = (
    <Button onClick={() => resuming.run(() => api.setPaused({ paused: false }))}>{say("pause.resume")}</Button>
  );
  return (
    <div class="banner stack">
      <Notice tone="warning" title={say("pause.paused")} action={resume} />
      <Failed fault={resuming.fault} />
    </div>
  );
}
