/*
 * Credential Manager from the command line, with secrets in UTF-16 as Postern stores them.
 *
 *     credentials list               prints each name and its secret, each followed by a NUL
 *     credentials store NAME SECRET
 *     credentials remove NAME...
 *     credentials mend               removes the items that are half written
 */
#include <windows.h>
#include <wincred.h>
#include <fcntl.h>
#include <io.h>
#include <stdio.h>

static void print(const WCHAR *text, size_t length) {
  fwrite(text, sizeof(WCHAR), length, stdout);
  fwrite(L"", sizeof(WCHAR), 1, stdout);
}

static BOOL list(void) {
  DWORD count;
  CREDENTIALW **all;
  _setmode(_fileno(stdout), _O_BINARY);
  if (!CredEnumerateW(NULL, 0, &count, &all)) return GetLastError() == ERROR_NOT_FOUND;
  for (DWORD index = 0; index < count; index++) {
    print(all[index]->TargetName, wcslen(all[index]->TargetName));
    print((WCHAR *)all[index]->CredentialBlob, all[index]->CredentialBlobSize / sizeof(WCHAR));
  }
  return TRUE;
}

static BOOL store(WCHAR *name, WCHAR *secret) {
  CREDENTIALW credential = {
      .Type = CRED_TYPE_GENERIC,
      .TargetName = name,
      .UserName = name,
      .CredentialBlob = (BYTE *)secret,
      .CredentialBlobSize = wcslen(secret) * sizeof(WCHAR),
      .Persist = CRED_PERSIST_ENTERPRISE,
  };
  return CredWriteW(&credential, 0);
}

/*
 * Windows stores an item in one step. Wine writes it to the registry a value at a time, the secret last. If a program ends
 * in between, what is left makes every listing fail.
 */
static BOOL mend(void) {
  HKEY items;
  WCHAR name[1024];
  if (RegOpenKeyW(HKEY_CURRENT_USER, L"Software\\Wine\\Credential Manager", &items) != ERROR_SUCCESS) return TRUE;
  for (DWORD index = 0; RegEnumKeyW(items, index, name, ARRAYSIZE(name)) == ERROR_SUCCESS;) {
    if (RegGetValueW(items, name, L"Password", RRF_RT_ANY, NULL, NULL, NULL) == ERROR_SUCCESS) index++;
    else if (RegDeleteKeyW(items, name) != ERROR_SUCCESS) return FALSE;
  }
  return TRUE;
}

int wmain(int count, WCHAR **arguments) {
  if (count == 2 && wcscmp(arguments[1], L"list") == 0) return !list();
  if (count == 2 && wcscmp(arguments[1], L"mend") == 0) return !mend();
  if (count == 4 && wcscmp(arguments[1], L"store") == 0) return !store(arguments[2], arguments[3]);
  if (count < 3 || wcscmp(arguments[1], L"remove") != 0) return 2;
  for (int index = 2; index < count; index++) {
    if (!CredDeleteW(arguments[index], CRED_TYPE_GENERIC, 0)) return 1;
  }
  return 0;
}
