//! Reduces a server's reply to its outline: one short line that is safe to give to imap-proto.
//!
//! Each literal or quoted string that is more than a plain word is set aside, and its number stands in for it:
//!
//! ```text
//! from the server   * 1 FETCH (UID 7 X-GM-LABELS ("a \"b\"") BODY[] {5}⏎hello)
//! the outline       * 1 FETCH (UID 7 X-GM-LABELS ("{0}") BODY[] "{1}")
//! ```
//!
//! So a message is never copied or scanned by the parser, and escapes are undone, which imap-proto leaves to its
//! caller. It also keeps a sender's text from being read as syntax: imap-proto skips an item that it does not
//! understand up to the next `)`, even when that is inside a file name.

use std::borrow::Cow;

use async_imap::imap_proto::Response;

/// The longest line, not counting literals. The UIDs of 100,000 messages take about a quarter of it.
const MAX_LINE: usize = 4 << 20;
/// The longest outline that is parsed. async-imap starts over for every 4 KB, so its work grows with the square.
const MAX_PARSED: usize = 128 << 10;
/// The most nested brackets that are parsed. imap-proto recurses for each, and has no limit of its own.
const MAX_DEPTH: usize = 32;
/// The untagged replies that Postern reads, besides statuses. Others are not worth the risk of parsing.
const PARSED_KINDS: [&str; 7] = ["CAPABILITY", "EXISTS", "EXPUNGE", "FETCH", "LIST", "SEARCH", "STATUS"];
const STATUS_KINDS: [&str; 5] = ["OK", "NO", "BAD", "BYE", "PREAUTH"];
/// What async-imap gets in place of a reply that is not parsed.
const STAND_IN: &str = "* OK\r\n";

/// One whole reply from the server.
pub(crate) struct ImapReply {
    /// Ends with CRLF, and has no other line break.
    outline: String,
    strings: Vec<Vec<u8>>,
    parses: bool,
}

impl ImapReply {
    fn new(outline: String, strings: Vec<Vec<u8>>, worth_parsing: bool) -> Self {
        let outline = outline + "\r\n";
        let parses = worth_parsing && matches!(Response::parse(outline.as_bytes()), Ok(([], _)));
        Self { outline, strings, parses }
    }

    /// Whether imap-proto understands the outline. If not, only [`ImapReply::outline`] tells what the server said.
    pub fn parses(&self) -> bool {
        self.parses
    }

    pub fn outline(&self) -> &str {
        self.outline.trim_ascii_end()
    }

    pub fn line_to_parse(&self) -> &str {
        if self.parses { &self.outline } else { STAND_IN }
    }

    pub fn is_untagged(&self) -> bool {
        self.line_to_parse().starts_with('*')
    }

    /// Whether this is an untagged reply like `* LIST …` or `* 4 FETCH …`, for the `kind` LIST or FETCH.
    pub fn is(&self, kind: &str) -> bool {
        kind_of(self.outline()).is_some_and(|own| own.eq_ignore_ascii_case(kind))
    }

    /// All that follows OK, NO, BAD or BYE in a status, with its code.
    pub fn status_text(&self) -> &str {
        self.outline().splitn(3, ' ').nth(2).unwrap_or_default().trim_ascii_start()
    }

    /// The text that a string or atom of the outline stands for.
    pub fn text<'a>(&'a self, outlined: &'a str) -> Cow<'a, str> {
        match string_number(outlined.as_bytes()).and_then(|number| self.strings.get(number)) {
            Some(string) => String::from_utf8_lossy(string),
            None => outlined.into(),
        }
    }

    /// Moves out the bytes that a string of the outline stands for.
    pub fn take_bytes(&mut self, outlined: &[u8]) -> Vec<u8> {
        match string_number(outlined).and_then(|number| self.strings.get_mut(number)) {
            Some(string) => std::mem::take(string),
            None => outlined.to_vec(),
        }
    }
}

/// Collects one reply at a time, from bytes that come in pieces of any size.
#[derive(Default)]
pub(crate) struct ReplyBuilder {
    /// The line being read.
    line: Vec<u8>,
    /// The outline of the lines before it.
    outline: Vec<u8>,
    /// While `literal_left` is not 0, the last of these is the literal being read.
    strings: Vec<Vec<u8>>,
    literal_left: usize,
    size: usize,
    whole: Option<ImapReply>,
}

