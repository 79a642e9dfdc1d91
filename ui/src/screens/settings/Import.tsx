import { api } from "../../api";
import type { ImportReport } from "../../bindings/ImportReport";
import { Button } from "../../components/Button";
import { Card } from "../../components/Card";
import { Failed, Notice } from "../../components/Notice";
import { useAction, useSuccess } from "../../hooks";
import { say } from "../../words";

export function Import() {
  const [report, setReport] = useSuccess<ImportReport>();
  const importing = useAction();
  const choose = () => {
    setReport(null);
    importing.run(() => api.importConfig().then(setReport));
  };
  const button = (
    <Button busy={importing.busy} onClick={choose}>
      {say("import.choose")}
    </Button>
  );
  return (
    <Card title={say("import.title")} about={say("import.about")} actions={button}>
      <Failed fault={importing.fault} />
      {report && (
        <Notice tone="info" title={say(report.accounts.length > 0 ? "import.done" : "import.empty")}>
          <ul class="bullets">
            {report.accounts.map(({ id, outcome, trash_folder_dropped, detail }) => (
              <li key={id}>
                {say(`import.${outcome}`, { account: id })} {trash_folder_dropped && say("import.trash_dropped")}
                {detail && (
                  <p class="small" lang="en">
                    {detail}
                  </p>
                )}
              </li>
            ))}
          </ul>
        </Notice>
      )}
      {report?.file_holds_passwords && <Notice tone="warning" title={say("import.passwords")} />}
    </Card>
  );
}
