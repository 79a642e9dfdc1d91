//! Whether an assistant's words must wait for the owner, and whether they hold passages of the owner's mail.

use std::time::{Duration, Instant};

use super::Forum;
use crate::{Grant, Result};

/// A long text is compared in pieces of this many bytes, which overlap so that no passage falls between two.
const PIECE: usize = 8000;
const OVERLAP: usize = 400;
/// Assistants give up on a call after a minute.
const TIME_TO_COMPARE: Duration = Duration::from_secs(15);

pub(crate) fn has_mail(forum: &Forum) -> Result<bool> {
    forum.mail_used.ever(&forum.config.get())
}

/// Whether this grant's words wait for the owner, and its reads are confined.
pub(super) fn is_reviewed(forum: &Forum, grant: &Grant) -> Result<bool> {
    Ok(!(grant.forum_unreviewed && grant.sees_no_mail()) && has_mail(forum)?)
}

/// The passages of `text` that are also in the mail, and whether all of it was compared with all of the home's mail.
/// They are for the owner alone: to an assistant they would be a way to search mail that is hidden from it.
pub(super) fn passages(forum: &Forum, text: &str) -> Result<(Vec<String>, bool)> {
    let (started, mut found, mut rest) = (Instant::now(), Vec::new(), text);
    while !rest.is_empty() && started.elapsed() < TIME_TO_COMPARE {
        let piece = &rest[..rest.floor_char_boundary(PIECE)];
        for passage in forum.guard.view(&Grant::owner(), |view| Ok(view.passages(piece)?))? {
            if !found.contains(&passage) {
                found.push(passage);
            }
        }
        rest = if piece.len() == rest.len() { "" } else { &rest[rest.floor_char_boundary(PIECE - OVERLAP)..] };
    }
    let config = forum.config.get();
    Ok((found, rest.is_empty() && forum.mail_used.only_by(&config) && !config.file.accounts.is_empty()))
}
