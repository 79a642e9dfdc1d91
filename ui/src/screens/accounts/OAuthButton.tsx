import { api } from "../../api";
import type { SignInForm } from "../../bindings/SignInForm";
import { Button } from "../../components/Button";
import { Failed, Notice } from "../../components/Notice";
import { useAction } from "../../hooks";
import { goTo } from "../../route";
import { say } from "../../words";
import { useSignIn } from "./signIn";

interface Props {
  form: SignInForm;
  /** Whether there is a client id for the provider. */
  available?: boolean;
  onDone: () => void;
}

export function OAuthButton({ form, available = true, onDone }: Props) {
  const signing = useAction();
  const provider = say(`oauth.${form.provider}`);
  const { run, cancel } = useSignIn(onDone);

  if (!available) {
    const settings = <Button onClick={() => goTo("settings")}>{say("settings.open")}</Button>;
    return (
      <Notice tone="warning" title={say("problem.no_oauth_client")} action={settings}>
        <p>{say("problem.no_oauth_client.advice")}</p>
      </Notice>
    );
  }
  const signIn = () => run((attempt) => api.signIn(form, attempt));
  return (
    <>
      <div class="next-step row">
        <p class="grow" role="status">
          {say(signing.busy ? "oauth.waiting" : "oauth.about", { provider })}
        </p>
        <Button kind={signing.busy ? "plain" : "primary"} onClick={signing.busy ? cancel : () => signing.run(signIn)}>
          {signing.busy ? say("common.cancel") : say("oauth.sign_in", { provider })}
        </Button>
      </div>
      <Failed fault={signing.fault} />
    </>
  );
}
