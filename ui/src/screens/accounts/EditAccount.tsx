import { useCallback, useState } from "preact/hooks";
import { api } from "../../api";
import type { AccountView } from "../../bindings/AccountView";
import { Button } from "../../components/Button";
import { FolderChoices } from "../../components/FolderChoices";
import { Form } from "../../components/Form";
import { Loaded } from "../../components/Loading";
import { Page } from "../../components/Page";
import { say } from "../../words";
import { savedDraft } from "./draft";
import { OAuthButton } from "./OAuthButton";
import { PasswordForm } from "./PasswordForm";

interface Props {
  account: AccountView;
  onDone: () => void;
}

export function EditAccount({ account, onDone }: Props) {
  const { id, oauth, username } = account;
  if (!oauth) {
    return (
      <Page title={say("form.edit")} lead={say("form.lead")}>
        <PasswordForm initial={savedDraft(account)} onDone={onDone} />
      </Page>
    );
  }
  return (
    <Page title={say("accounts.sign_in_again")} lead={username}>
      <OAuthButton form={{ id, provider: oauth, address: username }} onDone={onDone} />
      <div class="row end">
        <Button onClick={onDone}>{say("common.back")}</Button>
      </div>
    </Page>
  );
}

export function EditFolders({ account, onDone }: Props) {
  const load = useCallback(() => api.serverFolders({ account_id: account.id }), [account.id]);
  const [changed, setChanged] = useState<string[] | null>();
  return (
    <Page title={say("folders.title", { account: account.username })} lead={say("folders.lead")}>
      <Loaded load={load}>
        {(folders) => {
          // The settings may spell a name in another way than the server does, so the service says which are meant.
          const saved = account.folders && folders.filter(({ synced }) => synced).map(({ name }) => name);
          const chosen = changed === undefined ? saved : changed;
          const isEmpty = chosen?.length === 0;
          const save = async () => {
            if (!isEmpty) await api.setFolders({ account_id: account.id, folders: chosen }).then(onDone);
          };
          return (
            <Form submit={say("common.save")} onSubmit={save} onCancel={onDone}>
              <div class="card">
                <FolderChoices folders={folders.map(({ name }) => name)} chosen={chosen} onChange={setChanged} />
                {isEmpty && (
                  <p class="small invalid" role="alert">
                    {say("folders.none")}
                  </p>
                )}
              </div>
            </Form>
          );
        }}
      </Loaded>
    </Page>
  );
}
