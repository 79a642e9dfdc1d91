//! Questions to the full-text index.

use std::collections::BTreeMap;
use std::ops::Range;

use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::View;
use crate::store::{Document, Index, Within, row, rows};
use crate::text::{Query, Term, probes};

/// FTS5 finds words that must all occur faster together than apart, since a rare one lets it skip through a common
/// one. But it holds all the hits of each prefix in memory, so it gets only this many terms at a time.
const TERMS_AT_A_TIME: usize = 4;

impl View<'_> {
    /// The messages in `set` that match `query`.
    pub(super) fn matching(&self, mut set: RoaringBitmap, query: &Query, within: Within) -> Result<RoaringBitmap> {
        if query.is_empty() {
            set.clear();
        }
        let (required, choices): (Vec<_>, Vec<_>) = query.groups.iter().partition(|group| group.len() == 1);
        for terms in Vec::from_iter(required.into_iter().flatten()).chunks(TERMS_AT_A_TIME) {
            set = self.with_all(&set, terms, within)?;
        }
        for terms in choices {
            set = self.with_any(&set, terms, within)?;
        }
        set -= self.with_any(&set, &query.without, within)?;
        Ok(set)
    }

    fn with_any(&self, set: &RoaringBitmap, terms: &[Term], within: Within) -> Result<RoaringBitmap> {
        let mut found = RoaringBitmap::new();
        for term in terms {
            found |= self.with_all(set, &[term], within)?;
        }
        Ok(found)
    }

    fn with_all(&self, set: &RoaringBitmap, terms: &[&Term], within: Within) -> Result<RoaringBitmap> {
        let mut found = RoaringBitmap::new();
        if set.is_empty() {
            return Ok(found);
        }
        for index in self.indexes() {
            found |= index.having_all(self.db, terms, within)?;
        }
        self.confirmed(found & set, |document| has_all(document, terms, within))
    }

    /// Orders `matched` by BM25, with a word in the subject worth five in the body.
    ///
    /// FTS5 weighs a word by how rare it is in all mail, so its order would tell whether hidden mail holds that word.
    /// That weight is divided out, and the word's rarity among the `searched` messages takes its place.
    pub(super) fn by_relevance(
        &self,
        query: &Query,
        matched: &RoaringBitmap,
        searched: &RoaringBitmap,
    ) -> Result<Vec<u32>> {
        let stored = row(self.db, "SELECT count(*) FROM messages", [], |row| row.get::<_, f64>(0))?.unwrap_or(0.0);
        let mut scores: BTreeMap<u32, f64> = matched.iter().map(|id| (id, 0.0)).collect();
        for term in query.terms() {
            let sql = "SELECT -bm25(words, 5, 1, 2), rowid FROM words WHERE words MATCH ?";
            let found: Vec<(f64, u32)> = rows(self.db, sql, [term.expression()], |row| row.try_into())?;
            let having = RoaringBitmap::from_iter(found.iter().map(|(_, id)| *id)) & searched;
            let having = self.confirmed(having, |document| has_all(document, &[term], Within::Anywhere))?;
            let odds = |all: f64, having: f64| (all - having + 0.5) / (having + 0.5);
            let fts5_weight =
                Some(odds(stored, found.len() as f64).ln()).filter(|weight| *weight > 0.0).unwrap_or(1e-6);
            let own_weight = odds(searched.len() as f64, having.len() as f64).ln_1p();
            for (score, id) in found.into_iter().filter(|(_, id)| having.contains(*id)) {
                scores.entry(id).and_modify(|sum| *sum += score / fts5_weight * own_weight);
            }
        }
        // Rounding keeps the order of equals from hanging on the last bits of that division.
        let mut scored: Vec<_> = scores.into_iter().map(|(id, score)| (-(score * 1e6).round() as i64, id)).collect();
        scored.sort_unstable();
        Ok(scored.into_iter().map(|(_, id)| id).collect())
    }

    /// The passages of `text` that also occur in the shadow, for the owner alone: hidden and deleted mail counts too.
    pub fn passages(&self, text: &str) -> Result<Vec<String>> {
        let mut found = Vec::<Range<usize>>::new();
        for probe in probes(text) {
            let mut occurs = false;
            for term in Term::spellings(&text[probe.clone()], false) {
                for index in self.indexes() {
                    occurs = occurs || index.holds(self.db, &term)?;
                }
            }
            match found.last_mut() {
                _ if !occurs => {}
                Some(last) if probe.start <= last.end => last.end = last.end.max(probe.end),
                _ => found.push(probe),
            }
        }
        Ok(found.into_iter().map(|range| text[range].into()).collect())
    }

    fn indexes(&self) -> &'static [Index] {
        if self.secrets { &[Index::Filtered, Index::Originals] } else { &[Index::Filtered] }
    }
}

/// Answers for one document as the index would.
fn has_all(document: &Document, terms: &[&Term], within: Within) -> bool {
    let [subject, body, other] = document.tokens();
    let is_elsewhere = |term: &Term| within == Within::Anywhere && (term.is_in(&subject) || term.is_in(&other));
    terms.iter().all(|term| term.is_in(&body) || is_elsewhere(term))
}
