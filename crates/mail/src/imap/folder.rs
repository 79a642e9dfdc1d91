//! Folders as LIST describes them, and what each is for.

use async_imap::imap_proto::{MailboxListData, NameAttribute};

use super::framing::ImapReply;
use super::utf7;
use crate::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct RemoteFolder {
    pub wire_name: String,
    pub name: String,
    /// What stands between a folder's name and its subfolders'.
    pub separator: String,
    pub role: Option<Role>,
    /// Whether the role comes from the server, rather than from the name.
    pub declared: bool,
}

/// A folder's special use (RFC 6154).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Inbox,
    Sent,
    Drafts,
    Archive,
    All,
    Flagged,
    Important,
    Junk,
    Trash,
}

/// Each role with its keyword, which is also its LIST attribute, and the names that servers without attributes use.
const ROLES: [(Role, &str, &str); 9] = [
    (Role::Inbox, "inbox", ""),
    (
        Role::Sent,
        "sent",
        "sent|sent items|sent mail|sent messages|gesendet|gesendete elemente|gesendete objekte|envoyés|\
         éléments envoyés|enviados|elementos enviados|itens enviados|posta inviata|verzonden items|отправленные|\
         送信済み|送信済みアイテム|已发送|已发送邮件|보낸편지함|보낸 편지함",
    ),
    (Role::Drafts, "drafts", "drafts|draft|entwürfe|brouillons|borradores|черновики|下書き|草稿箱"),
    (Role::Archive, "archive", ""),
    (Role::All, "all", ""),
    (Role::Flagged, "flagged", ""),
    (Role::Important, "important", ""),
    (
        Role::Junk,
        "junk",
        "junk|junk email|junk e-mail|junk-e-mail|spam|spamverdacht|bulk|bulk mail|courrier indésirable|\
         correo no deseado|posta indesiderata|ongewenste e-mail|спам|迷惑メール|垃圾邮件|스팸메일함",
    ),
    (
        Role::Trash,
        "trash",
        "trash|bin|deleted|deleted items|deleted messages|papierkorb|gelöscht|gelöschte elemente|gelöschte objekte|\
         corbeille|éléments supprimés|papelera|elementos eliminados|lixeira|itens excluídos|cestino|posta eliminata|\
         prullenbak|verwijderde items|корзина|удаленные|ゴミ箱|ごみ箱|削除済みアイテム|已删除|已删除邮件|휴지통",
    ),
];

impl Role {
    pub fn keyword(self) -> &'static str {
        ROLES.iter().find(|(role, ..)| *role == self).map_or("", |(_, keyword, _)| keyword)
    }

    pub(crate) fn from_keyword(keyword: &str) -> Option<Self> {
        ROLES.iter().find(|(_, own, _)| own.eq_ignore_ascii_case(keyword)).map(|(role, ..)| *role)
    }

    /// The role that a folder's name alone suggests.
    pub fn from_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        if name == "inbox" {
            return Some(Self::Inbox);
        }
        let parents = ["inbox.", "inbox/", "[gmail]/", "[google mail]/"];
        let leaf = parents.iter().find_map(|parent| name.strip_prefix(parent)).unwrap_or(&name);
        ROLES
            .iter()
            .find(|(.., names)| !leaf.is_empty() && names.split('|').any(|own| own == leaf))
            .map(|(role, ..)| *role)
    }

    /// The provider empties these by itself, and they are searched only when asked for by name.
    pub(crate) fn is_discard(self) -> bool {
        matches!(self, Self::Junk | Self::Trash)
    }

    /// These hold no mail of their own, and show that of other folders.
    pub fn is_virtual(self) -> bool {
        matches!(self, Self::All | Self::Flagged | Self::Important)
    }
}

impl RemoteFolder {
    /// None for a name that only holds other folders.
    pub(super) fn from_list(listed: &MailboxListData<'_>, reply: &ImapReply) -> Option<Self> {
        let attributes: Vec<_> = listed.name_attributes.iter().map(attribute_name).collect();
        let separator = reply.text(listed.delimiter.as_deref().unwrap_or_default());
        Self::new(&attributes, &separator, &reply.text(&listed.name))
    }

