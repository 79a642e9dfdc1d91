//! Works out which addresses are the owner's, and which mail they wrote. Only visible mail counts.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use postern_mail_types::{Result, Role};
use roaring::RoaringBitmap;

use super::View;
use super::kept::KeptBySet;
use super::senders::sent_from_exactly;
use crate::store::Column;
use crate::text::fold;

const MOST_CLUES: usize = 6;

pub(super) struct Owner {
    /// In lower case: those of the accounts, and then the aliases, the most used first.
    addresses: Vec<String>,
    folded_addresses: HashSet<String>,
    pub mail: OwnMail,
    /// The answers of `View::taking_turns`, which go by who the owner is.
    pub taking_turns: KeptBySet<RoaringBitmap>,
}

pub(super) struct OwnMail {
    /// The mail in Sent, and that from their addresses in any folder but the inbox, Junk and Trash. No draft is among it.
    pub written: RoaringBitmap,
    /// All other mail from their addresses. It may be a copy, a draft or a forgery, since anyone can put an address in
    /// From. So it counts neither as the owner's word nor as somebody else's.
    pub doubtful: RoaringBitmap,
}

/// What shows who the owner is, with what has been worked out from it so far.
pub(super) struct Evidence {
    /// How many messages were too old for the view that gathered this.
    too_old_count: u64,
    /// The addresses in the settings, in lower case.
    known: BTreeSet<String>,
    sent: RoaringBitmap,
    /// The rest of the inbox.
    arrived: RoaringBitmap,
    /// The mail outside the inbox, Junk and Trash.
    filed: RoaringBitmap,
    owner: Option<Arc<Owner>>,
    /// Whether an address is the owner's.
    verdicts: HashMap<String, bool>,
}

impl Owner {
    pub fn has(&self, folded_address: &str) -> bool {
        self.folded_addresses.contains(folded_address)
    }

    /// Folded texts of which every header that names the owner has one.
    pub fn clues(&self) -> Vec<String> {
        let starts = self.folded_addresses.iter().filter_map(|address| address.split_inclusive('@').next());
        let starts = BTreeSet::from_iter(starts);
        // Looking for many would take longer than reading each header.
        if starts.len() > MOST_CLUES { vec!["@".into()] } else { starts.into_iter().map(String::from).collect() }
    }
}

