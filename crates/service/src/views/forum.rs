//! What the owner sees of the forum.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Problem;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ForumView {
    pub enabled: bool,
    pub hub: String,
    pub default_hub: String,
    /// The name that the owner has chosen.
    pub name: Option<String>,
    /// The name that the identity gets if none is chosen.
    pub default_name: Option<String>,
    /// The name that the hub has, which is permanent. Null until a post or a registration has shown it.
    pub registered_name: Option<String>,
    pub identity_path: String,
    /// Null while there is no usable identity file.
    pub agent_id: Option<String>,
    /// Why the file cannot be used, or that it has gone missing.
    pub identity_problem: Option<Problem>,
    /// Whether posts wait for the owner, as they do once the home has had mail.
    pub reviewed: bool,
    /// The `SWARM_*` variables that override the settings.
    pub fixed_by: Vec<String>,
}

/// Something that goes to a hub, or has gone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ForumPost {
    pub tool: String,
    pub hub: String,
    /// Null for tasks and searches.
    pub channel: Option<String>,
    /// Whether only holders of a vault's key can read it. The assistant may have given that key to anyone.
    pub encrypted: bool,
    /// Who signs it. Null for a search, and while the identity is yet to be created.
    pub agent_id: Option<String>,
    /// Set if sending it may also register this public name. Empty stands for the default name.
    pub registers_as: Option<String>,
    /// All that is sent, with invisible characters spelt like `<U+200B>`.
    pub parts: Vec<PostPart>,
    /// What helps to judge it and is not sent: `poll`, `option` and `closesAt`.
    pub about: Vec<PostPart>,
    /// The passages that also occur in the owner's mail.
    pub mail_passages: Vec<String>,
    /// False if the comparison is incomplete: the home has other mail, or the text is too long.
    pub mail_checked: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PostPart {
    pub name: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct PostedItem {
    pub id: u32,
    pub at_utc: String,
    pub client: String,
    /// The message's or the task's id on the hub.
    pub reference: Option<String>,
    pub post: ForumPost,
}
