//! Finds the random-looking codes in link addresses, which the index leaves out.
//!
//! A newsletter has dozens of tracking links with hundreds of such characters each. Nobody searches for them, and they
//! would take more room in the index than all its prose. A link's host, words and numbers stay.

use std::borrow::Cow;

/// Order numbers, parcel numbers and the ids of videos are shorter than this.
const SHORTEST_CODE: usize = 24;
/// Base64 and hexadecimal switch to a capital, or between letters and digits, at about four characters in ten.
const CHARACTERS_PER_SWITCH: usize = 5;

/// `text` without the codes in its links.
pub(super) fn without_link_codes(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let length_from =
        |start: usize, belongs: fn(u8) -> bool| bytes[start..].iter().take_while(|b| belongs(**b)).count();
    let (mut kept, mut copied, mut at) = (String::new(), 0, 0);
    while let Some(found) = memchr::memmem::find(&bytes[at..], b"://") {
        at += found + "://".len();
        at += length_from(at, |byte| is_in_address(byte) && !b"/?#".contains(&byte));
        while bytes.get(at).is_some_and(|byte| is_in_address(*byte)) {
            let run = &text[at..at + length_from(at, is_in_run)];
            if is_code(run) {
                kept.push_str(&text[copied..at + leading_words(run)]);
                copied = at + run.len();
            }
            at += run.len().max(1);
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(kept + &text[copied..]) }
}

fn is_in_address(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b'<' | b'>' | b'"')
}

fn is_in_run(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn is_code(run: &str) -> bool {
    let is_switch = |pair: &&[u8]| {
        let (before, after) = (pair[0], pair[1]);
        before.is_ascii_lowercase() & after.is_ascii_uppercase()
            | before.is_ascii_alphabetic() & after.is_ascii_digit()
            | before.is_ascii_digit() & after.is_ascii_alphabetic()
    };
    run.len() >= SHORTEST_CODE
        && run.as_bytes().windows(2).filter(is_switch).count() * CHARACTERS_PER_SWITCH >= run.len()
}

/// The length of the words with which a run starts. Blogs name a page by its title and then a code.
fn leading_words(run: &str) -> usize {
    let is_word = |piece: &&str| {
        let letters = piece.trim_end_matches(['-', '_']);
        letters.starts_with(|c: char| c.is_ascii_alphabetic()) && letters[1..].bytes().all(|b| b.is_ascii_lowercase())
    };
    run.split_inclusive(['-', '_']).take_while(is_word).map(str::len).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_go_and_hosts_words_and_numbers_stay() {
        for (text, expected) in [
            (
                "See <https://click.shop.example/c?qs=x7Kp-2Qz_9bLm4Tn8Vw3Rd6Yh1Fs5Gj0&utm_source=news> é",
                "See <https://click.shop.example/c?qs=&utm_source=news> é",
            ),
            ("http://a.example/3f2504e0-4f89-11d3-9a0c-0305e82c3301/view", "http://a.example//view"),
            ("https://blog.example/How-to-bake-bread-3f9a2c1b7d4e", "https://blog.example/How-to-bake-bread-"),
            ("https://a.example/x7Kp2Qz9bLm4Tn8Vw3Rd6Yh1請求書", "https://a.example/請求書"),
        ] {
            assert_eq!(without_link_codes(text), expected);
        }
        for text in [
            "https://blog.example/2026/how-to-bake-sourdough-bread-in-10-steps",
            "https://post.example/track?n=94001112062138591234567890&o=1Z999AA10123456784",
            "https://x7kp2qz9blm4tn8vw3rd6yh1fs5gj0.cdn.example/a",
            "https://a.example/ and the licence key x7Kp2Qz9bLm4Tn8Vw3Rd6Yh1Fs5Gj0",
            "://",
        ] {
            assert_eq!(without_link_codes(text), text);
        }
    }
}
