//! Mutated queries, ids, folder names and server replies. These parsers are private, so this is a module of `imap`.

#[path = "../../../content/tests/content/mutate.rs"]
mod mutate;

use std::panic::AssertUnwindSafe;

use async_imap::imap_proto::Response;
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use mutate::fuzz;

use super::connection::{fits_in_a_line, quote};
use super::output::CommandOutput;
use super::testing::{output, replies};
use super::utf7;
use crate::text::{Term, index_text};
use crate::{Folder, Query};

const MARKS: &str = " ¦\"¦\\¦(¦)¦*¦-¦:¦\0¦\r\n¦é¦東¦\u{301}¦📧";

/// No query is a syntax error to SQLite, and one without operators finds the text that it was copied from.
#[test]
fn queries() {
    let db = AssertUnwindSafe(rusqlite::Connection::open_in_memory().unwrap());
    db.execute_batch("CREATE VIRTUAL TABLE t USING fts5(a, tokenize = ascii)").unwrap();
    let samples =
        [r#""budget draft" -old a OR b budg*"#, "Re: C++ INV-2026/0042 ops@example.net", "請求書 ｶﾒﾗ 3月 Straße"];
    let pieces = format!("{MARKS}¦ OR ¦ AND ¦NOT¦NEAR(¦^¦{{¦'¦＂¦“¦－¦＊¦\u{3000}¦\u{200D}¦ﾞ¦ﬁ¦İ¦㍿¦한¦ไทย");
    fuzz(3_000, &samples, &pieces, |text| {
        let (db, text) = (&db, String::from_utf8_lossy(text));
        db.execute("REPLACE INTO t (rowid, a) VALUES (1, ?)", [index_text(&text)]).unwrap();
        let finds = |term: &Term| {
            db.query_row("SELECT count(*) FROM t(?)", [term.expression()], |row| row.get::<_, bool>(0)).unwrap()
        };
        let query = Query::parse(&text);
        let found = query.groups.iter().all(|group| group.iter().any(finds));
        assert!(found || text.contains(['"', '＂', '“', '”', '„']), "{:?}", query.groups);
        for term in query.terms().chain(&query.without) {
            finds(term);
        }
        assert!(Term::spellings(&text, false).last().is_none_or(finds));
        assert!(query.snippet(&text).chars().count() <= 202);
    });
}

fn folder(name: &str, generation: u32) -> Folder {
    Folder {
        id: 1,
        account: "work".into(),
        name: name.into(),
        wire_name: name.into(),
        role: None,
        label_of: None,
        chosen: true,
        uid_validity: None,
        generation,
        cursor: None,
        windowed: false,
        fault: None,
    }
}

/// An id names one place at most, in one spelling, whatever the folders are called.
#[test]
fn ids() {
    let folders = [folder("INBOX", 1), folder("INBOX", 2), folder("INBOX:7", 1), folder("INBOX:7~2", 1), folder("", 1)];
    let samples = ["work:INBOX:7", "work:INBOX:7~2", "work:INBOX:7:4294967295", "work:INBOX:7~2:1"];
    fuzz(20_000, &samples, &format!("{MARKS}¦~¦~1¦0¦+¦7¦７¦:7"), |text| {
        let text = String::from_utf8_lossy(text);
        let places: Vec<_> = folders.iter().filter_map(|folder| Some(folder.mail_id(folder.uid_of(&text)?))).collect();
        assert!(places.is_empty() || places == [text.as_ref()], "{places:?}");

        let id = folder(&text, 3).mail_id(42);
        assert_eq!((folder(&text, 3).uid_of(&id), folder(&text, 1).uid_of(&id)), (Some(42), None));
    });
}

/// RFC 3501, section 5.1.3.
fn encode(name: &str) -> String {
    let chars: Vec<char> = name.chars().collect();
    let spell = |run: &[char]| {
        let text: String = run.iter().collect();
        let bytes: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        match text.is_ascii() {
            true => text.replace('&', "&-"),
            false => format!("&{}-", STANDARD_NO_PAD.encode(bytes).replace('/', ",")),
        }
    };
    chars.chunk_by(|a, b| a.is_ascii() == b.is_ascii()).map(spell).collect()
}

/// Every name survives encoding and quoting, and no other name can pass for INBOX.
#[test]
fn folder_names() {
    let samples = ["&g0l6P3ux-", "Entw&APw-rfe/A &- B", "&2D3c5w-", "INBOX", "&AEk-NBOX", "[Gmail]/Trash", "草稿箱"];
    fuzz(20_000, &samples, &format!("{MARKS}¦&¦&-¦,¦2D0¦AAA¦AA0¦{{3}}¦NIL"), |text| {
        let text = String::from_utf8_lossy(text);
        assert_eq!(utf7::decode(&encode(&text)), text);

        let listed = |name: &str| output(&format!("* LIST () \"/\" {name}")).folders.pop().unwrap();
        let folder = listed(&format!("{{{}}}\r\n{text}", text.len()));
        if fits_in_a_line(&text) {
            assert_eq!(listed(&quote(&text)), folder);
            assert_eq!(listed(&format!("{} (\"CHILDINFO\" (\"SUBSCRIBED\"))", quote(&text))), folder);
        }
        let is_inbox = text.eq_ignore_ascii_case("INBOX");
        assert_eq!(folder.wire_name, if is_inbox { "INBOX" } else { &text });
        assert_eq!(folder.name == "INBOX", is_inbox);
        assert!(folder.name.chars().filter(char::is_ascii).all(|c| folder.wire_name.contains(c)));
    });
}

/// Whatever a server sends, and in whatever pieces, async-imap gets one line for each reply and can parse it. Nothing
/// panics, and a reply puts nothing of its own into a command.
#[test]
fn server_replies() {
    let samples = [
        "* 1 FETCH (UID 7 FLAGS (\\Seen) BODY[1]<0> {3}\r\na)b X-GM-LABELS (\"a \\\"b\" \\Inbox))\r\n",
        "* 1 FETCH (UID 7 INTERNALDATE \"02-Jan-1970 01:00:00 +0100\" RFC822.SIZE 9 MODSEQ (4) X-GM-MSGID 1)\r\n",
        concat!(
            r#"* 1 FETCH (UID 7 BODYSTRUCTURE (("text" "plain" NIL NIL NIL "7bit" 5 1 NIL NIL)"#,
            r#"(("image" "png" NIL NIL NIL "BASE64" 78 NIL ("attachment" NIL)) "related" ("boundary" "c"))"#,
            r#" "mixed" ("BOUNDARY" "b") NIL))"#,
            "\r\n"
        ),
        "* LIST (\\HasNoChildren \\Trash) \"/\" {4}\r\n&-a)\r\n* STATUS a (MESSAGES 1 UIDVALIDITY 2)\r\n",
        "* SEARCH 1 2\r\n* NAMESPACE ((\"\" \"/\")) NIL NIL\r\n* CAPABILITY IMAP4rev1 AUTH=PLAIN\r\n",
        "* OK [PERMANENTFLAGS (a] \\*)] Yes\r\n+ [ALERT] Go\r\na1 OK [COPYUID 1 2:3 4:5] Done\r\n",
    ];
    let pieces = format!(
        "{MARKS}¦{{¦}}¦{{0}}\r\n¦\"{{0}}\"¦{{99999999999999999999}}\r\n¦[¦]¦]é¦\r¦\t¦NIL¦INTERNALDATE ¦4294967295¦{}",
        "(".repeat(60)
    );
    fuzz(10_000, &samples, &pieces, |wire| {
        let (at_once, in_pieces) = (replies(wire, usize::MAX), replies(wire, 3));
        assert!(at_once.iter().map(|reply| reply.outline()).eq(in_pieces.iter().map(|reply| reply.outline())));

        let mut output = CommandOutput::default();
        for reply in at_once {
            let line = reply.line_to_parse();
            assert!(matches!(Response::parse(line.as_bytes()), Ok(([], _))));
            assert_eq!(line.find('\n'), Some(line.len() - 1));
            output.parse_and_add(reply);
        }
        for skeleton in output.fetched.iter().filter_map(|items| items.skeleton.as_ref()) {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || ".[]<>".contains(c);
            assert!(skeleton.items().iter().all(|item| item.chars().all(is_plain)));
            let assembled = skeleton.assemble(|_| Some(b"x")).unwrap();
            assert!(assembled.omitted.iter().all(|&(offset, _)| offset <= assembled.raw.len()));
        }
    });
}
