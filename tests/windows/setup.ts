/** Runs before each file of tests under Wine. */
import { X509Certificate } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { beforeEach } from "vitest";
import { testAuthority } from "../support/certificates.ts";
import { SKIPPED_TESTS } from "./skipped.ts";
import { reg } from "./wine.ts";

/** Windows reads no SSL_CERT_FILE. Its authorities are in the registry, each as a list of numbered properties. */
function trust(authority: X509Certificate): void {
  const CERTIFICATE_PROPERTY = 32;
  const header = Buffer.from(new Uint32Array([CERTIFICATE_PROPERTY, 1, authority.raw.length]).buffer);
  const roots = String.raw`HKLM\Software\Microsoft\SystemCertificates\Root\Certificates`;
  const key = `${roots}\\${authority.fingerprint.replaceAll(":", "")}`;
  reg("add", key, "/f", "/v", "Blob", "/t", "REG_BINARY", "/d", Buffer.concat([header, authority.raw]).toString("hex"));
}

/** Files that run at the same time must not share a registry, so each worker has a Windows of its own. */
function useOwnWindows(): void {
  const folder = join(process.env.POSTERN_WINE_FOLDER ?? "", process.env.VITEST_POOL_ID ?? "");
  if (!existsSync(folder)) throw new Error("There are more workers than scripts/cross has started Wine for");
  Object.assign(process.env, { WINEPREFIX: join(folder, "prefix"), POSTERN_PROGRAMS: join(folder, "programs") });
}

useOwnWindows();
trust(new X509Certificate(testAuthority().cert));

beforeEach(({ task, skip }) => {
  const isThisOne = ([file, name]: [string, string]) =>
    task.file.name === `${file}.test.ts` && task.fullTestName.includes(name);
  for (const { why, tests } of SKIPPED_TESTS) skip(tests.some(isThisOne), why);
});
