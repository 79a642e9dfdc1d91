import type { RequestView } from "../../bindings/RequestView";

/**
 * The messages that earlier approvals of these requests have moved. After a lost connection or a restart, they include
 * one that was on its way, until a sync shows whether it arrived. Only a stop by the owner leaves no such doubt.
 */
export function movesOf(requests: RequestView[]): { moved: Set<string>; exact: boolean } {
  return {
    moved: new Set(requests.flatMap(({ moved }) => moved)),
    exact: requests.every(({ moved, fault }) => moved.length === 0 || fault?.code === "not_allowed"),
  };
}
