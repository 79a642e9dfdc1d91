import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Outcomes } from "./Outcomes";

/** A screen's heading. It takes the focus when it appears, so that a screen reader says where the owner is. */
export function Title({ children }: { children: string }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children}
    </h1>
  );
}

interface Props {
  title: string;
  lead: string;
  actions?: ComponentChildren;
  children: ComponentChildren;
}

export function Page({ title, lead, actions, children }: Props) {
  return (
    <div class="page">
      <header>
        <div class="row">
          <Title>{title}</Title>
          {actions}
        </div>
        <p class="muted">{lead}</p>
      </header>
      <Outcomes />
      {children}
    </div>
  );
}
