/** For when the control that had the focus is about to go. An owner who has gone on to type is left alone. */
export function focusTitle(): void {
  if (document.activeElement?.matches("input, textarea, select")) return;
  document.querySelector("h1")?.focus({ preventScroll: true });
}
