/** What does not run under Wine, and why. */

export const SKIPPED_FILES = [
  // The window needs WebView2, which Wine lacks.
  "desktop/**",
  // These are the assistants' builds for Linux, which cannot start a Windows program.
  "assistants/real.test.ts",
];

/** Each test is a file and a part of a name. */
export const SKIPPED_TESTS: { why: string; tests: [string, string][] }[] = [
  {
    why: "Wine hides Linux's symbolic links from Windows programs",
    tests: [["tools/attachments", "through a symbolic link"]],
  },
  {
    why: "Wine does not tell a process's command line, by which a script is known",
    tests: [["assistants/starters", "under an interpreter its script"]],
  },
  {
    why: "Wine's server opens every file, and is not bound by the rights or the mounts that the test gives the program",
    tests: [["faults/read-only", "read-only"]],
  },
  {
    why: "Credential Manager cannot be locked, and is never missing",
    tests: [
      ["sealing/keychain", "a keychain that locks later"],
      ["sealing/keychain", "finds the keychain locked"],
      ["sequences/failures", "with a locked keychain"],
      ["setup/housekeeping", "without a keychain"],
      ["setup/oauth", "a keychain that locks later"],
    ],
  },
  {
    why: "This is how the shim starts the app on Linux. windows/starting has the way of Windows",
    tests: [
      ["transports", "starts the app beside it"],
      ["transports", "gives the app the desktop session"],
    ],
  },
  {
    why: "The test makes up a battery in files, which only the Linux program reads",
    tests: [["meaning/search", "the work waits on battery"]],
  },
  {
    why: "The container runs the Linux program",
    tests: [["packaging", "the container's entry script"]],
  },
];
