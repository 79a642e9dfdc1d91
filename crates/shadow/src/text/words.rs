//! Folds text and splits it into the tokens of the index.
//!
//! FTS5 gets them joined by spaces, and its `ascii` tokenizer leaves them as they are.

use caseless::Caseless;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::links::without_link_codes;
use super::numbers::add_number_tokens;

/// Raise this when [`index_text`] gives other tokens for some text. Stored text is then indexed again. The packed
/// columns hold folded text too, and only a new download writes those, so a change to [`fold`] needs more than this.
pub(crate) const TOKENS_VERSION: u32 = 3;

/// The signs that make another word of a single letter, as in C++ and C#, each with what a token has in its place.
pub(super) const SYMBOLS: [(&str, &str); 2] = [("++", "⁺⁺"), ("#", "♯")];

/// Drops the differences that search ignores: letter case, accents, and full or half width.
pub(crate) fn fold(mut text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    while !text.is_empty() {
        let (ascii, rest) = text.split_at(text.bytes().position(|byte| !byte.is_ascii()).unwrap_or(text.len()));
        let (other, rest) = rest.split_at(rest.bytes().position(|byte| byte.is_ascii()).unwrap_or(rest.len()));
        folded.push_str(ascii);
        for c in other.nfkd().default_case_fold().filter(|&c| !is_ignored(c)).nfc() {
            match c {
                'ø' => folded.push('o'),
                'ł' => folded.push('l'),
                'đ' => folded.push('d'),
                'ı' => folded.push('i'),
                'æ' => folded.push_str("ae"),
                'œ' => folded.push_str("oe"),
                '’' | '‘' => folded.push('\''),
                _ => folded.push(c),
            }
        }
        text = rest;
    }
    folded.make_ascii_lowercase();
    folded
}

/// Accents, Hebrew and Arabic vowel points, and characters with no shape. Kana voicing and Indic or Thai vowel signs
/// make other words, so they stay.
fn is_ignored(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{5b0}'..='\u{5bd}' | '\u{64b}'..='\u{652}' | '\u{640}'
        | '\u{ad}' | '\u{200c}' | '\u{200d}' | '\u{2060}' | '\u{feff}' | '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Class {
    Separator,
    Word,
    /// A script whose words are not set apart by spaces, or are joined to their particles as in Korean.
    Unspaced,
    Emoji,
}

pub(super) fn class(c: char) -> Class {
    match c {
        _ if c.is_ascii_alphanumeric() => Class::Word,
        _ if c.is_ascii() => Class::Separator,
        '\u{2600}'..='\u{27bf}' | '\u{1f300}'..='\u{1faff}' => Class::Emoji,
        _ if !c.is_alphanumeric() && !is_combining_mark(c) => Class::Separator,
        '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1100}'..='\u{11ff}' | '\u{1780}'..='\u{17ff}' => {
            Class::Unspaced
        }
        '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' => {
            Class::Unspaced
        }
        _ => Class::Word,
    }
}

pub(super) fn is_unspaced(c: char) -> bool {
    class(c) == Class::Unspaced
}

/// The tokens of folded text, joined by spaces. A run of an unspaced script gives each pair of neighbours and then
/// its last character, so every character starts a token: 東京都 is `東京 京都 都`.
pub(super) fn tokens(folded: &str) -> String {
    let mut out = String::with_capacity(folded.len() + 1);
    let mut rest = folded;
    while !rest.is_empty() {
        // Nearly all text is plain. The rest is taken with the words around it, from one space to the next.
        let special = rest.bytes().position(|byte| !byte.is_ascii() || byte == b'+' || byte == b'#');
        let start = special.map_or(rest.len(), |at| rest[..at].rfind(' ').unwrap_or(0));
        let end = special.and_then(|at| Some(at + rest[at..].find(' ')?)).unwrap_or(rest.len());
        add_plain_tokens(&rest[..start], &mut out);
        add_tokens(&rest[start..end], &mut out);
        rest = &rest[end..];
    }
    out
}

