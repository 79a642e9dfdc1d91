//! Reads a search query. Every input means something, and none reaches FTS5 as syntax.

use super::links::without_link_codes;
use super::words::{Class, class, fold, tokens};

/// Words that must all occur, with `"a phrase"`, `-without`, `a OR b` and `prefix*`.
#[derive(Debug, Clone, Default)]
pub struct Query {
    /// Each group must match, through any one of its terms.
    pub(crate) groups: Vec<Vec<Term>>,
    pub(crate) without: Vec<Term>,
}

/// A word or a phrase.
#[derive(Debug, Clone)]
pub(crate) struct Term {
    /// Joined by spaces.
    pub tokens: String,
    /// Whether the last token may go on.
    pub prefix: bool,
}

impl Query {
    pub fn parse(text: &str) -> Self {
        // Phones and Japanese keyboards type these for the plain marks.
        let text = text.replace(['“', '”', '„', '＂'], "\"").replace('＊', "*").replace('－', "-");
        let mut query = Self::default();
        let mut rest = text.as_str();
        let (mut joined, mut after_not, mut in_negated_brackets) = (false, false, false);
        while let Some(first) = rest.chars().next() {
            let minus = first == '-' && !rest.starts_with("--");
            let start = &rest[usize::from(minus)..];
            if let Some(gap) = start.chars().next().filter(|&c| is_gap(c)) {
                in_negated_brackets |= gap == '(' && (minus || std::mem::take(&mut after_not));
                in_negated_brackets &= gap != ')';
                rest = &start[gap.len_utf8()..];
                continue;
            }
            let negated = minus | std::mem::take(&mut after_not) | in_negated_brackets;
            let phrase = start.strip_prefix('"').and_then(|inside| inside.split_once('"'));
            let (word, after) = phrase.unwrap_or_else(|| start.split_at(word_end(start)));
            let prefix = word.ends_with('*') || phrase.is_some() && after.starts_with('*');
            rest = after;
            let is_operator = phrase.is_none() && !minus && !rest.trim().is_empty();
            let terms = Term::spellings(word, prefix);
            match word {
                "OR" | "AND" if is_operator && in_negated_brackets => {}
                "OR" if is_operator && !query.groups.is_empty() => joined = true,
                "AND" if is_operator && !query.groups.is_empty() => {}
                "NOT" if is_operator && !query.groups.is_empty() => after_not = true,
                _ if terms.is_empty() => {}
                _ => match (std::mem::take(&mut joined), query.groups.last_mut()) {
                    _ if negated => query.without.extend(terms),
                    (true, Some(group)) => group.extend(terms),
                    _ => query.groups.push(terms),
                },
            }
        }
        query
    }

    /// Whether it holds nothing but punctuation, which no message matches.
    pub(crate) fn is_empty(&self) -> bool {
        self.groups.is_empty() && self.without.is_empty()
    }

    /// Those that a message is to have.
    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.groups.iter().flatten()
    }
}

/// Brackets group nothing, since `OR` binds tighter anyway, but they end a word as a space does.
fn is_gap(c: char) -> bool {
    c.is_whitespace() || "(),;（）、，；".contains(c)
}

/// The comma in `1,284` does not end a word.
fn word_end(text: &str) -> usize {
    let is_digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_digit());
    let in_number = |at: usize| is_digit(text[..at].chars().next_back()) && is_digit(text[at + 1..].chars().next());
    text.char_indices().find(|&(at, c)| is_gap(c) && !(c == ',' && in_number(at))).map_or(text.len(), |(at, _)| at)
}

impl Term {
    /// The terms that find `text`: none for mere punctuation, and usually one. A link is looked for both whole and
    /// without its codes, since the index has it without them unless its tokens are stale.
    pub fn spellings(text: &str, prefix: bool) -> Vec<Self> {
        let mut spellings = vec![text];
        let shortened = without_link_codes(text);
        if shortened != text {
            spellings.push(&shortened);
        }
        spellings.into_iter().filter_map(|spelling| Self::new(spelling, prefix)).collect()
    }

