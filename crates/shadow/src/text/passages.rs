//! Cuts a text into the pieces that, found in someone's mail, suggest that it was copied from there.

use std::ops::Range;

use super::words::{Class, class};

/// Five words, or ten characters of a script without spaces. Shorter runs match by chance.
const WEIGHT: usize = 10;

/// Every run of that length, and every single word that looks like an address, a code or a long number.
pub(crate) fn probes(text: &str) -> Vec<Range<usize>> {
    let units = units(text);
    let mut probes = Vec::new();
    for (index, (first, _)) in units.iter().enumerate() {
        let word = &text[first.clone()];
        let length = word.chars().filter(|c| c.is_alphanumeric()).count();
        if length >= 6 && word.contains(|c: char| c == '@' || c.is_numeric()) {
            probes.push(first.clone());
        }
        let mut weight = 0;
        let last = units[index..].iter().find(|(_, own)| {
            weight += own;
            weight >= WEIGHT
        });
        if let Some((last, _)) = last {
            probes.push(first.start..last.end);
        }
    }
    probes
}

/// Words and unspaced characters, each with its weight.
fn units(text: &str) -> Vec<(Range<usize>, usize)> {
    let mut units = Vec::<(Range<usize>, usize)>::new();
    let mut in_word = false;
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        match (class(c), units.last_mut()) {
            (Class::Word, Some((word, _))) if in_word => word.end = end,
            (Class::Word, _) => units.push((at..end, 2)),
            (Class::Unspaced, _) => units.push((at..end, 1)),
            _ => {}
        }
        // Punctuation does not end a word, so that an address stays in one piece.
        in_word = class(c) == Class::Word || in_word && c.is_ascii_punctuation();
    }
    units
}

#[cfg(test)]
mod tests {
    #[test]
    fn probes_are_runs_and_telling_words() {
        for (text, expected) in [
            ("one two, three four", vec![]),
            ("one two, three four five six.", vec!["one two, three four five", "two, three four five six"]),
            ("ask bob@example.com (482-913) today", vec!["bob@example.com", "482-913"]),
            ("三月分の請求書について", vec!["三月分の請求書につい", "月分の請求書について"]),
        ] {
            assert_eq!(super::probes(text).into_iter().map(|range| &text[range]).collect::<Vec<_>>(), expected);
        }
    }
}
