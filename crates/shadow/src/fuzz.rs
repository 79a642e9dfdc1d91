//! Mutated queries and ids.

#[path = "../../content/tests/content/mutate.rs"]
mod mutate;

use std::panic::AssertUnwindSafe;

use mutate::fuzz;

use crate::store::Folder;
use crate::text::{Keyword, Language, Query, Term, index_text};

const MARKS: &str = " ¦\"¦\\¦(¦)¦*¦-¦:¦\0¦\r\n¦é¦東¦\u{301}¦📧";

/// No query is a syntax error to SQLite, and one without operators finds the text that it was copied from.
#[test]
fn queries() {
    let db = AssertUnwindSafe(rusqlite::Connection::open_in_memory().unwrap());
    db.execute_batch("CREATE VIRTUAL TABLE t USING fts5(a, tokenize = ascii)").unwrap();
    let samples = [
        r#""budget draft" -old a OR b budg*"#,
        "Re: C++ INV-2026/0042 ops@example.net",
        "請求書 ｶﾒﾗ 3月 Straße",
        "(from:ann 打ち合わせ) OR {1,250.00 +44 20 7946 0815} after:2026/3/1 GB29 NWBK 6016 1331 9268 19",
    ];
    let pieces = format!("{MARKS}¦ OR ¦ AND ¦NOT¦NEAR(¦^¦{{¦'¦＂¦“¦－¦＊¦\u{3000}¦\u{200D}¦ﾞ¦ﬁ¦İ¦㍿¦한¦ไทย");
    fuzz(3_000, &samples, &pieces, |text| {
        let (db, text) = (&db, String::from_utf8_lossy(text));
        db.execute("REPLACE INTO t (rowid, a) VALUES (1, ?)", [index_text(&text)]).unwrap();
        let finds = |term: &Term| {
            db.query_row("SELECT count(*) FROM t(?)", [term.expression()], |row| row.get::<_, bool>(0)).unwrap()
        };
        let query = Query::parse(&text);
        let languages = Vec::from_iter(Language::named_at_end("§de"));
        let count_found = |keyword: &Keyword| keyword.terms(&languages).into_iter().filter(finds).count();
        let found = query.keywords().into_iter().all(|keyword| count_found(keyword) > 0);
        assert!(found || text.contains(['"', '＂', '“', '”', '„', ':']), "{query:?}");
        let question = Query::about(&text);
        for keyword in question.keywords() {
            count_found(keyword);
        }
        assert!(question.snippet(&text).chars().count() <= 202);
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