impl View<'_> {
    /// The accounts' addresses, and then the aliases from which the owner has sent mail. All are in lower case.
    pub fn own_addresses(&self) -> Result<Vec<String>> {
        Ok(self.owner()?.addresses.clone())
    }

    /// Those of [`View::own_addresses`] that are this account's, or that its sent mail is from.
    pub fn addresses_of(&self, account: &str) -> Result<Vec<String>> {
        let known = self.sight.own_addresses(Some(account));
        let mut used = HashSet::from_iter(known.map(|address| address.to_lowercase().into_bytes()));
        self.add_senders(&mut used, &self.sets(&self.folders_with(Some(account), Role::Sent))?.members)?;
        let mut addresses = self.own_addresses()?;
        addresses.retain(|address| used.contains(address.as_bytes()));
        Ok(addresses)
    }

    fn add_senders(&self, addresses: &mut HashSet<Vec<u8>>, messages: &RoaringBitmap) -> Result<()> {
        Column::Address.scan(self.db, messages, |_, address| {
            if !addresses.contains(address) {
                addresses.insert(address.to_vec());
            }
        })
    }

    /// Goes through the senders of all mail.
    pub(super) fn owner(&self) -> Result<Arc<Owner>> {
        self.with_evidence(|evidence| {
            let owner = match evidence.owner.take() {
                Some(owner) => owner,
                None => Arc::new(self.work_out_owner(evidence)?),
            };
            Ok(evidence.owner.insert(owner).clone())
        })
    }

    /// The part of [`Owner::mail`] that is among a `few` messages. It looks only at the mail of their senders.
    pub(super) fn own_mail_among(&self, few: &RoaringBitmap) -> Result<OwnMail> {
        let mut senders = Vec::new();
        Column::Address
            .scan(self.db, few, |id, address| senders.push((id, String::from_utf8_lossy(address).into_owned())))?;
        self.with_evidence(|evidence| {
            let mut from_them = RoaringBitmap::new();
            for (id, address) in senders {
                if self.is_own(evidence, &address)? {
                    from_them.insert(id);
                }
            }
            Ok(self.own_mail(evidence, few, from_them))
        })
    }

    /// Whether an address, in lower case, is the owner's.
    fn is_own(&self, evidence: &mut Evidence, address: &str) -> Result<bool> {
        if let Some(is_own) = evidence.verdicts.get(address) {
            return Ok(*is_own);
        }
        let is_own = address.contains('@') && (evidence.known.contains(address) || self.is_alias(evidence, address)?);
        evidence.verdicts.insert(address.into(), is_own);
        Ok(is_own)
    }

    /// Sent can hold other people's mail: Outlook files a forwarded invitation there under its organizer's address. Such an
    /// address is in the inbox more often.
    fn is_alias(&self, evidence: &Evidence, address: &str) -> Result<bool> {
        let messages = sent_from_exactly(self.db, address)?;
        let sent = &messages & &evidence.sent;
        if sent.len() < messages.intersection_len(&evidence.arrived) {
            return Ok(false);
        }
        // These also name it as a second author, or in another spelling. It must have come first in at least one.
        for id in sent {
            let mut is_first = false;
            Column::Address
                .scan(self.db, &RoaringBitmap::from([id]), |_, first| is_first = first == address.as_bytes())?;
            if is_first {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn with_evidence<T>(&self, work: impl FnOnce(&mut Evidence) -> Result<T>) -> Result<T> {
        let mut kept = self.sight.owner_evidence.borrow_mut();
        // Views of one sight differ only in how much of its oldest mail they hide.
        let evidence = match kept.take().filter(|evidence| evidence.too_old_count == self.too_old.len()) {
            Some(evidence) => evidence,
            None => self.gather_evidence()?,
        };
        work(kept.insert(evidence))
    }

    fn gather_evidence(&self) -> Result<Evidence> {
        let sent = self.sets(&self.folders_with(None, Role::Sent))?.members;
        let arrived = self.sets(&self.folders_with(None, Role::Inbox))?.members - &sent;
        Ok(Evidence {
            too_old_count: self.too_old.len(),
            known: self.sight.own_addresses(None).map(|address| address.to_lowercase()).collect(),
            filed: self.sets(&self.searched_folders(None, None))?.members - &arrived,
            sent,
            arrived,
            owner: None,
            verdicts: HashMap::default(),
        })
    }

    /// `from_them` is the part of `mail` that comes from the owner's addresses.
    fn own_mail(&self, evidence: &Evidence, mail: &RoaringBitmap, from_them: RoaringBitmap) -> OwnMail {
        let written = ((&evidence.sent & mail) | (&evidence.filed & &from_them)) - &self.sight.drafts;
        OwnMail { doubtful: from_them - &written, written }
    }

    fn work_out_owner(&self, evidence: &mut Evidence) -> Result<Owner> {
        let mut candidates = HashSet::from_iter(evidence.known.iter().map(|address| address.as_bytes().to_vec()));
        self.add_senders(&mut candidates, &evidence.sent)?;
        let mut mail_from: HashMap<_, Vec<u32>> = candidates.into_iter().map(|address| (address, Vec::new())).collect();
        let visible = self.sets(&self.folders(None))?.members;
        Column::Address.scan(self.db, &visible, |id, address| {
            if let Some(messages) = mail_from.get_mut(address) {
                messages.push(id);
            }
        })?;

        let (mut found, mut from_them) = (Vec::new(), Vec::new());
        for (address, ids) in mail_from {
            let (address, messages) = (String::from_utf8_lossy(&address).into_owned(), RoaringBitmap::from_iter(&ids));
            if self.is_own(evidence, &address)? {
                let (is_known, sent_count) =
                    (evidence.known.contains(&address), evidence.sent.intersection_len(&messages));
                found.push((!is_known, std::cmp::Reverse(sent_count), address));
                from_them.extend(ids);
            }
        }
        found.sort_unstable();
        from_them.sort_unstable();
        let addresses = Vec::from_iter(found.into_iter().map(|(.., address)| address));
        Ok(Owner {
            folded_addresses: addresses.iter().map(|address| fold(address)).collect(),
            addresses,
            mail: self.own_mail(evidence, &visible, RoaringBitmap::from_iter(from_them)),
            taking_turns: KeptBySet::new(),
        })
    }
}