    fn new(word: &str, mut prefix: bool) -> Option<Self> {
        let mut tokens = tokens(&fold(word));
        let last = tokens.chars().next_back()?;
        if class(last) == Class::Unspaced {
            // In the mail the run may go on, so its end is either the last pair or the start of any pair.
            let before = tokens[..tokens.len() - last.len_utf8()].trim_end();
            let ends_in_pair = before.rsplit(' ').next().is_some_and(|pair| pair.chars().nth(1) == Some(last));
            prefix = !ends_in_pair;
            if ends_in_pair {
                tokens.truncate(before.len());
            }
        }
        Some(Self { tokens, prefix })
    }

    /// Whether it occurs in these tokens, which are joined by spaces.
    pub fn is_in(&self, tokens: &str) -> bool {
        format!(" {tokens} ").contains(&format!(" {}{}", self.tokens, if self.prefix { "" } else { " " }))
    }

    /// As FTS5 reads it. Tokens hold no ASCII punctuation, so quoting them is safe.
    pub fn expression(&self) -> String {
        format!("\"{}\"{}", self.tokens, if self.prefix { "*" } else { "" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn any(terms: &[Term]) -> String {
        let quoted = Vec::from_iter(terms.iter().map(Term::expression));
        if quoted.is_empty() { String::new() } else { format!("({})", quoted.join(" OR ")) }
    }

    #[test]
    fn queries_become_terms() {
        for (text, wanted, unwanted) in [
            ("Re: C++", r#"("re") AND ("c")"#, ""),
            ("a OR b OR c d", r#"("a" OR "b" OR "c") AND ("d")"#, ""),
            ("this or that", r#"("this") AND ("or") AND ("that")"#, ""),
            ("a AND b", r#"("a") AND ("b")"#, ""),
            ("OR", r#"("or")"#, ""),
            (r#"“Budget draft” -"old plan" -x budg*"#, r#"("budget draft") AND ("budg"*)"#, r#"("old plan" OR "x")"#),
            (r#"5" disk - e-mail --force"#, r#"("5") AND ("disk") AND ("e mail") AND ("force")"#, ""),
            (r#""unclosed phrase"#, r#"("unclosed") AND ("phrase")"#, ""),
            ("請求書\u{3000}京 3月", r#"("請求 求書") AND ("京"*) AND ("3 月"*)"#, ""),
            ("人人", r#"("人人")"#, ""),
            ("-only", "", r#"("only")"#),
            ("?! *", "", ""),
            (r#"("a b" OR "c d") (-e) f NOT g"#, r#"("a b" OR "c d") AND ("f")"#, r#"("e" OR "g")"#),
            ("a -(b OR c) d AND NOT (e f)", r#"("a") AND ("d")"#, r#"("b" OR "c" OR "e" OR "f")"#),
            ("a,b 1,284.50 領収、請求", r#"("a") AND ("b") AND ("1 284 50") AND ("領収") AND ("請求")"#, ""),
            (
                "http://a.example/x7Kp2Qz9bLm4Tn8Vw3Rd6Yh1/b",
                r#"("http a example x7kp2qz9blm4tn8vw3rd6yh1 b" OR "http a example b")"#,
                "",
            ),
            ("NOT SPAM", r#"("not") AND ("spam")"#, ""),
        ] {
            let query = Query::parse(text);
            let got = (Vec::from_iter(query.groups.iter().map(|group| any(group))).join(" AND "), any(&query.without));
            assert_eq!((got.0.as_str(), got.1.as_str()), (wanted, unwanted), "{text}");
        }
    }

    #[test]
    fn no_input_is_a_syntax_error() {
        let db = rusqlite::Connection::open_in_memory().unwrap();
        db.execute_batch("CREATE VIRTUAL TABLE t USING fts5(a, tokenize = ascii)").unwrap();
        let pieces =
            ["\"", "-", "*", " ", " OR ", "NOT", "NEAR(", ")", "a:", "^", "{", "東", "é", "\0", "\u{301}", "'", "＂"];
        let mut seed = 0x5eed_u64;
        for _ in 0..3000 {
            let mut text = String::new();
            for _ in 0..8 {
                seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
                text += pieces[(seed >> 33) as usize % pieces.len()];
            }
            let query = Query::parse(&text);
            for expression in query.terms().chain(&query.without).map(Term::expression) {
                let count = db.query_row("SELECT count(*) FROM t(?)", [&expression], |row| row.get::<_, i64>(0));
                assert_eq!(count, Ok(0), "{text:?} became {expression}");
            }
        }
    }
}
