/* The desktop's shell, as far as it has the window by which others find it. Wine starts none. It runs until it is ended. */
#include <windows.h>
#include <stdio.h>

/* user32.dll has it, but no header does. */
BOOL WINAPI SetShellWindow(HWND window);

int main(void) {
  HWND window = CreateWindowA("STATIC", "Shell", WS_POPUP, 0, 0, 1, 1, NULL, NULL, NULL, NULL);
  if (!SetShellWindow(window)) return 1;
  puts("ready");
  fflush(stdout);
  MSG message;
  while (GetMessageA(&message, NULL, 0, 0) > 0) DispatchMessageA(&message);
  return 0;
}