impl ReplyBuilder {
    /// Takes bytes up to the end of the current line or literal, and tells how many that was.
    pub fn take(&mut self, bytes: &[u8]) -> usize {
        if self.literal_left > 0
            && let Some(literal) = self.strings.last_mut()
        {
            let taken = bytes.len().min(self.literal_left);
            literal.reserve_exact(self.literal_left);
            literal.extend_from_slice(&bytes[..taken]);
            self.literal_left -= taken;
            return taken;
        }
        let taken = memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1);
        self.line.extend_from_slice(&bytes[..taken]);
        self.size = self.size.saturating_add(taken);
        if self.line.ends_with(b"\n") {
            let line = std::mem::take(&mut self.line);
            self.end_line(line.trim_ascii_end());
        }
        taken
    }

    /// The reply's bytes so far, with the whole of a literal that has been announced.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Must be asked after each [`ReplyBuilder::take`], since the next one allocates for an announced literal.
    pub fn fits_in(&self, room: usize) -> bool {
        self.size <= room && self.line.len() + self.outline.len() <= MAX_LINE
    }

    /// The reply, if it is whole. The builder then starts on the next.
    pub fn finish(&mut self) -> Option<ImapReply> {
        let reply = self.whole.take()?;
        *self = Self::default();
        Some(reply)
    }

    fn end_line(&mut self, line: &[u8]) {
        if self.outline.is_empty()
            && let Some(outline) = prose_outline(line)
        {
            self.whole = Some(ImapReply::new(outline, Vec::new(), true));
        } else if let Some((before, length)) = split_literal(line) {
            self.add_syntax(before);
            self.set_aside(Vec::new());
            self.literal_left = length;
            self.size = self.size.saturating_add(length);
        } else {
            self.add_syntax(line);
            let outline = String::from_utf8_lossy(&self.outline).into_owned();
            let worth_parsing = kind_of(&outline).is_some_and(|kind| is_one_of(kind, &PARSED_KINDS))
                && outline.len() <= MAX_PARSED
                && depth(&outline) <= MAX_DEPTH;
            self.whole = Some(ImapReply::new(outline, std::mem::take(&mut self.strings), worth_parsing));
        }
    }

    /// Adds a line to the outline, without its quoted strings and its spare spaces.
    fn add_syntax(&mut self, line: &[u8]) {
        let mut bytes = line.iter();
        while let Some(&byte) = bytes.next() {
            match byte {
                b'"' => self.add_string(unquote(&mut bytes)),
                b' ' | b'\r' | b'\0' if matches!(self.outline.last(), None | Some(b' ' | b'(')) => {}
                b'\r' | b'\0' => self.outline.push(b' '),
                _ => self.outline.push(byte),
            }
            // imap-proto panics at a message that has no date.
            if matches!(byte, b'L' | b'l')
                && self.outline.last_chunk::<16>().is_some_and(|end| end.eq_ignore_ascii_case(b"INTERNALDATE NIL"))
            {
                self.outline.truncate(self.outline.len() - "NIL".len());
                self.add_string(Vec::new());
            }
        }
    }

    /// A plain word stays in the outline, since the grammar depends on some, such as `"TEXT"`.
    fn add_string(&mut self, string: Vec<u8>) {
        if string.len() <= 16 && string.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'-') {
            self.outline.push(b'"');
            self.outline.extend(string);
            self.outline.push(b'"');
        } else {
            self.set_aside(string);
        }
    }

    fn set_aside(&mut self, string: Vec<u8>) {
        self.outline.extend(format!("\"{{{}}}\"", self.strings.len()).as_bytes());
        self.strings.push(string);
    }
}

/// The outline of a status or a `+`. They end in free text, where quotes and braces mean nothing.
fn prose_outline(line: &[u8]) -> Option<String> {
    // We never use what follows `+`, and async-imap would fail a sign-in if it were not base64.
    if line.starts_with(b"+") {
        return Some("+ ".into());
    }
    let mut words = line.splitn(3, |&byte| byte == b' ');
    let (tag, kind) = (str::from_utf8(words.next()?).ok()?, str::from_utf8(words.next()?).ok()?);
    if !is_one_of(kind, &STATUS_KINDS) {
        return None;
    }
    let text = words.next().unwrap_or_default();
    let text = String::from_utf8_lossy(&text[..text.len().min(MAX_PARSED)]).replace(['\r', '\0'], " ");
    // imap-proto panics if a character that is not ASCII comes straight after a [CODE]. Behind a second space, it
    // takes the code for part of the text.
    let would_panic = text.as_bytes().windows(2).any(|pair| pair[0] == b']' && !pair[1].is_ascii());
    let gap = if would_panic { "  " } else { " " };
    Some(format!("{tag} {kind}{gap}{text}"))
}

