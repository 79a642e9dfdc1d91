use std::fs;
use std::path::PathBuf;

use postern_setup::assistants::Assistant::*;
use postern_setup::assistants::{Assistant, Entry, Error, Places, Shim};
use serde_json::{Value, json};
use tempfile::TempDir;

struct User {
    _folder: TempDir,
    places: Places,
    shim: Shim,
}

impl User {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let home = folder.path().to_owned();
        let program = home.join("Mary's 郵便 app");
        fs::write(&program, "").unwrap();
        let config = home.join(".config");
        let places =
            Places { home, config, packages: None, claude_code: None, codex: None, copilot: None, xdg_config: None };
        Self { _folder: folder, places, shim: Shim { program: program.to_str().unwrap().into(), env: [].into() } }
    }

    fn with(assistant: Assistant, text: impl AsRef<[u8]>) -> Self {
        let user = Self::new();
        fs::create_dir_all(user.file(assistant).parent().unwrap()).unwrap();
        fs::write(user.file(assistant), text).unwrap();
        user
    }

    fn file(&self, assistant: Assistant) -> PathBuf {
        self.places.files(assistant).remove(0)
    }

    fn text(&self, assistant: Assistant) -> String {
        fs::read_to_string(self.file(assistant)).unwrap()
    }

    fn json(&self, assistant: Assistant) -> Value {
        serde_json::from_str(&self.text(assistant)).unwrap()
    }

    fn backup(&self, assistant: Assistant) -> Option<String> {
        fs::read_to_string(self.file(assistant).with_added_extension("postern-backup")).ok()
    }

    fn connect(&self, assistant: Assistant, entry: Entry) -> Result<(), Error> {
        assistant.connect(&self.places, entry, &self.shim)
    }

    fn disconnect(&self, assistant: Assistant) {
        assistant.disconnect(&self.places, &Entry::ALL).unwrap();
    }

    fn entries(&self, assistant: Assistant) -> Vec<Entry> {
        assistant.entries(&self.places).unwrap()
    }
}

const CLAUDE: &str = r#"{
    "z": [1.50, "\u00e9", 12345678901234567890123],
    "mcpServers": {
        "other": { "env": { "KEY": "k" } }
    },
    "a": null
}
"#;
const COMMENTED: &str = r#"// My servers.
{
	"$schema": "https://example.com/a", /* not a // comment above */
	"LIST": {
		// The one for work.
		"work": { "url": "http://localhost:1" }, // Slow.
	},
}
"#;
const CODEX: &str = r#"# My settings.
model = 'o3'  # The good one.

[mcp_servers.work]
command = "work"

[projects."/a b"]
trust_level = "trusted"
# The end.
"#;

