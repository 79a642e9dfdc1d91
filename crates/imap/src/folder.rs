//! Folders as LIST describes them, and what each is for.

use async_imap::imap_proto::{MailboxListData, NameAttribute};
use postern_mail_types::{Error, Result, Role};

use crate::framing::ImapReply;
use crate::utf7;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RemoteFolder {
    pub wire_name: String,
    pub name: String,
    /// What stands between a folder's name and its subfolders'.
    pub separator: String,
    pub role: Option<Role>,
    /// Whether the role comes from the server, rather than from the name.
    pub declared: bool,
}

impl RemoteFolder {
    /// None for a name that only holds other folders.
    pub(crate) fn from_list(listed: &MailboxListData<'_>, reply: &ImapReply) -> Option<Self> {
        let attributes: Vec<_> = listed.name_attributes.iter().map(attribute_name).collect();
        let separator = reply.text(listed.delimiter.as_deref().unwrap_or_default());
        Self::new(&attributes, &separator, &reply.text(&listed.name))
    }

    /// As [`RemoteFolder::from_list`], for a reply that bends the grammar. imap-proto refuses an attribute that starts
    /// like one that it knows (`\AllMail`), an unquoted name with a space or `%`, and anything after the name.
    pub(crate) fn from_unparsed_list(reply: &ImapReply) -> Result<Option<Self>> {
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
pub(crate) fn canonical(wire_name: &str) -> String {
    if wire_name.eq_ignore_ascii_case("INBOX") { "INBOX" } else { wire_name }.into()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::output;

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
