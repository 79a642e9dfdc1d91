/** A certificate authority that lives only in this process, and the server certificates made with it. */
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UNDER_WINE } from "./system.ts";

export interface KeyPair {
  cert: string;
  key: string;
}

/** Wine looks for an address only among the DNS names. */
const LOOPBACK_NAMES = "subjectAltName=DNS:localhost,DNS:127.0.0.1,IP:127.0.0.1";
const AUTHORITY = ["basicConstraints=critical,CA:TRUE"];
const QUICK_KEY = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"];
/** Its signatures always have one length. Wine now and then called an ECDSA signature bad. */
const RSA_KEY = ["-newkey", "rsa:2048"];
/** The least that OpenSSL 1.1.1 accepts, which hosted Macs may have. The system's own file would add extensions. */
const SETTINGS = "[req]\ndistinguished_name = name\n[name]\n";
let authority: KeyPair | undefined;

/** The authority that every throw-away home trusts. */
export function testAuthority(): KeyPair {
  // Under Wine all tests' authorities share one store, so each has a name of its own.
  return (authority ??= issue(`Postern test CA ${randomUUID().slice(0, 8)}`, AUTHORITY, undefined, RSA_KEY));
}

/** A certificate for loopback, from the test authority or from one that nobody trusts. */
export function serverCertificate(trust: "trusted" | "untrusted"): KeyPair {
  const issuer = trust === "trusted" ? testAuthority() : issue("Unknown CA", AUTHORITY);
  const own = issue("localhost", ["basicConstraints=CA:FALSE", "extendedKeyUsage=serverAuth", LOOPBACK_NAMES], issuer);
  // Unlike Windows, Wine accepts a certificate whose issuer it cannot find. It refuses one whose issuer comes with it.
  return UNDER_WINE && trust === "untrusted" ? { ...own, cert: own.cert + issuer.cert } : own;
}

/** Self-signed and marked as an authority, like Proton Bridge's. */
export function selfSignedCertificate(): KeyPair {
  return issue("localhost", ["basicConstraints=critical,CA:TRUE", LOOPBACK_NAMES]);
}

function issue(name: string, extensions: string[], issuer?: KeyPair, newKey = QUICK_KEY): KeyPair {
  const dir = mkdtempSync(join(tmpdir(), "postern-cert-"));
  try {
    writeFileSync(join(dir, "openssl.cnf"), SETTINGS);
    const args = ["req", "-x509", "-config", "openssl.cnf", "-subj", `/CN=${name}`, "-days", "30", "-nodes"];
    args.push(...newKey, "-keyout", "key.pem", "-out", "cert.pem");
    args.push(...extensions.flatMap((extension) => ["-addext", extension]));
    if (issuer) {
      writeFileSync(join(dir, "issuer.pem"), issuer.cert + issuer.key);
      args.push("-CA", "issuer.pem", "-CAkey", "issuer.pem");
    }
    execFileSync("openssl", args, { cwd: dir, stdio: "pipe" });
    return { cert: readFileSync(join(dir, "cert.pem"), "utf8"), key: readFileSync(join(dir, "key.pem"), "utf8") };
  } finally {
    rmSync(dir, { recursive: true });
  }
}
