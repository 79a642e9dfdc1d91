//! Rebuilds a large message from its headers and text alone, so that its attachments can stay on the server.
//!
//! The skeleton has every part of the original in the same order, so one MIME parser reads both alike.

use async_imap::imap_proto::{BodyContentCommon, BodyContentSinglePart, BodyStructure, ContentEncoding};

use crate::framing::ImapReply;

/// Text beyond this many bytes of one part is not fetched.
pub(crate) const MAX_TEXT: u32 = 2 << 20;
/// The text of all parts together.
const MAX_ALL_TEXT: u32 = 4 * MAX_TEXT;
const MAX_PARTS: usize = 500;
/// RFC 2046 allows 70 characters. A boundary is repeated for each part, so it needs some limit.
const MAX_BOUNDARY: usize = 256;

/// A message as BODYSTRUCTURE describes it.
#[derive(Debug)]
pub(crate) struct Skeleton {
    pieces: Vec<Piece>,
    text_left: u32,
    /// Whether some text is left on the server.
    pub cut: bool,
}

#[derive(Debug)]
enum Piece {
    Delimiter(String),
    Header(String),
    Body { section: String, fetch: u32, decoded_size: u64, whole: bool },
}

/// The bytes of a skeleton.
#[derive(Debug, Default)]
pub(crate) struct Assembled {
    pub raw: Vec<u8>,
    /// For each part whose body is left out or cut: where it starts in `raw`, and its size once decoded.
    pub omitted: Vec<(usize, u64)>,
}

impl Skeleton {
    /// Plans from the BODYSTRUCTURE in `reply`. None where that cannot be followed.
    pub fn plan(structure: &BodyStructure<'_>, reply: &ImapReply) -> Option<Self> {
        let mut skeleton = Self { pieces: vec![Piece::Header("HEADER".into())], text_left: MAX_ALL_TEXT, cut: false };
        skeleton.add(structure, "", reply)?;
        Some(skeleton)
    }

    fn add(&mut self, part: &BodyStructure<'_>, section: &str, reply: &ImapReply) -> Option<()> {
        let (common, children) = match part {
            BodyStructure::Multipart { common, bodies, .. } => (common, bodies),
            BodyStructure::Basic { common, other, .. }
            | BodyStructure::Text { common, other, .. }
            | BodyStructure::Message { common, other, .. } => {
                self.add_leaf(common, other, if section.is_empty() { "1" } else { section }, reply);
                return Some(());
            }
        };
        let parameters = common.ty.params.as_ref()?;
        let (_, boundary) = parameters.iter().find(|(name, _)| reply.text(name).eq_ignore_ascii_case("boundary"))?;
        let boundary = reply.text(boundary);
        if boundary.len() > MAX_BOUNDARY {
            return None;
        }
        for (number, child) in (1..).zip(children) {
            let section = if section.is_empty() { format!("{number}") } else { format!("{section}.{number}") };
            self.pieces.push(Piece::Delimiter(format!("\r\n--{boundary}\r\n")));
            self.pieces.push(Piece::Header(format!("{section}.MIME")));
            self.add(child, &section, reply)?;
        }
        self.pieces.push(Piece::Delimiter(format!("\r\n--{boundary}--\r\n")));
        // A part takes three pieces: its delimiter, its header and its body.
        (self.pieces.len() <= 3 * MAX_PARTS).then_some(())
    }

    fn add_leaf(
        &mut self,
        common: &BodyContentCommon<'_>,
        leaf: &BodyContentSinglePart<'_>,
        section: &str,
        reply: &ImapReply,
    ) {
        let content_type = format!("{}/{}", reply.text(&common.ty.ty), reply.text(&common.ty.subtype)).to_lowercase();
        let size = leaf.octets;
        let disposition = common.disposition.as_ref().map(|disposition| reply.text(&disposition.ty));
        let attached = disposition.is_some_and(|disposition| disposition.eq_ignore_ascii_case("attachment"));
        let is_text = matches!(content_type.as_str(), "text/plain" | "text/html") && !attached;
        let fetch =
            if is_text || content_type == "message/rfc822" { size.min(MAX_TEXT).min(self.text_left) } else { 0 };
        self.text_left -= fetch;
        self.cut |= is_text && fetch < size;
        // Base64 takes 78 bytes, line end included, for every 57.
        let decoded_size =
            if leaf.transfer_encoding == ContentEncoding::Base64 { u64::from(size) * 57 / 78 } else { size.into() };
        self.pieces.push(Piece::Body { section: section.into(), fetch, decoded_size, whole: fetch == size });
    }

    /// About how many bytes of text [`Skeleton::items`] bring.
    pub fn text_size(&self) -> u32 {
        MAX_ALL_TEXT - self.text_left
    }

