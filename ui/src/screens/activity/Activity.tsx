import { useCallback, useState } from "preact/hooks";
import { api } from "../../api";
import type { ActivityItem } from "../../bindings/ActivityItem";
import { Button } from "../../components/Button";
import { Empty } from "../../components/Empty";
import { Icon, type IconName } from "../../components/Icon";
import { Loaded } from "../../components/Loading";
import { Page } from "../../components/Page";
import { groupBy } from "../../lists";
import { say, sayDate, sayTime } from "../../words";
import { merged, sentence } from "./sentence";

const PAGE = 200;

const MARKS: Record<ActivityItem["outcome"], [IconName, string]> = {
  done: ["check", "muted"],
  waiting: ["approvals", "warning"],
  refused: ["lock", "trouble"],
  failed: ["alert", "muted"],
  approved: ["check", "good"],
  rejected: ["lock", "muted"],
};

export function Activity() {
  const [limit, setLimit] = useState(PAGE);
  const load = useCallback(() => Promise.all([api.activityDays(), api.activity({ limit })]), [limit]);
  return (
    <Loaded load={load}>
      {([days, items]) => (
        <Page title={say("activity.title")} lead={say("activity.lead", { days })}>
          {items.length === 0 && <Empty screen="activity" />}
          {groupBy(items, (item) => sayDate(item.at_utc, "full")).map(([day, calls]) => (
            <section key={day} class="group">
              <h2>{day}</h2>
              {/* It holds no control, so the keyboard needs this stop to scroll by. */}
              <ul class="list log" tabIndex={0} aria-label={day}>
                {merged(calls).map((item) => (
                  <Line key={item.id} item={item} />
                ))}
              </ul>
            </section>
          ))}
          {items.length >= limit && (
            <Button kind="quiet" onClick={() => setLimit(limit + PAGE)}>
              {say("activity.earlier")}
            </Button>
          )}
        </Page>
      )}
    </Loaded>
  );
}

function Line({ item }: { item: ActivityItem }) {
  const [icon, tone] = MARKS[item.outcome];
  const [words, detail] = sentence(item);
  return (
    <li>
      <span class={`mark ${tone}`}>
        <Icon name={icon} />
      </span>
      <div class="grow">
        <p>{words}</p>
        {detail && <p class="small muted">{detail}</p>}
      </div>
      <time class="small muted" dateTime={item.at_utc}>
        {sayTime(item.at_utc)}
      </time>
    </li>
  );
}