/// As [`add_tokens`], for ASCII with none of the [`SYMBOLS`].
fn add_plain_tokens(text: &str, out: &mut String) {
    // Every byte is written, and one that is not wanted is then overwritten. A branch would fail at each word's end.
    let mut words = vec![0; text.len()];
    let (mut length, mut in_word) = (0, false);
    for byte in text.bytes() {
        let is_letter = byte.is_ascii_alphanumeric();
        words[length] = if is_letter { byte } else { b' ' };
        length += usize::from(is_letter | in_word);
        in_word = is_letter;
    }
    let words = str::from_utf8(words[..length].trim_ascii_end()).unwrap_or_default();
    if !words.is_empty() && !out.is_empty() {
        out.push(' ');
    }
    out.push_str(words);
}

fn add_tokens(text: &str, out: &mut String) {
    let (mut rest, mut in_word) = (text, false);
    while let Some(c) = rest.chars().next() {
        // ASCII is taken a run at a time.
        let run = |is_word| rest.bytes().take_while(|b| b.is_ascii() && b.is_ascii_alphanumeric() == is_word).count();
        let (class, length) = match c {
            _ if c.is_ascii_alphanumeric() => (Class::Word, run(true)),
            _ if c.is_ascii() => (Class::Separator, run(false)),
            _ => (class(c), c.len_utf8()),
        };
        let piece;
        (piece, rest) = rest.split_at(length);
        if class != Class::Separator {
            if !(out.is_empty() || in_word && class == Class::Word) {
                out.push(' ');
            }
            out.push_str(piece);
        }
        if class == Class::Unspaced {
            // Japanese and Chinese mailers wrap lines in the middle of words.
            let next = rest.strip_prefix('\n').unwrap_or(rest).chars().next();
            if let Some(next) = next.filter(|&next| self::class(next) == Class::Unspaced) {
                out.push(next);
            }
        }
        let is_one_letter = length == 1 && !in_word && c.is_ascii_alphabetic();
        in_word = class == Class::Word;
        if is_one_letter && let Some((symbol, stand_in)) = symbol_at(rest) {
            out.push_str(stand_in);
            (rest, in_word) = (&rest[symbol.len()..], false);
        }
    }
}

/// The one of [`SYMBOLS`] with which `text` starts. Before a letter it is punctuation, as in a link.
fn symbol_at(text: &str) -> Option<(&'static str, &'static str)> {
    let ends_word = |after: &str| !after.starts_with(|c: char| c.is_ascii_alphabetic());
    SYMBOLS.into_iter().find(|(symbol, _)| text.strip_prefix(symbol).is_some_and(ends_word))
}

/// The tokens of a text, and after them those for its grouped numbers.
pub(crate) fn index_text(text: &str) -> String {
    let folded = fold(&without_link_codes(text));
    let mut tokens = tokens(&folded);
    add_number_tokens(&folded, &mut tokens);
    tokens
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_quick_way_gives_the_same_tokens() {
        let pieces = ["a", "bc", "7", " ", " ", "\n", ".", "+", "++", "#", "é", "東", "京", "🎉", "—"];
        let mut random = fastrand::Rng::with_seed(1);
        for length in (0..20_000).map(|turn| turn % 20) {
            let text = String::from_iter((0..length).map(|_| pieces[random.usize(..pieces.len())]));
            let mut expected = String::new();
            super::add_tokens(&text, &mut expected);
            assert_eq!(super::tokens(&text), expected, "{text:?}");
        }
    }

    #[test]
    fn folds_and_splits() {
        for (text, expected) in [
            ("Réunion à ZÜRICH, Straße", "reunion a zurich strasse"),
            ("Cafe\u{301} Søren Łódź İstanbul", "cafe soren lodz istanbul"),
            ("ＡＢＣ１２３ ｶﾞｽ", "abc123 ガス ス"),
            ("東京都で3月", "東京 京都 都で で 3 月"),
            ("請求\n書\n\n会", "請求 求書 書 会"),
            ("INV-2026/0042 ops@example.net", "inv 2026 0042 ops example net ¶24006202"),
            ("C++17, F# and a#b at 1,250.00", "c⁺⁺ 17 f♯ and a b at 1 250 00 ¤1250"),
            ("ПРИВЕТ हिन्दी", "привет हिन्दी"),
            ("soft\u{ad}hyphen 🎉party", "softhyphen 🎉 party"),
        ] {
            assert_eq!(super::index_text(text), expected);
        }
    }
}
