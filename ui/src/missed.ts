import { api, onChange } from "./api";
import { tellSetback } from "./outcomes";
import { say } from "./words";

/** Shows what came of work that an earlier window asked for, and was closed before it could hear. */
export function showMissed(): void {
  const collect = async () => {
    for (const { title, fault } of await api.takeMissed()) {
      const body = title === "outcome.too_late" ? say("outcome.too_late.body") : undefined;
      tellSetback({ title: say(title), body, fault });
    }
  };
  void onChange(() => void collect()).then(collect);
}
