//! Questions to the full-text index.

use std::ops::Range;

use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::View;
use crate::store::{Document, Index, Mark, Within};
use crate::text::{Language, Term, probes};

impl View<'_> {
    /// The messages in `set` that have a term of each group.
    pub(super) fn with_all(&self, set: &RoaringBitmap, groups: &[Vec<Term>], within: Within) -> Result<RoaringBitmap> {
        let mut found = RoaringBitmap::new();
        if set.is_empty() || groups.iter().any(Vec::is_empty) {
            return Ok(found);
        }
        let for_stale =
            Vec::from_iter(groups.iter().map(|terms| Vec::from_iter(terms.iter().map(Term::for_stale_tokens))));
        for index in self.indexes() {
            found |= index.having_all(self.db, groups, within)?;
            if for_stale != groups && !self.sight.stale.tokens.is_disjoint(set) {
                found |= index.having_all(self.db, &for_stale, within)? & &self.sight.stale.tokens;
            }
        }
        self.confirmed(found & set, |document| has_all(document, groups, within))
    }

    /// The languages beside English in which more than `few` of these messages are written.
    pub(super) fn languages(&self, set: &RoaringBitmap, few: u64) -> Result<Vec<Language>> {
        if self.sight.languages.get().is_none() {
            let load = |language| Ok((language, Mark::Language(language).messages(self.db)?));
            let loaded = Language::all().map(load).collect::<Result<_>>()?;
            self.sight.languages.get_or_init(|| loaded);
        }
        let known = self.sight.languages.get().into_iter().flatten();
        Ok(known.filter(|(_, messages)| messages.intersection_len(set) > few).map(|(language, _)| *language).collect())
    }

    /// The passages of `text` that also occur in the shadow, for the owner alone: hidden and deleted mail counts too.
    pub fn passages(&self, text: &str) -> Result<Vec<String>> {
        let mut found = Vec::<Range<usize>>::new();
        for probe in probes(text) {
            let mut terms = Term::spellings(&text[probe.clone()], false);
            if !self.sight.stale.tokens.is_empty() {
                terms = terms.iter().flat_map(|term| [term.clone(), term.for_stale_tokens()]).collect();
                terms.dedup();
            }
            let mut occurs = false;
            for term in terms {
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

    pub(super) fn indexes(&self) -> &'static [Index] {
        if self.secrets { &[Index::Filtered, Index::Originals] } else { &[Index::Filtered] }
    }
}

/// Answers for one document as the index would.
fn has_all(document: &Document, groups: &[Vec<Term>], within: Within) -> bool {
    let columns = document.tokens();
    // No phrase goes on across the bar.
    let tokens = if within == Within::Body { columns[1].clone() } else { columns.join(" | ") };
    groups.iter().all(|terms| terms.iter().any(|term| term.is_in(&tokens)))
}
