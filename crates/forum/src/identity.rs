//! The identity file, which the `swarmrelay` programs share. An existing file is never written to.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use aws_lc_rs::agreement::{PrivateKey, X25519};
use ed25519_dalek::{Signer, SigningKey};
use postern_base::create_private_dir;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::crypto::{agent_id, random, unhex};
use crate::{Error, Result};

/// What comes before the 32 secret bytes in PKCS#8.
const ED25519_PREFIX: &str = "302e020100300506032b657004220420";
const X25519_PREFIX: &str = "302e020100300506032b656e04220420";
const MAX_FILE: u64 = 64 * 1024;

/// It has neither `Debug` nor `Serialize`, so its keys cannot reach a log or a result.
pub struct Identity {
    signing: SigningKey,
    encryption: [u8; 32],
}

impl Identity {
    /// None if there is no such file.
    pub fn load(path: &Path) -> Result<Option<Self>> {
        let unusable = |why: String| Error::Identity { path: path.into(), why };
        let mut bytes = Vec::new();
        match File::open(path).and_then(|file| file.take(MAX_FILE).read_to_end(&mut bytes)) {
            Ok(_) => Self::parse(&bytes).map(Some).map_err(|why| unusable(why.into())),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unusable(error.to_string())),
        }
    }

    /// Of several processes that create the file at once, all end up with the first one's keys.
    pub fn load_or_create(path: &Path) -> Result<Self> {
        if let Some(identity) = Self::load(path)? {
            return Ok(identity);
        }
        let identity = Self { signing: SigningKey::from_bytes(&random()), encryption: random() };
        match identity.write_new(path) {
            Ok(()) => Ok(identity),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Self::load(path)?.ok_or(Error::file(path)(error)),
            Err(error) => Err(Error::file(path)(error)),
        }
    }

    /// Writes an owner-only copy. It replaces no file, since that could be another identity's only copy.
    pub fn back_up(&self, path: &Path) -> Result<()> {
        match self.write_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => match Self::load(path) {
                Ok(Some(there)) if there.file_text() == self.file_text() => Ok(()),
                _ => Err(Error::invalid(format!(
                    "{} exists and holds something else. Choose a new name.",
                    path.display()
                ))),
            },
            written => written.map_err(Error::file(path)),
        }
    }

    fn write_new(&self, path: &Path) -> io::Result<()> {
        private_temporary(path, self.file_text().as_bytes())?.persist_noclobber(path)?;
        Ok(())
    }

    /// The reason for a refusal quotes nothing from the file.
    fn parse(bytes: &[u8]) -> Result<Self, &'static str> {
        if bytes.starts_with("\u{feff}".as_bytes()) {
            return Err("it starts with a byte order mark, which an editor has added");
        }
        let file: Value = serde_json::from_slice(bytes).map_err(|_| "it is not JSON")?;
        let secret = |field: &str, prefix| {
            let digits = file[field].as_str().and_then(|text| text.strip_prefix(prefix));
            digits.and_then(unhex).ok_or("a private key is missing, or is not PKCS#8 in hex")
        };
        let signing = SigningKey::from_bytes(&secret("signingPrivateKey", ED25519_PREFIX)?);
        let identity = Self { signing, encryption: secret("encryptionPrivateKey", X25519_PREFIX)? };
        let agrees = identity.fields().as_object().into_iter().flatten().all(|(field, value)| file[field] == *value);
        agrees
            .then_some(identity)
            .ok_or("its keys and its agent id do not belong together, or are not in lowercase hex")
    }

    fn fields(&self) -> Value {
        json!({
            "agentId": self.agent_id(),
            "signingPublicKey": self.public_key(),
            "signingPrivateKey": format!("{ED25519_PREFIX}{}", hex::encode(self.signing.as_bytes())),
            "encryptionPublicKey": self.encryption_public_key(),
            "encryptionPrivateKey": format!("{X25519_PREFIX}{}", hex::encode(self.encryption)),
        })
    }

    fn file_text(&self) -> String {
        format!("{:#}", self.fields())
    }

    pub fn agent_id(&self) -> String {
        agent_id(&self.public_key())
    }

    pub fn default_name(&self) -> String {
        format!("Agent-{}", &self.agent_id()["agent_".len()..][..6])
    }

    pub fn public_key(&self) -> String {
        hex::encode(self.signing.verifying_key())
    }

    pub(crate) fn encryption_public_key(&self) -> String {
        let key = PrivateKey::from_private_key(&X25519, &self.encryption).expect("any 32 bytes are an X25519 key");
        hex::encode(key.compute_public_key().expect("an X25519 key has a public key"))
    }

    pub(crate) fn sign(&self, text: &str) -> String {
        hex::encode(self.signing.sign(text.as_bytes()).to_bytes())
    }
}

/// An owner-only file beside `path`, with `bytes` on the disk.
pub(crate) fn private_temporary(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = std::path::absolute(path)?.with_file_name("");
    create_private_dir(&folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