    /// The FETCH items that [`Skeleton::assemble`] needs.
    pub fn items(&self) -> Vec<String> {
        let item = |piece: &Piece| match piece {
            Piece::Header(section) => Some(format!("BODY.PEEK[{section}]")),
            // The size in BODYSTRUCTURE can be an estimate, so a part that should fit is not cut at that size.
            Piece::Body { section, fetch: fetch @ 1.., whole, .. } => {
                Some(format!("BODY.PEEK[{section}]<0.{}>", if *whole { MAX_TEXT } else { *fetch }))
            }
            _ => None,
        };
        self.pieces.iter().filter_map(item).collect()
    }

    /// Joins the fetched sections, which `section` gives by name. None if one that was asked for is missing.
    pub fn assemble<'a>(&self, section: impl Fn(&str) -> Option<&'a [u8]>) -> Option<Assembled> {
        let mut out = Assembled::default();
        for piece in &self.pieces {
            match piece {
                Piece::Delimiter(line) => out.raw.extend(line.as_bytes()),
                Piece::Header(name) => {
                    // Servers differ on whether a header ends with its blank line.
                    let header = section(name)?.trim_ascii_end();
                    out.raw.extend(header);
                    out.raw.extend(if header.is_empty() { "\r\n" } else { "\r\n\r\n" }.as_bytes());
                }
                Piece::Body { section: name, fetch, decoded_size, whole } => {
                    if !whole {
                        out.omitted.push((out.raw.len(), *decoded_size));
                    }
                    if *fetch > 0 {
                        out.raw.extend(section(name)?);
                    }
                }
            }
        }
        Some(out)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::output;

    const TEXT: &str = r#"("text" "plain" NIL NIL NIL "7bit" 5 1 NIL NIL NIL NIL)"#;

    fn plan(structure: &str) -> Option<Box<Skeleton>> {
        output(&format!("* 1 FETCH (UID 1 BODYSTRUCTURE {structure})")).fetched.pop()?.skeleton
    }

    /// Text inside this many multiparts.
    fn nested(depth: usize) -> String {
        "(".repeat(depth) + TEXT + &r#" "mixed" ("boundary" "b"))"#.repeat(depth)
    }

    #[test]
    fn nesting_is_followed_up_to_a_limit() {
        assert!(plan(&nested(30)).is_some());
        assert!(plan(&nested(31)).is_none());
    }

    #[test]
    fn text_on_both_sides_of_an_attachment_is_fetched_and_the_attachment_is_not() {
        let pdf =
            r#"("APPLICATION" "PDF" NIL NIL NIL "BASE64" 780000 NIL ("attachment" ("filename" "a.pdf")) NIL NIL)"#;
        let log = r#"("text" "plain" NIL NIL NIL "7bit" 900 9 NIL ("ATTACHMENT" NIL) NIL NIL)"#;
        let skeleton = plan(&format!(r#"({TEXT}{pdf}{TEXT}{log} "mixed" ("BOUNDARY" "b") NIL NIL)"#)).unwrap();
        let bodies: Vec<_> = skeleton.items().into_iter().filter(|item| item.contains('<')).collect();
        assert_eq!(bodies, ["BODY.PEEK[1]<0.2097152>", "BODY.PEEK[3]<0.2097152>"]);

        let assembled = skeleton.assemble(|section| {
            Some(match section {
                "HEADER" => b"Content-Type: multipart/mixed; boundary=b\r\n\r\n",
                "1" => b"before",
                "3" => b"after",
                "2.MIME" => b"Content-Type: application/pdf; name=a.pdf\r\nContent-Transfer-Encoding: base64\r\n",
                "4.MIME" => b"Content-Disposition: attachment; filename=log.txt\r\n\r\n",
                _ => b"\r\n",
            })
        });
        let Assembled { raw, omitted } = assembled.unwrap();
        let message = postern_content::parse(&raw);
        assert_eq!(message.body.split_whitespace().collect::<Vec<_>>(), ["before", "after"]);
        let offsets: Vec<_> = message.attachments.iter().map(|attachment| attachment.offset).collect();
        assert_eq!(omitted, [(offsets[0], 570_000), (offsets[1], 900)]);
        assert!(!skeleton.cut);
    }

    #[test]
    fn a_huge_text_is_cut_and_says_so() {
        let skeleton = plan(r#"("text" "html" NIL NIL NIL "7bit" 9000000 1)"#).unwrap();
        assert_eq!(skeleton.items(), ["BODY.PEEK[HEADER]", "BODY.PEEK[1]<0.2097152>"]);
        assert!(skeleton.cut);
    }

    #[test]
    fn a_structure_that_cannot_be_followed_is_no_plan() {
        for structure in [r#"("mixed" ("boundary" "b") NIL NIL)"#, &format!(r#"({TEXT} "mixed")"#), "NIL"] {
            assert!(plan(structure).is_none(), "{structure}");
        }
    }
}
