import { useLayoutEffect, useRef } from "preact/hooks";
import { api } from "../../api";
import { tellSetback } from "../../outcomes";
import { say } from "../../words";

interface SignIn {
  /** `save` resolves to whether the account was saved. */
  run: (save: (attempt: string) => Promise<boolean>) => Promise<void>;
  cancel: () => void;
}

/** A sign-in that is cancelled when its form goes, whichever way the owner leaves it. */
export function useSignIn(onSaved: () => void): SignIn {
  const running = useRef<AbortController | null>(null);
  useLayoutEffect(() => () => running.current?.abort(), []);

  const run: SignIn["run"] = async (save) => {
    const attempt = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const { signal } = (running.current = new AbortController());
    signal.onabort = () => void api.cancelSignIn(attempt);
    const saved = await save(attempt)
      .catch((error: unknown) => {
        // The owner has given it up, so why it would have failed is no news.
        if (signal.aborted) return false;
        throw error;
      })
      .finally(() => (running.current = null));
    if (!saved) return;
    if (signal.aborted) tellSetback({ title: say("outcome.too_late"), body: say("outcome.too_late.body") });
    else onSaved();
  };
  return { run, cancel: () => running.current?.abort() };
}