    /// As [`RemoteFolder::from_list`], for a reply that bends the grammar. imap-proto refuses an attribute that starts
    /// like one that it knows (`\AllMail`), an unquoted name with a space or `%`, and anything after the name.
    pub(super) fn from_unparsed_list(reply: &ImapReply) -> Result<Option<Self>> {
        let split = || {
            let (attributes, rest) = reply.outline().split_once('(')?.1.split_once(')')?;
            let (separator, rest) = rest.trim_start().split_once(' ')?;
            let name = match rest.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"')?.0,
                None => rest.split_once(" (\"").map_or(rest, |(name, _extensions)| name),
            };
            Some((attributes, separator, name))
        };
        let (attributes, separator, name) = split().ok_or(Error::Protocol("a folder has no name"))?;
        let attributes: Vec<_> = attributes.split(' ').collect();
        let separator = if separator.eq_ignore_ascii_case("NIL") { "" } else { separator.trim_matches('"') };
        Ok(Self::new(&attributes, &reply.text(separator), &reply.text(name)))
    }

    fn new(attributes: &[&str], separator: &str, wire_name: &str) -> Option<Self> {
        let has = |attribute: &str| attributes.iter().any(|own| own.eq_ignore_ascii_case(attribute));
        if has("\\Noselect") || has("\\NonExistent") {
            return None;
        }
        let wire_name = canonical(wire_name);
        let name = utf7::decode(&wire_name);
        let marked = attributes.iter().find_map(|attribute| Role::from_keyword(attribute.strip_prefix('\\')?));
        let declared = if name == "INBOX" { Some(Role::Inbox) } else { marked };
        let role = declared.or_else(|| Role::from_name(&name));
        Some(Self { wire_name, name, separator: separator.into(), role, declared: declared.is_some() })
    }
}

/// The attribute as the server spelt it, or nothing for one that Postern does not use.
fn attribute_name<'a>(attribute: &'a NameAttribute<'_>) -> &'a str {
    match attribute {
        NameAttribute::NoSelect => "\\Noselect",
        NameAttribute::All => "\\All",
        NameAttribute::Archive => "\\Archive",
        NameAttribute::Drafts => "\\Drafts",
        NameAttribute::Flagged => "\\Flagged",
        NameAttribute::Junk => "\\Junk",
        NameAttribute::Sent => "\\Sent",
        NameAttribute::Trash => "\\Trash",
        NameAttribute::Extension(name) => name,
        _ => "",
    }
}

/// INBOX is the one name whose letter case does not matter.
pub(super) fn canonical(wire_name: &str) -> String {
    if wire_name.eq_ignore_ascii_case("INBOX") { "INBOX" } else { wire_name }.into()
}

#[cfg(test)]
mod tests {
    use super::super::testing::output;
    use super::*;

    #[test]
    fn attributes_decide_and_names_stand_in() {
        for (line, expected) in [
            (r#"(\HasNoChildren \trash) "/" "[Gmail]/Kosz""#, Some(("[Gmail]/Kosz", Some(Role::Trash)))),
            (r#"() "." INBOX.Spam"#, Some(("INBOX.Spam", Some(Role::Junk)))),
            (r#"() "/" "Projects/Spam""#, Some(("Projects/Spam", None))),
            (r#"() NIL Inbox"#, Some(("INBOX", Some(Role::Inbox)))),
            (r#"() "/" 2024"#, Some(("2024", None))),
            (r#"(\NoSelect) "/" "[Gmail]""#, None),
            (r#"(\Important) "/" "Say \"hi\"""#, Some((r#"Say "hi""#, Some(Role::Important)))),
            ("() \"/\" {4}\r\na\\\\b", Some((r"a\\b", None))),
            // imap-proto parses none of these.
            (r#"(\AllMail \Junk) "/" "A b""#, Some(("A b", Some(Role::Junk)))),
            (r#"() "/" 100% sure (old)"#, Some(("100% sure (old)", None))),
            (r#"() NIL Work ("CHILDINFO" ("SUBSCRIBED"))"#, Some(("Work", None))),
        ] {
            let folder = output(&format!("* LIST {line}")).folders.pop();
            assert_eq!(folder.as_ref().map(|folder| (folder.name.as_str(), folder.role)), expected, "{line}");
        }
    }
}
