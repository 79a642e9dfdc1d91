/*
 * While this runs, no program copies Linux's certificate authorities into the registry.
 *
 * Wine 8 does that in each process that checks a certificate, and closes their file twice. Now and then the second
 * close hits what another thread has just opened, which then fails with "Invalid handle". Wine leaves the copying to
 * whoever has made this semaphore.
 */
#include <windows.h>

int main(void) {
  if (!CreateSemaphoreA(NULL, 1, 1, "crypt32_root_semaphore")) return 1;
  /* Wine's desktop lasts as long as this program. Started later by a test, it would keep that test's pipes open. */
  GetDesktopWindow();
  Sleep(INFINITE);
}
