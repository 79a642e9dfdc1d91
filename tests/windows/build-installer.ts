/**
 * Builds the installer from the bundler's own template and Postern's hooks, with Debian's NSIS.
 *
 * The bundler itself cannot do it. It downloads a plug-in from GitHub at each run on Linux, its template includes a
 * file that Debian 12's NSIS lacks, and it makes a 32-bit installer, which needs a second Wine. So the template is read
 * out of the bundler's program, and `stand-ins/installer.nsh` makes up for the rest.
 */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { REPOSITORY, tempDir } from "../support/index.ts";
import { builtProgram } from "./wine.ts";

interface Handlebars {
  compile(template: string, options: object): (values: object) => string;
}

const fromPackaging = createRequire(join(REPOSITORY, "packaging/package.json"));

/** The bundler's NSIS files, by name. In its program they lie one after another, each behind its name. */
function bundlersFiles(): Map<string, string> {
  const program = readFileSync(fromPackaging.resolve("@tauri-apps/cli-linux-x64-gnu"), "latin1");
  const start = program.indexOf("installer.nsiTarget ");
  if (start < 0) throw new Error("This version of the bundler keeps its template in another way");
  const end = program.indexOf("\nSectionEnd\n", program.indexOf("webview2.nsh;", start)) + "\nSectionEnd\n".length;
  const pieces = program
    .slice(start, end)
    .split(/(^installer\.nsi|(?:FileAssociation|pages\/[a-z-]+|[a-z\d]+)\.nsh(?=;))/);

  const files = new Map<string, string>();
  for (let index = 1; index < pieces.length; index += 2) {
    // Other text of the program may follow a file's last line.
    files.set(pieces[index].replace("pagespages", "pages"), pieces[index + 1].replace(/[^\n]*$/, ""));
  }
  files.set("English.nsh", program.match(/LangString \w+ \$\{LANG_ENGLISH\} .*\n/g)?.join("") ?? "");
  return files;
}

/** Gives the installer's path. */
export function buildInstaller(version: string): string {
  const folder = tempDir("installer");
  const settings = (file: string) => JSON.parse(readFileSync(join(REPOSITORY, file), "utf8"));
  const [app, { bundle }] = [settings("tauri.conf.json"), settings("packaging/bundle.json")];
  const values = {
    installer_target: "amd64-unicode",
    unicode: true,
    arch: "x64",
    compression: "none",
    product_name: app.productName,
    bundle_id: app.identifier,
    manufacturer: bundle.publisher,
    version,
    version_with_build: `${version}.0`,
    install_mode: bundle.windows.nsis.installMode,
    installer_hooks: join(REPOSITORY, bundle.windows.nsis.installerHooks),
    main_binary_name: app.mainBinaryName,
    main_binary_path: builtProgram(app.mainBinaryName),
    binaries: { [builtProgram("postern")]: "postern.exe", [builtProgram("postern-mcp")]: "postern-mcp.exe" },
    languages: ["English"],
    language_files: ["English.nsh"],
    allow_downgrades: true,
    estimated_size: 0,
    out_file: "setup.exe",
    // With no mode, the installer does not download WebView2.
    install_webview2_mode: "",
  };
  const options = { noEscape: true };
  const handlebars = fromPackaging("handlebars") as Handlebars;

  for (const [name, text] of bundlersFiles()) {
    const filled =
      name === "installer.nsi" ? handlebars.compile(text.replaceAll("no-escape ", ""), options)(values) : text;
    const withStandIns = filled
      .replace(String.raw`Win\RestartManager.nsh`, join(import.meta.dirname, "stand-ins/installer.nsh"))
      .replaceAll("nsis_tauri_utils::", "!insertmacro PlugIn_");
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), withStandIns, "latin1");
  }
  execFileSync("makensis", ["-INPUTCHARSET", "UTF8", "-V1", "installer.nsi"], { cwd: folder, encoding: "utf8" });
  return join(folder, values.out_file);
}
