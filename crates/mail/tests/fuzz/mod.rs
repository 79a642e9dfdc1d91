//! Mutated queries, ids, folder names and server replies. These parsers are private, so this is a module of `imap`.

#[path = "../../../content/tests/content/mutate.rs"]
mod mutate;

use std::panic::AssertUnwindSafe;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use mutate::fuzz;

use super::connection::quote;
use super::reply::{Builder, Status, Value};
use super::skeleton::Skeleton;
use super::{RemoteFolder, utf7};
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
        query.terms().chain(&query.without).for_each(|term| _ = finds(term));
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

        let mut builder = Builder::default();
        assert_eq!(builder.line(format!("() \"/\" {}\r\n", quote(&text)).as_bytes()), None);
        let folder = RemoteFolder::parse(&builder.finish()).unwrap();
        let is_inbox = text.eq_ignore_ascii_case("INBOX");
        assert_eq!(folder.wire_name, if is_inbox { "INBOX" } else { &text });
        assert_eq!(folder.name == "INBOX", is_inbox);
        assert!(folder.name.chars().filter(char::is_ascii).all(|c| folder.wire_name.contains(c)));
    });
}

fn spell(values: &[Value], depth: usize, line: &mut Vec<u8>) {
    assert!(depth <= 100);
    for value in values {
        match value {
            Value::Atom(atom) => line.extend(atom.bytes()),
            Value::Text(bytes) => {
                line.push(b'"');
                line.extend(bytes.iter().flat_map(|&byte| [b'\\', byte]));
                line.push(b'"');
            }
            Value::List(items) => {
                line.push(b'(');
                spell(items, depth + 1, line);
                line.push(b')');
            }
        }
        line.push(b' ');
    }
}

/// Any reply reads as values that read the same when spelt out again, and puts nothing of its own into a command.
#[test]
fn replies() {
    let samples = [
        "1 FETCH (UID 7 FLAGS (\\Seen) BODY[1]<0> {3}\r\na)b X-GM-LABELS (\"a \\\"b\" \\Inbox))\r\n",
        r#"1 FETCH (BODYSTRUCTURE (("text" "plain" NIL NIL NIL "7bit" 5 1 NIL NIL)(("image" "png" NIL NIL NIL "BASE64" 78 NIL ("attachment" NIL)) "related" ("boundary" "c")) "mixed" ("BOUNDARY" "b") NIL))"#,
        "LIST (\\HasNoChildren \\Trash) \"/\" {4}\r\n&-a)\r\n",
        "a1 OK [COPYUID 1 2:3 4:5] Done\r\n",
    ];
    let pieces = format!("{MARKS}¦{{¦}}¦{{0}}\r\n¦{{99999999999999999999}}\r\n¦[¦]¦NIL¦4294967295¦{}", "(".repeat(60));
    fuzz(10_000, &samples, &pieces, |mut rest| {
        if let Some(status) = Status::parse(rest) {
            assert!(status.code("COPYUID").is_none_or(|code| !code.contains(']')));
        }
        let mut builder = Builder::default();
        while let Some(line) = rest.split_inclusive(|&byte| byte == b'\n').next()
            && let Some(length) = builder.line(line)
            && let Some((literal, after)) = rest[line.len()..].split_at_checked(length)
        {
            builder.push(Value::Text(literal.to_vec()));
            rest = after;
        }
        let values = builder.finish();

        let (mut line, mut again) = (Vec::new(), Builder::default());
        spell(&values, 0, &mut line);
        assert_eq!(again.line(&[&line[..], b"()"].concat()), None);
        assert_eq!(again.finish().split_last().unwrap().1, values);

        if let Some(skeleton) = values.get(2).and_then(|items| Skeleton::plan(items.get("BODYSTRUCTURE")?)) {
            let is_plain = |c: char| c.is_ascii_alphanumeric() || ".[]<>".contains(c);
            assert!(skeleton.items().iter().all(|item| item.chars().all(is_plain)));
            let assembled = skeleton.assemble(|_| Some(b"x")).unwrap();
            assert!(assembled.omitted.iter().all(|&(offset, _)| offset <= assembled.raw.len()));
        }
    });
}