#[test]
fn each_assistant_gets_the_shape_that_it_reads() {
    let mut user = User::new();
    user.shim.env.insert("POSTERN_HOME".into(), r#"C:\a "b""#.into());
    let (program, env) = (&user.shim.program, json!({"POSTERN_HOME": r#"C:\a "b""#}));
    let plain = |client: &str| json!({"command": program, "args": ["mail", "--client", client], "env": env});
    let typed =
        |client: &str| json!({"type": "stdio", "command": program, "args": ["mail", "--client", client], "env": env});
    let local = json!({"type": "local", "command": [program, "mail", "--client", "open-code"], "environment": env});
    for (assistant, file, key, entry) in [
        (ClaudeDesktop, ".config/Claude/claude_desktop_config.json", "mcpServers", plain("claude-desktop")),
        (ClaudeCode, ".claude.json", "mcpServers", typed("claude-code")),
        (Cursor, ".cursor/mcp.json", "mcpServers", plain("cursor")),
        (VsCode, ".config/Code/User/mcp.json", "servers", typed("vs-code")),
        (OpenCode, ".config/opencode/opencode.json", "mcp", local),
    ] {
        assert!(!user.places.has(assistant));
        user.connect(assistant, Entry::Mail).unwrap();
        assert_eq!(user.file(assistant), user.places.home.join(file));
        assert_eq!(user.json(assistant), json!({key: {"postern": entry}}));
        assert!(user.places.has(assistant));
    }

    user.connect(Codex, Entry::Forum).unwrap();
    let document: toml_edit::DocumentMut = user.text(Codex).parse().unwrap();
    let entry = &document["mcp_servers"]["postern-forum"];
    assert_eq!(entry["command"].as_str(), Some(program.as_str()));
    assert_eq!(entry["args"].to_string().trim(), r#"["forum", "--client", "codex"]"#);
    assert_eq!(entry["env"]["POSTERN_HOME"].as_str(), env["POSTERN_HOME"].as_str());
}

#[test]
fn connecting_only_adds_and_disconnecting_gives_back_every_byte() {
    for (assistant, clean) in [
        (ClaudeDesktop, CLAUDE.into()),
        (ClaudeCode, "{\n  \"numStartups\": 3\n}".into()),
        (Cursor, COMMENTED.replace("LIST", "mcpServers")),
        (VsCode, COMMENTED.replace("LIST", "servers")),
        (OpenCode, COMMENTED.replace("LIST", "mcp")),
        (OpenCode, COMMENTED.replace("LIST", "agents")),
        (Codex, CODEX.into()),
        (Codex, "# Nothing yet.\n".into()),
        (Codex, "model = \"o3\"\n".into()),
    ] {
        let mark = if matches!(assistant, ClaudeDesktop | ClaudeCode) { "" } else { "\u{feff}" };
        for text in [clean.clone(), format!("{mark}{}", clean.replace('\n', "\r\n"))] {
            let user = User::with(assistant, &text);
            user.connect(assistant, Entry::Mail).unwrap();
            assert_eq!((user.backup(assistant), user.entries(assistant)), (Some(text.clone()), vec![Entry::Mail]));

            user.connect(assistant, Entry::Forum).unwrap();
            let connected = user.text(assistant);
            let mut rest = connected.chars();
            assert!(text.chars().all(|old| rest.any(|new| new == old)), "something is lost in {connected}");
            assert_eq!(connected.contains('\r'), connected.matches("\r\n").count() == connected.matches('\n').count());
            user.connect(assistant, Entry::Mail).unwrap();
            assert_eq!((user.text(assistant), user.entries(assistant)), (connected, Entry::ALL.into()));

            assistant.disconnect(&user.places, &[Entry::Forum]).unwrap();
            assert_eq!(user.entries(assistant), [Entry::Mail]);
            user.disconnect(assistant);
            assert_eq!(user.text(assistant), text);
        }
    }
}

#[test]
fn claude_loses_the_byte_order_mark_that_it_could_not_read() {
    let marked = format!("\u{feff}{CLAUDE}");
    let user = User::with(ClaudeDesktop, &marked);
    user.disconnect(ClaudeDesktop);
    assert_eq!(user.text(ClaudeDesktop), marked);
    user.connect(ClaudeDesktop, Entry::Mail).unwrap();
    assert_eq!(user.json(ClaudeDesktop)["mcpServers"]["postern"]["command"], user.shim.program);
    assert_eq!(user.backup(ClaudeDesktop), Some(marked));
    user.disconnect(ClaudeDesktop);
    assert_eq!(user.text(ClaudeDesktop), CLAUDE);
}

#[test]
fn every_way_of_writing_the_list_takes_an_entry() {
    let json =
        ["", " \n", "{}", r#"{"mcpServers": null}"#, r#"{"mcpServers":{"postern":"x"}}"#, "// Soon.", "{ // Soon.\n}"];
    let toml = [
        "mcp_servers = { a = { command = 'a' } }",
        "mcp_servers.a.command = 'a'",
        "[mcp_servers]\na = {}",
        "a = 1 # x",
    ];
    for (assistant, text) in json.map(|text| (Cursor, text)).into_iter().chain(toml.map(|text| (Codex, text))) {
        let user = User::with(assistant, text);
        user.connect(assistant, Entry::Mail).unwrap_or_else(|error| panic!("{text}: {error}"));
        assert_eq!(user.entries(assistant), [Entry::Mail], "{text}");
        user.disconnect(assistant);
        assert!(!user.text(assistant).contains("postern"), "{text}");
        for kept in ["// Soon.", "command = 'a'", "# x"] {
            assert_eq!(user.text(assistant).contains(kept), text.contains(kept), "{text}");
        }
    }
}

#[test]
fn a_file_that_the_assistant_could_not_read_is_left_alone() {
    for (assistant, text, why) in [
        (ClaudeDesktop, &b"{\n\"key\": \"hunter2\",\n}"[..], "line 2"),
        (ClaudeDesktop, b"// mine\n{}", "line 1"),
        (ClaudeCode, b"[]", "not a JSON object"),
        (Cursor, b"{\"mcpServers\": []}", "mcpServers is not an object"),
        (Cursor, b"{\"mcpServers\": {}, \"mcpServers\": {}}", "twice"),
        (VsCode, b"{\"a\": 1\n\"b\": hunter2}", "line"),
        (VsCode, b"\xff\xfe{\0}\0", "UTF-8"),
        (Codex, b"a = 1\nkey = hunter2", "line 2"),
        (Codex, b"mcp_servers = 1", "not a table"),
    ] {
        let user = User::with(assistant, text);
        let error = user.connect(assistant, Entry::Mail).unwrap_err();
        assert!(error.why.contains(why) && !error.why.contains("hunter2"), "{error}");
        assert_eq!((fs::read(&error.file).unwrap(), user.backup(assistant)), (text.into(), None));
        assert!(assistant.entries(&user.places).is_err());
    }
}

#[test]
fn an_entry_from_before_the_app_moved_is_mended_and_keeps_the_owners_additions() {
    let command = ["/gone", "mail", "--client", "open-code"];
    let old = json!({"mcp": {"postern": {"command": command, "environment": {"A": "b"}, "timeout": 9}}});
    let user = User::with(OpenCode, old.to_string());
    assert_eq!(user.entries(OpenCode), []);
    user.connect(OpenCode, Entry::Mail).unwrap();
    let entry = json!({"type": "local", "command": [user.shim.program, "mail", "--client", "open-code"], "timeout": 9});
    assert_eq!(user.json(OpenCode)["mcp"]["postern"], entry);
}

#[test]
fn an_entry_that_the_owner_wrote_is_never_removed_and_is_backed_up_before_it_is_replaced() {
    let user = User::new();
    let text = json!({"mcpServers": {"postern": {"command": user.shim.program, "args": ["serve"]}}}).to_string();
    fs::write(user.file(ClaudeCode), &text).unwrap();
    user.disconnect(ClaudeCode);
    assert_eq!((user.entries(ClaudeCode), &user.text(ClaudeCode)), (vec![], &text));
    user.connect(ClaudeCode, Entry::Mail).unwrap();
    assert_eq!((user.entries(ClaudeCode), user.backup(ClaudeCode)), (vec![Entry::Mail], Some(text)));
}

#[test]
fn a_file_that_postern_made_goes_with_its_entries() {
    let user = User::new();
    for assistant in [ClaudeDesktop, Codex] {
        Entry::ALL.into_iter().for_each(|entry| user.connect(assistant, entry).unwrap());
        user.disconnect(assistant);
        assert_eq!(fs::read_dir(user.file(assistant).parent().unwrap()).unwrap().count(), 0);
    }
}

#[test]
fn on_windows_the_package_is_preferred_and_both_places_are_kept_alike() {
    let mut user = User::new();
    let packages = user.places.home.join("Packages");
    for package in ["Claude_pzs8sxrjxfjjc", "ClaudeTools_1"] {
        fs::create_dir_all(packages.join(package)).unwrap();
    }
    let packaged = packages.join("Claude_pzs8sxrjxfjjc/LocalCache/Roaming/Claude/claude_desktop_config.json");
    user.places.packages = Some(packages);
    assert!(user.places.has(ClaudeDesktop));
    assert_eq!(user.places.files(ClaudeDesktop), std::slice::from_ref(&packaged));

    let classic = user.places.config.join("Claude/claude_desktop_config.json");
    fs::create_dir_all(classic.parent().unwrap()).unwrap();
    fs::write(&classic, "{").unwrap();
    assert!(user.connect(ClaudeDesktop, Entry::Mail).is_err() && !packaged.exists());
    fs::remove_file(&classic).unwrap();
    user.connect(ClaudeDesktop, Entry::Mail).unwrap();
    assert_eq!(fs::read(&packaged).unwrap(), fs::read(&classic).unwrap());

    // Claude writes over whichever it reads, and the other keeps the entry.
    for overwritten in [&packaged, &classic] {
        assert_eq!(user.entries(ClaudeDesktop), [Entry::Mail]);
        fs::write(overwritten, r#"{"preferences": {}}"#).unwrap();
        assert_eq!(user.entries(ClaudeDesktop), []);
        user.connect(ClaudeDesktop, Entry::Mail).unwrap();
    }
    // A package that has no file of its own sees the classic one.
    fs::remove_file(packaged).unwrap();
    assert_eq!(user.entries(ClaudeDesktop), [Entry::Mail]);
}

#[test]
fn an_entry_in_opencodes_commented_file_is_still_found_once_there_is_a_plain_one() {
    let user = User::new();
    let plain = user.file(OpenCode);
    let (commented, text) = (plain.with_extension("jsonc"), COMMENTED.replace("LIST", "mcp"));
    fs::create_dir_all(plain.parent().unwrap()).unwrap();
    fs::write(&commented, &text).unwrap();
    user.connect(OpenCode, Entry::Mail).unwrap();

    fs::write(&plain, "{}").unwrap();
    assert_eq!(user.entries(OpenCode), [Entry::Mail]);
    user.connect(OpenCode, Entry::Mail).unwrap();
    assert_eq!(user.text(OpenCode), "{}");
    user.disconnect(OpenCode);
    OpenCode.remove_backups(&user.places).unwrap();
    assert_eq!(fs::read_to_string(commented).unwrap(), text);
    assert_eq!(fs::read_dir(plain.parent().unwrap()).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_and_permissions_stay_as_they_were() {
    use std::os::unix::fs::PermissionsExt;

    let user = User::new();
    let (file, real) = (user.file(ClaudeCode), user.places.home.join("dotfiles.json"));
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    fs::write(&real, CLAUDE).unwrap();
    std::os::unix::fs::symlink(&real, &file).unwrap();

    fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
    assert_eq!(user.connect(ClaudeCode, Entry::Mail).unwrap_err().why, "it is read-only");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o644)).unwrap();
    user.connect(ClaudeCode, Entry::Mail).unwrap();
    assert!(file.is_symlink() && fs::read_to_string(&real).unwrap().contains("postern"));
    assert_eq!((mode(&real), mode(&file.with_added_extension("postern-backup"))), (0o644, 0o600));
}

#[test]
fn an_entry_that_vs_code_has_migrated_is_found_updated_and_removed_where_it_is() {
    let user = User::new();
    let moved = user.places.home.join(".copilot/mcp-config.json");
    fs::create_dir(moved.parent().unwrap()).unwrap();
    fs::write(&moved, "{ not Postern's business").unwrap();
    user.connect(VsCode, Entry::Forum).unwrap();

    let entry = json!({"type": "stdio", "command": "gone", "args": ["mail", "--client", "vs-code"], "tools": ["*"]});
    fs::write(&moved, json!({"mcpServers": {"work": {"command": "work"}, "postern": entry}}).to_string()).unwrap();
    let servers = || serde_json::from_slice::<Value>(&fs::read(&moved).unwrap()).unwrap()["mcpServers"].take();
    user.connect(VsCode, Entry::Mail).unwrap();
    assert_eq!(user.entries(VsCode), Entry::ALL);
    assert_eq!(servers()["postern"]["tools"], json!(["*"]));
    assert_eq!(user.json(VsCode)["servers"].get("postern"), None);

    user.disconnect(VsCode);
    assert_eq!((servers(), user.entries(VsCode)), (json!({"work": {"command": "work"}}), vec![]));
}
