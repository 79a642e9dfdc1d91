//! Decides which messages are asked for together.

use std::collections::{BTreeMap, VecDeque};

use postern_imap::WHOLE_UP_TO;
use postern_shadow::WantedPlace;

pub(super) const BATCH_MESSAGES: u32 = 1000;
pub(super) const BATCH_BYTES: u64 = 4 << 20;
/// What the text of a large message is taken to weigh, until its structure is known.
const LARGE_TEXT: u32 = 32 << 10;
/// A mailbox from which no more than this many messages are wanted gives them all in one visit.
const FEW: usize = 20;

/// The order in which to fetch `wanted`, which has the newest first. Each batch opens the mailboxes of its messages, so
/// by date alone an account with many small folders would have one opened for nearly every message.
pub(super) fn queue(wanted: Vec<WantedPlace>) -> VecDeque<WantedPlace> {
    if wanted.len() <= BATCH_MESSAGES as usize {
        return wanted.into();
    }
    let mut positions = BTreeMap::<i64, Vec<usize>>::new();
    for (position, place) in wanted.iter().enumerate() {
        positions.entry(place.mailbox_id).or_default().push(position);
    }
    let mut numbered = Vec::from_iter(wanted.into_iter().enumerate());
    numbered.sort_by_key(|(position, place)| {
        let of_mailbox = &positions[&place.mailbox_id];
        if of_mailbox.len() <= FEW { of_mailbox[0] } else { *position }
    });
    numbered.into_iter().map(|(_, place)| place).collect()
}

/// The bytes that fetching it is expected to take, with the IMAP reply around it, which a provider's cap counts too.
pub(super) fn weight(place: &WantedPlace) -> u64 {
    u64::from(if place.size > WHOLE_UP_TO { LARGE_TEXT } else { place.size }) + 100
}

/// How many of the next messages go in one batch.
pub(super) fn batch_length(queue: &VecDeque<WantedPlace>, most: usize, budget: u64) -> usize {
    let mut bytes = 0;
    let fits = |place: &&WantedPlace| {
        bytes += weight(place);
        bytes <= budget
    };
    queue.iter().take(most).take_while(fits).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_mailbox_is_emptied_at_its_newest_message_and_the_others_stay_by_date() {
        // Mailboxes 1 and 2 take turns, and 3 has the second, the 501st and the last message.
        let mailbox_of = |uid| if [1, 500, 1999].contains(&uid) { 3 } else { 1 + i64::from(uid % 2) };
        let place = |uid| WantedPlace { mailbox_id: mailbox_of(uid), uid, size: 1, arrived: 0, known_date: None };
        let order = |count| Vec::from_iter(queue((0..count).map(place).collect()).iter().map(|place| place.uid));

        let rest = (2..1999).filter(|uid| *uid != 500);
        assert_eq!(order(2000), Vec::from_iter([0, 1, 500, 1999].into_iter().chain(rest)));
        assert_eq!(order(1000), Vec::from_iter(0..1000));
    }

    #[test]
    fn batches_are_bounded() {
        let length = |sizes: &[u32], most, budget| {
            let queue = sizes
                .iter()
                .map(|&size| WantedPlace { mailbox_id: 1, uid: 1, size, arrived: 0, known_date: None })
                .collect();
            batch_length(&queue, most, budget)
        };
        assert_eq!(length(&[10; 9], 5, BATCH_BYTES), 5);
        assert_eq!(length(&[200_000; 99], 99, BATCH_BYTES), 20);
        assert_eq!(length(&[9_000_000; 999], 999, BATCH_BYTES), 127);
        assert_eq!(length(&[900, 900], 99, 1500), 1);
        assert_eq!(length(&[9_000_000], 99, 1500), 0);
    }
}
