//! What one FETCH reply says about a message.

use async_imap::imap_proto::{AttributeValue, MessageSection, SectionPath};
use postern_mail_types::Flags;

use crate::framing::ImapReply;
use crate::skeleton::Skeleton;

/// The items that Postern uses. imap-proto's own take several times the memory, and a listing holds many at once.
#[derive(Default)]
pub(crate) struct FetchedItems {
    pub uid: u32,
    pub flags: Option<Flags>,
    pub size: Option<u32>,
    /// In Unix seconds, and 0 if the server's date cannot be read.
    pub arrived: Option<i64>,
    pub labels: Vec<String>,
    pub gmail_id: Option<u64>,
    /// From a BODYSTRUCTURE that can be followed.
    pub skeleton: Option<Box<Skeleton>>,
    /// Each section's name, as it is between the brackets of `BODY[…]`, and its bytes from the start.
    sections: Vec<(String, Vec<u8>)>,
}

impl FetchedItems {
    /// None for a reply without a UID, which is a notice that no command of ours asked for.
    pub fn read(attributes: &[AttributeValue<'_>], reply: &mut ImapReply) -> Option<Self> {
        let uid = attributes.iter().find_map(|attribute| match attribute {
            AttributeValue::Uid(uid) => Some(*uid),
            _ => None,
        })?;
        let mut items = Self { uid, ..Self::default() };
        for attribute in attributes {
            match attribute {
                AttributeValue::Flags(names) => items.flags = Some(flags(names.iter().map(AsRef::as_ref))),
                AttributeValue::Rfc822Size(size) => items.size = Some(*size),
                AttributeValue::InternalDate(date) => items.arrived = Some(unix_time(&reply.text(date)).unwrap_or(0)),
                AttributeValue::GmailLabels(labels) => {
                    items.labels = labels.iter().map(|label| reply.text(label).into()).collect();
                }
                AttributeValue::GmailMsgId(id) => items.gmail_id = Some(*id),
                AttributeValue::BodyStructure(body) => items.skeleton = Skeleton::plan(body, reply).map(Box::new),
                AttributeValue::BodySection { section, index: None | Some(0), data: Some(data) } => {
                    items.sections.push((section_name(section.as_ref()), reply.take_bytes(data)));
                }
                _ => {}
            }
        }
        if items.flags.is_none() && attributes.contains(&AttributeValue::Unknown) {
            items.flags = skipped_flags(reply);
        }
        Some(items)
    }

    pub fn section(&self, name: &str) -> Option<&[u8]> {
        self.sections.iter().find(|(own, _)| own == name).map(|(_, bytes)| bytes.as_slice())
    }

    pub fn take_section(&mut self, name: &str) -> Option<Vec<u8>> {
        let index = self.sections.iter().position(|(own, _)| own == name)?;
        Some(self.sections.swap_remove(index).1)
    }
}

fn flags<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Flags {
    let has = |flag: &str| names.clone().any(|name| name.eq_ignore_ascii_case(flag));
    Flags { seen: has("\\Seen"), answered: has("\\Answered"), flagged: has("\\Flagged"), deleted: has("\\Deleted") }
}

/// imap-proto skips the whole list of flags if one keyword breaks the grammar, as `50%` does.
fn skipped_flags(reply: &ImapReply) -> Option<Flags> {
    let outline = reply.outline().to_ascii_uppercase();
    let (names, _) = outline.split_once("FLAGS (")?.1.split_once(')')?;
    Some(flags(names.split(' ')))
}

fn unix_time(date: &str) -> Option<i64> {
    jiff::Timestamp::strptime("%d-%b-%Y %H:%M:%S %z", date.trim()).ok().map(|time| time.as_second())
}

fn section_name(path: Option<&SectionPath>) -> String {
    let (numbers, piece) = match path {
        None => return String::new(),
        Some(SectionPath::Full(piece)) => (&[][..], Some(piece)),
        Some(SectionPath::Part(numbers, piece)) => (numbers.as_slice(), piece.as_ref()),
    };
    let mut words: Vec<String> = numbers.iter().map(u32::to_string).collect();
    match piece {
        Some(MessageSection::Header) => words.push("HEADER".into()),
        Some(MessageSection::Mime) => words.push("MIME".into()),
        Some(MessageSection::Text) => words.push("TEXT".into()),
        None => {}
    }
    words.join(".")
}

#[cfg(test)]
mod tests {
    use crate::testing::output;

    #[test]
    fn a_uid_may_follow_the_literal() {
        let output = output("* 1 FETCH (BODY[1.2.mime]<0> {3}\r\na)b uid 7 FLAGS (\\seen))");
        assert_eq!(output.section(7, "1.2.MIME"), Some(&b"a)b"[..]));
        assert!(output.fetched[0].flags.unwrap().seen);
    }

    #[test]
    fn only_quoted_strings_are_unescaped_and_they_differ_from_nil() {
        let output = output(concat!(
            r#"* 1 FETCH (UID 7 BODY[1] "a \"b\" \\ (c" BODY[2] NIL BODY[3] "NIL" BODY[4] "{0}" BODY[5] {4}"#,
            "\r\n",
            r#"\\\")"#
        ));
        let sections = ["1", "2", "3", "4", "5"].map(|name| output.section(7, name));
        assert_eq!(sections, [Some(&br#"a "b" \ (c"#[..]), None, Some(b"NIL"), Some(b"{0}"), Some(br#"\\\""#)]);
    }

    #[test]
    fn an_odd_keyword_hides_no_flag() {
        let output = output(r#"* 1 FETCH (UID 7 FLAGS (50% "a b" \Flagged) RFC822.SIZE 3)"#);
        assert_eq!((output.fetched[0].flags.map(|flags| flags.flagged), output.fetched[0].size), (Some(true), Some(3)));
    }

    #[test]
    fn a_file_name_cannot_pass_for_syntax() {
        for name in ["a) UID 9 X (", &format!("a) BODYSTRUCTURE {}", "(".repeat(50_000))] {
            let output = output(&format!(r#"* 1 FETCH (BODYSTRUCTURE ("mixed" "{name}") UID 7)"#));
            assert_eq!(output.fetched.iter().map(|items| items.uid).collect::<Vec<_>>(), [7]);
        }
    }
}