/// For a line that ends with `{12}`, what comes before that, and the length of the literal that follows.
fn split_literal(line: &[u8]) -> Option<(&[u8], usize)> {
    let line = line.strip_suffix(b"}")?;
    let open = memchr::memrchr(b'{', line)?;
    Some((&line[..open], str::from_utf8(&line[open + 1..]).ok()?.parse().ok()?))
}

/// Reads up to the closing quote, or else to the end of the line.
fn unquote(bytes: &mut std::slice::Iter<'_, u8>) -> Vec<u8> {
    let mut string = Vec::new();
    while let Some(&byte) = bytes.next() {
        match (byte, bytes.as_slice().first()) {
            (b'"', _) => break,
            (b'\\', Some(&escaped @ (b'"' | b'\\'))) => {
                string.push(escaped);
                bytes.next();
            }
            _ => string.push(byte),
        }
    }
    string
}

/// The 3 of `{3}`.
fn string_number(outlined: &[u8]) -> Option<usize> {
    str::from_utf8(outlined.strip_prefix(b"{")?.strip_suffix(b"}")?).ok()?.parse().ok()
}

fn kind_of(outline: &str) -> Option<&str> {
    outline.strip_prefix("* ")?.split(' ').take(2).find(|word| !word.bytes().all(|byte| byte.is_ascii_digit()))
}

fn is_one_of(word: &str, kinds: &[&str]) -> bool {
    kinds.iter().any(|kind| kind.eq_ignore_ascii_case(word))
}

fn depth(outline: &str) -> usize {
    let (mut depth, mut deepest) = (0_usize, 0);
    for byte in outline.bytes() {
        match byte {
            b'(' => depth += 1,
            b')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}

#[cfg(test)]
mod tests {
    use crate::testing::replies;

    /// Gives the one reply in `wire` its line end, and checks its outline and whether that parses.
    #[track_caller]
    fn check(wire: &str, outline: &str, parses: bool) {
        let wire = format!("{wire}\r\n");
        for piece in [1, 7, wire.len()] {
            let replies = replies(wire.as_bytes(), piece);
            let found: Vec<_> = replies.iter().map(|reply| (reply.outline(), reply.parses())).collect();
            assert_eq!(found, [(outline, parses)]);
        }
    }

    #[test]
    fn strings_are_set_aside_unless_they_are_plain_words() {
        check("* 1 FETCH (BODY[1]<0> {3}\r\na)b uid 7)", r#"* 1 FETCH (BODY[1]<0> "{0}" uid 7)"#, true);
        check("* 1 FETCH (BODY[] {0}\r\n)", r#"* 1 FETCH (BODY[] "{0}")"#, true);
        check(r#"* LIST ( \Sent)  "/" "Sent""#, r#"* LIST (\Sent) "{0}" "Sent""#, true);
        check(r#"* LIST () NIL "{7}""#, r#"* LIST () NIL "{0}""#, true);
    }

    #[test]
    fn a_status_has_no_strings_or_literals() {
        check(r#"* ok [uidnext 5] "Predicted {3}"#, r#"* ok [uidnext 5] "Predicted {3}"#, true);
        check("p1 NO", "p1 NO", true);
        check("+ Go ahead {3}", "+", true);
    }

    #[test]
    fn what_would_make_the_parser_panic_is_respelt() {
        check("* 1 FETCH (INTERNALDATE nil)", r#"* 1 FETCH (INTERNALDATE "")"#, true);
        check("p1 NO [ALERT]系统繁忙", "p1 NO  [ALERT]系统繁忙", true);
    }

    #[test]
    fn what_the_parser_would_stop_at_is_kept_from_it() {
        check("* XPROPRIETARY (a {3}\r\nb)c)", r#"* XPROPRIETARY (a "{0}")"#, false);
        check(r#"* 1 FETCH (ENVELOPE ("unclosed (("#, r#"* 1 FETCH (ENVELOPE ("{0}""#, false);
        check("", "", false);
        let deep = format!("* 1 FETCH (BODYSTRUCTURE {}", "(".repeat(50_000));
        check(&deep, &deep, false);
    }
}
