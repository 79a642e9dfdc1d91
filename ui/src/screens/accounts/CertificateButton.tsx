import { useState } from "preact/hooks";
import { api } from "../../api";
import type { AccountForm } from "../../bindings/AccountForm";
import { Button } from "../../components/Button";
import { Confirm } from "../../components/Confirm";
import { useAction } from "../../hooks";
import { say } from "../../words";

interface Props {
  server: Pick<AccountForm, "host" | "port" | "security">;
  onTrust: (fingerprint: string) => void;
}

/** Shows the fingerprint of a certificate that this computer does not trust, so that the owner can. */
export function CertificateButton({ server: { host, port, security }, onTrust }: Props) {
  const [fingerprint, setFingerprint] = useState<string | null>(null);
  const fetching = useAction();
  const show = () => fetching.run(() => api.serverCertificate({ host, port, security }).then(setFingerprint));
  return (
    <>
      <Button busy={fetching.busy} onClick={show}>
        {say(fetching.fault ? "common.retry" : "certificate.show")}
      </Button>
      {fingerprint && (
        <Confirm
          title={say("certificate.title", { host })}
          body={say("certificate.body")}
          confirm={say("certificate.trust")}
          onConfirm={() => Promise.resolve(fingerprint).then(onTrust)}
          onClose={() => setFingerprint(null)}
        >
          <div class="field">
            <strong>{say("certificate.fingerprint")}</strong>
            <p class="quoted fingerprint">{fingerprint}</p>
          </div>
        </Confirm>
      )}
    </>
  );
}
