//! What a call would send, checked and complete but not signed. A draft can be shown, stored, and sent later.
//!
//! What is shown and what is sent are both made from the one `content`, so they cannot differ.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::crypto::hash;
use crate::json::texts;
use crate::text::{is_invisible, reveal};
use crate::{Json, VaultKey};

#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub(crate) tool: String,
    pub(crate) target: Target,
    /// A JSON object as text, in which numbers keep every digit.
    content: String,
    /// What helps to judge it, and is not sent.
    pub(crate) about: Vec<Part>,
    /// A new vault's key, which is never stored.
    #[serde(skip)]
    pub(crate) vault_key: Option<VaultKey>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
pub(crate) enum Target {
    Channel {
        channel: String,
        kind: String,
    },
    /// The content goes out as this ciphertext.
    Vault {
        channel: String,
        nonce: String,
        ciphertext: String,
    },
    NewVault {
        channel: String,
    },
    NewTask,
    Claim {
        task: String,
    },
    Submit {
        task: String,
    },
    Search,
}

/// One named piece of text, with its invisible characters spelt out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub text: String,
}

impl Part {
    pub(crate) fn new(name: &str, text: &str) -> Self {
        Self { name: reveal(name), text: reveal(text) }
    }
}

impl Draft {
    pub(crate) fn new(target: Target, content: &Value) -> Self {
        Self { tool: String::new(), target, content: content.to_string(), about: Vec::new(), vault_key: None }
    }

    pub(crate) fn content(&self) -> Value {
        Json::parse(&self.content).map(|json| json.to_value()).unwrap_or_default()
    }

    pub fn tool(&self) -> &str {
        &self.tool
    }

    pub fn channel(&self) -> Option<&str> {
        match &self.target {
            Target::Channel { channel, .. } | Target::Vault { channel, .. } | Target::NewVault { channel } => {
                Some(channel)
            }
            _ => None,
        }
    }

    pub fn is_encrypted(&self) -> bool {
        matches!(self.target, Target::Vault { .. })
    }

    /// False for a search, which needs no identity.
    pub fn is_write(&self) -> bool {
        !matches!(self.target, Target::Search)
    }

    /// All that is sent, apart from the channel and what signing adds.
    pub fn parts(&self) -> Vec<Part> {
        let part = |(name, value): (&String, &Value)| match value {
            Value::Null => None,
            Value::String(text) => Some(Part::new(name, text)),
            Value::Array(items) if items.is_empty() => None,
            Value::Object(members) if members.is_empty() => None,
            Value::Array(items) if items.iter().all(|item| item.as_str().is_some_and(is_one_line)) => {
                Some(Part::new(name, &texts(value).join("\n")))
            }
            other => Some(Part::new(name, &format!("{other:#}"))),
        };
        self.outgoing().as_object().into_iter().flatten().filter_map(part).collect()
    }

    pub fn about(&self) -> &[Part] {
        &self.about
    }

    /// Its words with no JSON around them and nothing invisible within them, to compare with other text.
    pub fn plain_text(&self) -> String {
        fn collect(value: &Value, lines: &mut Vec<String>) {
            match value {
                Value::String(text) => lines.push(text.clone()),
                Value::Number(number) => lines.push(number.to_string()),
                Value::Array(items) => {
                    for item in items {
                        collect(item, lines);
                    }
                }
                Value::Object(members) => {
                    lines.extend(members.keys().cloned());
                    for value in members.values() {
                        collect(value, lines);
                    }
                }
                Value::Null | Value::Bool(_) => {}
            }
        }
        let mut lines: Vec<_> = self.channel().into_iter().map(String::from).collect();
        collect(&self.outgoing(), &mut lines);
        lines.join("\n").replace(is_invisible, "")
    }

    /// What the caller must be given at once if the draft is put aside, since it is not stored with it.
    pub fn handover(&self) -> Option<Value> {
        self.vault_key.as_ref().map(|key| json!({"channelSlug": key.slug(), "channelKeyHex": key.expose()}))
    }

    /// The same for two calls that ask for the same thing.
    pub fn fingerprint(&self) -> String {
        hash(&crate::json::canonical(&json!([self.tool, self.channel(), self.outgoing()])))
    }

    fn outgoing(&self) -> Value {
        match &self.target {
            Target::Claim { task } | Target::Submit { task } => crate::merged(json!({"taskId": task}), self.content()),
            // The caller chooses a vault payload's keys, so they must not pass for the names of parts.
            Target::Vault { .. } => json!({"payload": self.content()}),
            _ => self.content(),
        }
    }
}

fn is_one_line(text: &str) -> bool {
    !text.trim().is_empty() && !text.contains('\n')
}
