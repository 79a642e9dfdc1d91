/*
 * `assistant COMMAND...` runs the command as Codex runs a server: as its child, in a job object that nothing may leave.
 * When this program ends, Windows ends every process in the job. Tests copy it under the name that they need.
 */
#include <windows.h>
#include <shlwapi.h>

int main(void) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
  HANDLE job = CreateJobObjectW(NULL, NULL);
  if (!SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits)) return 125;

  STARTUPINFOW startup = {
      .cb = sizeof startup,
      .dwFlags = STARTF_USESTDHANDLES,
      .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
      .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
      .hStdError = GetStdHandle(STD_ERROR_HANDLE),
  };
  PROCESS_INFORMATION child;
  WCHAR *command = PathGetArgsW(GetCommandLineW());
  if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, CREATE_SUSPENDED, NULL, NULL, &startup, &child)) return 126;
  if (!AssignProcessToJobObject(job, child.hProcess)) return 125;
  ResumeThread(child.hThread);

  DWORD code;
  WaitForSingleObject(child.hProcess, INFINITE);
  GetExitCodeProcess(child.hProcess, &code);
  return code;
}
