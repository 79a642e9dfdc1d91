import type { ComponentChildren } from "preact";
import { Button } from "../../components/Button";
import { Logo, Tile } from "../../components/Icon";
import { Outcomes } from "../../components/Outcomes";
import { Title } from "../../components/Page";
import { say } from "../../words";

const PROMISES = [
  ["lock", "welcome.password"],
  ["shield", "welcome.safe"],
  ["undo", "welcome.control"],
] as const;

export function Welcome({ onStart, notice }: { onStart: () => void; notice: ComponentChildren }) {
  return (
    <div class="hero">
      <Outcomes />
      {notice}
      <Logo size={72} />
      <Title>{say("welcome.title")}</Title>
      <p class="muted">{say("welcome.lead")}</p>
      <ul class="promises">
        {PROMISES.map(([icon, key]) => (
          <li key={key}>
            <Tile name={icon} />
            <div>
              <h2>{say(key)}</h2>
              <p class="muted">{say(`${key}.body`)}</p>
            </div>
          </li>
        ))}
      </ul>
      <Button kind="primary" onClick={onStart}>
        {say("welcome.start")}
      </Button>
    </div>
  );
}
