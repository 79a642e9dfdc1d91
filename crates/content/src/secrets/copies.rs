//! Finds every place where a known secret stands, in any spelling and inside any link.

use std::{
    borrow::Cow,
    collections::{BTreeSet, HashMap, HashSet},
};

use super::{CODE_MARKER, LINK_MARKER, Span, normalized::NormalizedMail, urls, words};

/// A shorter token of a link could stand elsewhere by chance.
const MIN_TOKEN_BYTES: usize = 8;
/// Nobody types a longer code, so it has one spelling.
const MAX_RESPELT_BYTES: usize = 64;

/// Places in `mail.raw`, each with its marker. `codes` are places in `mail.text`, and `links` index `mail.links`.
pub fn of(mail: &NormalizedMail, codes: &[Span], links: &[usize]) -> Vec<(Span, &'static str)> {
    let tails: Vec<Cow<str>> = mail.links.iter().map(|link| urls::decoded(urls::tail(&link.url))).collect();
    let mut tokens = secret_tokens(mail, &tails, links);
    let written = || codes.iter().map(|code| &mail.text[code.clone()]);
    tokens.extend(written().filter(|code| code.len() > MAX_RESPELT_BYTES));
    let spellings = Spellings::of(written().filter(|code| code.len() <= MAX_RESPELT_BYTES));
    let addresses: HashSet<&str> = links.iter().map(|&index| mail.links[index].url.as_str()).collect();

    let mut in_text = codes.to_vec();
    in_text.extend(spellings.find(&mail.text));
    let mut at = 0;
    for piece in mail.text.split_inclusive(|c| !urls::is_token_char(c)) {
        let word = piece.trim_end_matches(|c| !urls::is_token_char(c));
        if tokens.contains(word) {
            in_text.push(at..at + word.len());
        }
        at += piece.len();
    }
    let code_ends: HashSet<usize> = in_text.iter().map(|span| span.end).collect();

    let mut secret: Vec<bool> = (mail.links.iter().zip(&tails))
        .map(|(link, tail)| {
            addresses.contains(link.url.as_str())
                || urls::tokens(tail).any(|token| tokens.contains(token))
                || !spellings.find(tail).is_empty()
                // Where the code is itself a link's text, that link probably signs in too.
                || mail.before(link.at, 2) == " (" && code_ends.contains(&(link.at - 2))
        })
        .collect();
    // HTML may show one address as a link's text, with a click tracker behind it. The two stand side by side here, and
    // if one is secret the other leads to the same place.
    for (index, pair) in mail.links.windows(2).enumerate() {
        if matches!(&mail.text[pair[0].at + 1..pair[1].at], " (" | " <" | "<" | "](" | "… (" | "... (") {
            let has_token = urls::tokens(&tails[index]).next().is_some();
            if secret[index] {
                secret[index + 1] = true;
            } else if secret[index + 1] && has_token {
                secret[index] = true;
            }
        }
    }
    let links = mail.links.iter().zip(secret).filter(|(_, is_secret)| *is_secret);
    let links = links.map(|(link, _)| (link.raw.clone(), LINK_MARKER));
    links.chain(in_text.iter().map(|span| (mail.raw_span(span), CODE_MARKER))).collect()
}

/// The tokens of the secret links, except those that a click tracker puts in all of a message's links.
fn secret_tokens<'t>(mail: &NormalizedMail, tails: &'t [Cow<str>], links: &[usize]) -> HashSet<&'t str> {
    let long_tokens = |index: usize| urls::tokens(&tails[index]).filter(|token| token.len() >= MIN_TOKEN_BYTES);
    let mut elsewhere: HashMap<&str, usize> = HashMap::new();
    let mut seen: HashSet<&str> = links.iter().map(|&index| mail.links[index].url.as_str()).collect();
    for index in (0..tails.len()).filter(|&index| seen.insert(&mail.links[index].url)) {
        for token in long_tokens(index) {
            *elsewhere.entry(token).or_default() += 1;
        }
    }
    let mut tokens = HashSet::new();
    for &index in links {
        let tail = &tails[index];
        let named =
            words::KEY_PARAMETER.find_in(tail, 0..tail.len()).flat_map(|parameter| urls::tokens(&tail[parameter]));
        tokens.extend(named.filter(|token| token.len() >= MIN_TOKEN_BYTES));
        let has_own = long_tokens(index).any(|token| !elsewhere.contains_key(token));
        let longest = long_tokens(index).map(str::len).max();
        let is_tracker = words::TRACKER.is_match(&mail.links[index].url);
        tokens.extend(
            long_tokens(index).filter(|token| {
                !elsewhere.contains_key(token) || !has_own || !is_tracker && Some(token.len()) == longest
            }),
        );
    }
    tokens
}

/// Codes as their letters and digits in lower case.
struct Spellings {
    keys: HashSet<Vec<u8>>,
    lengths: BTreeSet<usize>,
}

impl Spellings {
    fn of<'c>(codes: impl Iterator<Item = &'c str>) -> Self {
        let mut keys = HashSet::new();
        for code in codes {
            // People type `G-482913` without its prefix.
            let number = code.split_once('-').filter(|(prefix, rest)| prefix.len() <= 4 && rest.len() > 4);
            for spelling in [code].into_iter().chain(number.map(|(_, rest)| rest)) {
                let key = spelling.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
                keys.insert(key.collect::<Vec<u8>>());
            }
        }
        keys.retain(|key| key.len() >= 4);
        Self { lengths: keys.iter().map(Vec::len).collect(), keys }
    }

    fn find(&self, text: &str) -> Vec<Span> {
        let Some(&longest) = self.lengths.last() else {
            return Vec::new();
        };
        let bytes = text.as_bytes();
        // A code may touch a word, as in `code482913`, but is not the middle of a longer number or word.
        let is_edge = |at: usize| {
            let pair = at.checked_sub(1).and_then(|before| bytes.get(before..=at));
            !pair.is_some_and(|pair| pair.iter().all(u8::is_ascii_digit) || pair.iter().all(u8::is_ascii_alphabetic))
        };
        let (mut found, mut key) = (Vec::new(), Vec::new());
        for start in (0..bytes.len()).filter(|&at| bytes[at].is_ascii_alphanumeric() && is_edge(at)) {
            key.clear();
            let (mut separators, mut end) = (0, None);
            for (at, byte) in (start..).zip(&bytes[start..]) {
                if byte.is_ascii_alphanumeric() {
                    key.push(byte.to_ascii_lowercase());
                    separators = 0;
                    if is_edge(at + 1) && self.lengths.contains(&key.len()) && self.keys.contains(&key) {
                        end = Some(at + 1);
                    }
                } else {
                    separators += 1;
                }
                // Commas, points, colons and slashes make a price, a time or a date of the same digits.
                let is_other = separators > 0 && (!byte.is_ascii() || b",.:/\x01".contains(byte));
                if key.len() == longest || separators > 3 || is_other {
                    break;
                }
            }
            if let Some(end) = end {
                found.push(start..end);
            }
        }
        found
    }
}
