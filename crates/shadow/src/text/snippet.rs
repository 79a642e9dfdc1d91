//! Cuts the passage that shows why a message matched.

use super::Query;
use super::words::{fold, tokens};

const BEFORE: usize = 60;
const LENGTH: usize = 200;
/// The body is searched in pieces of about this many bytes, so that an early match costs little.
const PIECE: usize = 512;
const OVERLAP: usize = 160;

impl Query {
    /// The text around the first match in `body`, or its start if the match is elsewhere.
    pub fn snippet(&self, body: &str) -> String {
        let at = self.first_match_end(body).unwrap_or(0);
        let mut start = body[..at].char_indices().rev().nth(BEFORE).map_or(0, |(index, _)| index);
        if start > 0 {
            start += body[start..at].find(char::is_whitespace).filter(|&gap| gap < 20).unwrap_or(0);
        }
        let mut chars = body[start..].split_whitespace().flat_map(|word| word.chars().chain([' ']));
        let passage: String = chars.by_ref().take(LENGTH).collect();
        let mark = |cut: bool| if cut { "…" } else { "" };
        format!("{}{}{}", mark(start > 0), passage.trim_end(), mark(chars.nth(1).is_some()))
    }

    fn first_match_end(&self, body: &str) -> Option<usize> {
        let words: Vec<_> =
            self.terms().filter_map(|term| term.tokens.split(' ').max_by_key(|word| word.len())).collect();
        let matches = |text: &str| {
            // Splitting costs far more than folding, and few pieces get that far.
            let folded = fold(text);
            if words.iter().all(|word| word.is_ascii() && !folded.contains(word)) {
                return false;
            }
            let tokens = tokens(&folded);
            self.terms().any(|term| term.is_in(&tokens))
        };
        // Pieces overlap, so that a match across their border is whole in one of them.
        let mut starts = (0..body.len()).step_by(PIECE).filter(|_| !words.is_empty());
        let (start, piece) = starts.find_map(|start| {
            let (start, end) = (body.floor_char_boundary(start), body.floor_char_boundary(start + PIECE + OVERLAP));
            matches(&body[start..end]).then_some((start, &body[start..end]))
        })?;
        let ends: Vec<_> = piece.char_indices().map(|(index, c)| index + c.len_utf8()).collect();
        ends.get(ends.partition_point(|&end| !matches(&piece[..end]))).map(|end| start + end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_match_wherever_it_is() {
        let filler = "concatenate the words ".repeat(300);
        for (query, passage) in [("cat", "the Cat sat"), ("\"cafe noir\"", "un CAFÉ\nnoir"), ("請求", "三月の請求書")]
        {
            let snippet = Query::parse(query).snippet(&format!("{filler}{passage} {filler}"));
            assert!(snippet.contains(&passage.replace('\n', " ")), "{snippet}");
            assert!(snippet.starts_with('…') && snippet.ends_with('…') && snippet.chars().count() <= LENGTH + 2);
        }
    }

    #[test]
    fn falls_back_to_the_start() {
        assert_eq!(Query::parse("elsewhere").snippet("Short\n\ntext."), "Short text.");
        assert_eq!(Query::parse("x").snippet(""), "");
    }
}
