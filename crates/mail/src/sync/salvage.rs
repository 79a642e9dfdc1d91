//! Completes a listing that broke off, so that one message which the server cannot describe does not block its folder.

use postern_imap::Partial;
use postern_mail_types::{Cursor, Result};
use postern_shadow::Folder;

use super::Syncer;
use super::link::{Link, split};
use super::survey::Listing;

/// With more messages than this failing, the trouble is the server's.
const MAX_SUSPECTS: usize = 20;
/// Scattered UIDs must fit in a command line, which many servers end at 8,000 bytes.
const BATCH: usize = 500;

impl Syncer {
    pub(super) async fn has_suspects(&self, mailbox_id: i64) -> bool {
        self.suspects.lock().await.get(&mailbox_id).is_some_and(|uids| !uids.is_empty())
    }

    /// Takes the UIDs from a search, and asks for those that `listing` lacks in ever smaller groups. It becomes whole
    /// if no more than a few are left bare.
    pub(super) async fn salvage(&self, link: &mut Link<'_>, mailbox: &Folder, listing: &mut Listing) -> Result<()> {
        let cursor = link.reader.examine(&mailbox.wire_name).await?;
        if cursor.uid_validity != listing.cursor.uid_validity {
            listing.entries.clear();
        }
        // It is pieced together from different moments, so no later pass may ask only for what changed since.
        listing.cursor = Cursor { mod_seq: None, ..cursor };
        let mut suspects = self.suspects.lock().await;
        let suspects = suspects.entry(mailbox.id).or_default();
        let Some(mut bare) = link.reader.uids(&cursor).await.inspect_err(|_| suspects.clear())? else {
            suspects.clear();
            return Ok(());
        };
        listing.entries.retain(|uid, _| bare.remove(uid));
        suspects.retain(|uid| bare.contains(uid));

        let innocent: Vec<_> = bare.difference(suspects).copied().collect();
        let mut groups: Vec<_> = suspects.iter().map(|&uid| vec![uid]).collect();
        groups.extend(innocent.chunks(BATCH.min(link.reader.listing_batch() as usize)).map(<[u32]>::to_vec));
        let mut last_failure = None;
        while let Some(mut group) = groups.pop() {
            let (alone, losses) = (group.len() == 1, link.losses);
            let Partial { got: mut entries, failure } = link.reader.describe(&group).await;
            entries.retain(|uid, _| bare.remove(uid));
            listing.entries.extend(entries);
            group.retain(|uid| bare.contains(uid));
            if let Some(error) = failure {
                last_failure = Some(link.recover(error).await?);
            }
            if alone {
                suspects.extend(group);
            } else {
                groups.extend(split(&group));
            }
            let renumbered = link.losses > losses
                && link.reader.examine(&mailbox.wire_name).await?.uid_validity != cursor.uid_validity;
            if renumbered || suspects.len() > MAX_SUSPECTS {
                suspects.clear();
                return last_failure.map_or(Ok(()), Err);
            }
        }
        if listing.entries.is_empty() && bare.len() > 1 {
            suspects.clear();
            return last_failure.map_or(Ok(()), Err);
        }
        suspects.clone_from(&bare);
        (listing.bare, listing.whole) = (bare, true);
        Ok(())
    }
}
