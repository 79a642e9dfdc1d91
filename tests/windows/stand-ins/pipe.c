/* `pipe NAME` sends its input to the named pipe, and prints all that comes back. */
#include <windows.h>

static void copy(HANDLE from, HANDLE to) {
  char bytes[4096];
  DWORD length;
  while (ReadFile(from, bytes, sizeof bytes, &length, NULL) && length > 0) WriteFile(to, bytes, length, &length, NULL);
}

int main(int count, char **arguments) {
  if (count != 2 || !WaitNamedPipeA(arguments[1], NMPWAIT_WAIT_FOREVER)) return 1;
  HANDLE pipe = CreateFileA(arguments[1], GENERIC_READ | GENERIC_WRITE, 0, NULL, OPEN_EXISTING, 0, NULL);
  if (pipe == INVALID_HANDLE_VALUE) return 1;
  copy(GetStdHandle(STD_INPUT_HANDLE), pipe);
  copy(pipe, GetStdHandle(STD_OUTPUT_HANDLE));
  return 0;
}
