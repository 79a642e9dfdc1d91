//! Finds the people who have a name, and tells how much the owner has had to do with each.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use memchr::memmem::Finder;
use postern_mail_types::Result;
use roaring::RoaringBitmap;

use super::{Letter, View};
use crate::store::{Column, Folder, Mark};
use crate::text::{Person, addresses_in, fold, name_and_address, people_in};

/// What a message adds to closeness. One from a list or a machine adds nothing.
const WEIGHT_OF_SENT: u32 = 3;
const WEIGHT_OF_RECEIVED: u32 = 1;
/// Mail from the year before the newest message counts this many times.
const WEIGHT_OF_RECENT: u32 = 4;
const YEAR: i64 = 365 * 86_400;

pub struct Correspondent {
    pub name: String,
    pub address: String,
    /// How many messages are from this address.
    pub received: u32,
    /// How many the owner has sent to it, by To, Cc or Bcc.
    pub sent: u32,
    /// The latest of those, or if there is none, a message that has them among its recipients.
    pub last: Letter,
}

/// A message's date and id.
type Dated = (i64, u32);

/// What is known of one address.
#[derive(Default)]
struct Dealings {
    /// The best message to take the name from: one that has a name, that they wrote themselves, and the latest.
    named_in: (bool, bool, Dated),
    /// The latest that is counted in `received` or `sent`.
    last: Option<Dated>,
    received: u32,
    sent: u32,
    /// The id of the message that was last counted in `sent`.
    last_sent: u32,
    closeness: u32,
}

impl Dealings {
    fn latest(&self) -> Dated {
        self.last.unwrap_or(self.named_in.2)
    }
}

/// By folded address.
type Found = HashMap<String, Dealings>;

/// The date of each searched message, by its id.
struct Dates(Vec<i64>);

impl Dates {
    fn of(&self, id: u32) -> Dated {
        (self.0[id as usize], id)
    }
}

impl View<'_> {
    /// How many addresses go with `name`, and a page of them, the closest first. Drafts, Junk and Trash do not count.
    pub fn correspondents(&self, name: &str, offset: usize, limit: usize) -> Result<(usize, Vec<Correspondent>)> {
        let folders = self.searched_folders(None, None);
        let mail = self.sets(&folders)?.members - &self.sight.drafts;
        let mut dates = Dates(vec![0; mail.max().map_or(0, |id| id as usize + 1)]);
        for span in self.sight.spans.holding(&mail) {
            for (date, id) in span.dated(self.db, &mail)? {
                dates.0[id as usize] = date;
            }
        }
        let mut found = self.addresses_with(&Person::new(name), &mail, &dates)?;
        let owner = self.owner()?;
        found.retain(|address, _| !owner.has(address));
        if !found.is_empty() {
            self.count_dealings(&mut found, &mail, &dates)?;
        }

        let mut found = Vec::from_iter(&found);
        let (total, end) = (found.len(), offset.saturating_add(limit));
        let rank = |dealings: &Dealings| Reverse((dealings.sent > 0, dealings.closeness, dealings.latest().0));
        let order = |a: &(&String, &Dealings), b: &(&String, &Dealings)| (rank(a.1), a.0).cmp(&(rank(b.1), b.0));
        if end < total {
            found.select_nth_unstable_by(end, order);
            found.truncate(end);
        }
        found.sort_unstable_by(order);
        let page = found.into_iter().skip(offset).map(|(address, dealings)| self.describe(&folders, address, dealings));
        Ok((total, page.collect::<Result<_>>()?))
    }

    fn addresses_with(&self, wanted: &Person, mail: &RoaringBitmap, dates: &Dates) -> Result<Found> {
        let (mut found, clues) = (Found::default(), wanted.clues());
        let (finders, is_its_own_clue) = (Vec::from_iter(clues.iter().map(Finder::new)), wanted.is_its_own_clue());
        let has_clue = |text: &[u8]| finders.iter().any(|finder| finder.find(text).is_some());
        for (column, is_sender) in [(Column::Sender, true), (Column::Recipients, false)] {
            // Most headers come many times, and only the latest can matter. As in `tallies`, a hash stands for each.
            let (mut latest_by_header, hasher) = (HashMap::<u64, Dated>::default(), RandomState::default());
            column.scan(self.db, mail, |id, header| {
                if !has_clue(header) {
                    return;
                }
                let latest = latest_by_header.entry(hasher.hash_one(header)).or_default();
                if *latest > dates.of(id) {
                    return;
                }
                *latest = dates.of(id);
                for person in people_in(str::from_utf8(header).unwrap_or_default()) {
                    let (name, address) = name_and_address(person);
                    let seen = (!name.is_empty(), is_sender, *latest);
                    let is_wanted = || has_clue(person.as_bytes()) && (is_its_own_clue || wanted.is_in(person));
                    if let Some(dealings) = found.get_mut(address) {
                        if seen > dealings.named_in && is_wanted() {
                            dealings.named_in = seen;
                        }
                    } else if address.contains('@') && is_wanted() {
                        found.insert(address.into(), Dealings { named_in: seen, ..Dealings::default() });
                    }
                }
            })?;
        }
        Ok(found)
    }

    /// This goes by the address, since many messages have it without the name.
    fn count_dealings(&self, found: &mut Found, mail: &RoaringBitmap, dates: &Dates) -> Result<()> {
        let (owner, bulk) = (self.owner()?, Mark::Bulk.messages(self.db)?);
        let recent = dates.0.iter().max().unwrap_or(&0) - YEAR;
        let add = |dealings: &mut Dealings, id: u32, weight: u32| {
            let dated = dates.of(id);
            dealings.last = dealings.last.max(Some(dated));
            if !bulk.contains(id) {
                dealings.closeness += if dated.0 >= recent { weight * WEIGHT_OF_RECENT } else { weight };
            }
        };
        Column::Address.scan(self.db, &(mail - &owner.mail.written), |id, address| {
            let address = str::from_utf8(address).unwrap_or_default();
            let dealings = if address.is_ascii() { found.get_mut(address) } else { found.get_mut(&fold(address)) };
            if let Some(dealings) = dealings {
                dealings.received += 1;
                add(dealings, id, WEIGHT_OF_RECEIVED);
            }
        })?;
        Column::Recipients.scan(self.db, &(mail & &owner.mail.written), |id, header| {
            for address in addresses_in(header) {
                // One message may name them in both To and Cc.
                if let Some(dealings) = found.get_mut(address).filter(|dealings| dealings.last_sent != id) {
                    (dealings.sent, dealings.last_sent) = (dealings.sent + 1, id);
                    add(dealings, id, WEIGHT_OF_SENT);
                }
            }
        })
    }

    /// The columns are folded, so the spelling of the name and address comes from a message's head.
    fn describe(&self, folders: &[&Folder], folded_address: &str, dealings: &Dealings) -> Result<Correspondent> {
        let (.., (_, named_in)) = dealings.named_in;
        let head = self.head_of(named_in)?;
        let people = [&head.sender, &head.to, &head.cc, &head.bcc].into_iter().flat_map(|header| people_in(header));
        let spellings = people.map(name_and_address).filter(|(_, address)| fold(address) == folded_address);
        let (name, address) = spellings.min_by_key(|(name, _)| name.is_empty()).unwrap_or(("", folded_address));
        Ok(Correspondent {
            name: name.into(),
            address: address.to_lowercase(),
            received: dealings.received,
            sent: dealings.sent,
            last: self.letter_in(folders, dealings.latest().1)?,
        })
    }
}
