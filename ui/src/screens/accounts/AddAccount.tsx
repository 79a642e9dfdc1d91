import { useState } from "preact/hooks";
import { api } from "../../api";
import type { Discovery } from "../../bindings/Discovery";
import { Button } from "../../components/Button";
import { Field } from "../../components/Field";
import { Form } from "../../components/Form";
import { Notice } from "../../components/Notice";
import { Page } from "../../components/Page";
import { say } from "../../words";
import { blankDraft, foundDraft } from "./draft";
import { OAuthButton } from "./OAuthButton";
import { PasswordForm } from "./PasswordForm";
import { Steps } from "./Steps";

/** The address first, since it says which server to use and what the provider wants. Then the way in. */
export function AddAccount({ onDone }: { onDone: () => void }) {
  const [address, setAddress] = useState("");
  const [next, setNext] = useState<Discovery | "manual" | null>(null);
  const back = () => setNext(null);

  if (next === "manual") {
    return (
      <Page key="manual" title={say("form.add")} lead={say("form.lead")}>
        <PasswordForm initial={blankDraft(address.trim())} onDone={onDone} onBack={back} />
      </Page>
    );
  }
  if (next) return <SignIn found={next} onDone={onDone} onBack={back} />;

  const manual = (
    <Button kind="quiet" onClick={() => setNext("manual")}>
      {say("add.manual")}
    </Button>
  );
  return (
    <Page title={say("form.add")} lead={say("add.lead")}>
      <Form
        submit={say("add.continue")}
        busy={say("add.looking")}
        onSubmit={() => api.findServer({ address }).then(setNext)}
        onCancel={onDone}
        stoppable
        aside={manual}
      >
        <Field name="address" label={say("add.address")} value={address} onInput={setAddress} focused />
      </Form>
    </Page>
  );
}

function SignIn({ found, onDone, onBack }: { found: Discovery; onDone: () => void; onBack: () => void }) {
  const { address, provider, server, oauth } = found;
  // With no server found, nothing is known against a password.
  const password = server ? found.password : "account";
  return (
    <Page title={provider ? say("add.sign_in.at", { provider }) : say("add.sign_in")} lead={address}>
      {!server && (
        <Notice tone="info" title={say("add.not_found")}>
          <p>{say("add.not_found.body")}</p>
        </Notice>
      )}
      {oauth?.available && !password && <Steps steps={found.steps} />}
      {/* Where a password works too, a missing client id is nothing that the owner needs to know. */}
      {oauth && (oauth.available || !password) && (
        <OAuthButton
          form={{ id: null, provider: oauth.provider, address }}
          available={oauth.available}
          onDone={onDone}
        />
      )}
      {oauth?.available && password && <h2>{say("add.or_password")}</h2>}
      {password && <Steps steps={found.steps} />}
      {password ? (
        <PasswordForm initial={foundDraft(found)} found={found} kind={password} onDone={onDone} onBack={onBack} />
      ) : (
        <div class="row end">
          <Button onClick={onBack}>{say("common.back")}</Button>
        </div>
      )}
    </Page>
  );
}
