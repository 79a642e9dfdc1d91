//! Where each assistant keeps its settings for the whole user, as opposed to one project.

use std::path::PathBuf;

use super::Assistant;

pub(super) const COPILOT_FILE: &str = "mcp-config.json";

#[derive(Debug, Clone)]
pub struct Places {
    pub home: PathBuf,
    /// `~/.config`, `~/Library/Application Support` or `%APPDATA%`.
    pub config: PathBuf,
    /// On Windows, `%LOCALAPPDATA%\Packages`.
    pub packages: Option<PathBuf>,
    /// `CLAUDE_CONFIG_DIR`.
    pub claude_code: Option<PathBuf>,
    /// `CODEX_HOME`.
    pub codex: Option<PathBuf>,
    /// `COPILOT_HOME`.
    pub copilot: Option<PathBuf>,
    /// `XDG_CONFIG_HOME`, which OpenCode follows on every system.
    pub xdg_config: Option<PathBuf>,
}

impl Places {
    /// None for a user with no home folder.
    pub fn find() -> Option<Self> {
        let folders = directories::BaseDirs::new()?;
        let variable = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
        Some(Self {
            home: folders.home_dir().into(),
            config: folders.config_dir().into(),
            packages: cfg!(windows).then(|| folders.data_local_dir().join("Packages")),
            claude_code: variable("CLAUDE_CONFIG_DIR"),
            codex: variable("CODEX_HOME"),
            copilot: variable("COPILOT_HOME"),
            xdg_config: variable("XDG_CONFIG_HOME"),
        })
    }

    /// Whether the assistant has been run by this user.
    pub fn has(&self, assistant: Assistant) -> bool {
        let traces =
            |file: &PathBuf| file.exists() || file.parent().is_some_and(|own| own != self.home && own.exists());
        self.files(assistant).iter().any(traces)
            || assistant == Assistant::ClaudeCode && self.home.join(".claude").exists()
            || assistant == Assistant::ClaudeDesktop && !self.claude_packages().is_empty()
    }

    /// The files to edit. They need not exist.
    pub fn files(&self, assistant: Assistant) -> Vec<PathBuf> {
        match assistant {
            Assistant::ClaudeDesktop => {
                // A Windows package has a folder of its own, but some such machines still read the classic one.
                let (mut folders, classic) = (self.claude_packages(), self.config.join("Claude"));
                if folders.is_empty() || classic.exists() {
                    folders.push(classic);
                }
                folders.iter().map(|folder| folder.join("claude_desktop_config.json")).collect()
            }
            Assistant::ClaudeCode => vec![self.claude_code.as_ref().unwrap_or(&self.home).join(".claude.json")],
            Assistant::Cursor => vec![self.home.join(".cursor").join("mcp.json")],
            Assistant::VsCode => vec![self.config.join("Code").join("User").join("mcp.json")],
            Assistant::Codex => {
                vec![self.codex.clone().unwrap_or_else(|| self.home.join(".codex")).join("config.toml")]
            }
            Assistant::OpenCode => {
                let (plain, commented) = self.open_code_files();
                vec![if commented.exists() && !plain.exists() { commented } else { plain }]
            }
            Assistant::Other => Vec::new(),
        }
    }

    /// Another file that the assistant reads. Postern adds no entry there, but keeps up one that is there already.
    pub fn second_file(&self, assistant: Assistant) -> Option<PathBuf> {
        match assistant {
            // It offers to move its servers to Copilot's file, which other programs read too.
            Assistant::VsCode => {
                Some(self.copilot.clone().unwrap_or_else(|| self.home.join(".copilot")).join(COPILOT_FILE))
            }
            // It merges both, and the plain one may be newer than Postern's entry.
            Assistant::OpenCode => {
                let (plain, commented) = self.open_code_files();
                plain.exists().then_some(commented)
            }
            _ => None,
        }
    }

    fn open_code_files(&self) -> (PathBuf, PathBuf) {
        let folder = self.xdg_config.clone().unwrap_or_else(|| self.home.join(".config")).join("opencode");
        (folder.join("opencode.json"), folder.join("opencode.jsonc"))
    }

    fn claude_packages(&self) -> Vec<PathBuf> {
        let packages = self.packages.iter().flat_map(std::fs::read_dir).flatten().flatten();
        let claude = packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
        claude.map(|package| package.path().join("LocalCache").join("Roaming").join("Claude")).collect()
    }
}
