//! The two models that Postern offers, each pinned to one revision on the Hugging Face hub.

use std::io::{self, Read};
use std::path::Path;

use aws_lc_rs::digest;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

pub struct Published {
    /// As the settings spell it. Its folder has this name too.
    pub name: &'static str,
    pub(crate) repository: &'static str,
    pub(crate) revision: &'static str,
    pub(crate) files: [PinnedFile; 3],
    /// What it was trained to find at the start of a question and of a passage. None of its files says so.
    pub(crate) prompts: [&'static str; 2],
}

pub(crate) struct PinnedFile {
    pub name: &'static str,
    pub bytes: u64,
    pub sha256: &'static str,
}

pub static ENGLISH: Published = Published {
    name: "english",
    repository: "intfloat/e5-small-v2",
    revision: "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    files: [
        pinned(CONFIG, 615, "5dfb0363cd0243be179c03bcaafd1542d0fbb95e8cbcf575fff3e229342adc2f"),
        pinned(TOKENIZER, 711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
        pinned(WEIGHTS, 133_466_304, "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1"),
    ],
    prompts: ["query: ", "passage: "],
};

pub static MULTILINGUAL: Published = Published {
    name: "multilingual",
    repository: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    files: [
        pinned(CONFIG, 645, "6300193cb75e01cf80c96decef7187dfb33094d97cc1490b7ead6ff134476e4e"),
        pinned(TOKENIZER, 9_081_518, "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8"),
        pinned(WEIGHTS, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
    ],
    prompts: ["", ""],
};

const fn pinned(name: &'static str, bytes: u64, sha256: &'static str) -> PinnedFile {
    PinnedFile { name, bytes, sha256 }
}

impl Published {
    pub const ALL: [&Self; 2] = [&ENGLISH, &MULTILINGUAL];

    /// The size of its download.
    pub fn bytes(&self) -> u64 {
        self.files.iter().map(|file| file.bytes).sum()
    }

    /// The model of which `folder` holds a copy, going by its `config.json`.
    pub(crate) fn copied_in(folder: &Path) -> Option<&'static Self> {
        let own = sha256_of(&folder.join(CONFIG)).ok()?;
        Self::ALL.into_iter().find(|model| model.files.iter().any(|file| file.sha256 == own))
    }
}

pub(crate) fn sha256_of(path: &Path) -> io::Result<String> {
    let (mut file, mut piece) = (std::fs::File::open(path)?, vec![0; 1 << 16]);
    let mut hash = digest::Context::new(&digest::SHA256);
    loop {
        match file.read(&mut piece)? {
            0 => return Ok(in_hex(hash)),
            length => hash.update(&piece[..length]),
        }
    }
}

pub(crate) fn in_hex(hash: digest::Context) -> String {
    hex::encode(hash.finish())
}
