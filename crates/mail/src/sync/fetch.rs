//! Fetches the messages that the queue holds, in bounded batches. A message that cannot be fetched is noted and passed over.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use postern_imap::{Download, Order, Partial, WHOLE_UP_TO};
use postern_mail_types::{Error, Result};
use postern_shadow::{Folder, MailboxBatch, Tried, WantedPlace};

use super::batches::{self, BATCH_BYTES, BATCH_MESSAGES, batch_length, weight};
use super::link::{Link, split};
use super::store::{BatchSender, FetchedBatch, Purpose, storing};
use super::{Depth, Ended, Syncer};

/// How many of the newest messages are picked at a time, across all folders.
const ROUND: u32 = 20_000;
/// From this many bytes on, a download repays the round trip that starts compression.
const COMPRESS_FROM: u64 = 100 << 10;
/// A full pass gives messages that failed before another try. It stops when this many have failed again.
const RETRY_FAILURES: u32 = 100;
/// It also stops those tries when they have cost this many connections.
const RETRY_LOSSES: u32 = 5;
/// After this many messages in a row that the server refuses or hangs up on, the server counts as being at fault.
const GIVE_UP_AFTER: u32 = 10;

pub(super) struct Fetcher<'a> {
    pub syncer: &'a Syncer,
    pub link: Link<'a>,
    purpose: Purpose,
    pub daily_cap: Option<u64>,
    pub paused: bool,
    failures_in_a_row: u32,
    /// The mailboxes that are not as they were listed: renumbered, or short of a message that may have been removed.
    doubtful: BTreeSet<i64>,
    /// The mailboxes from which nothing more is fetched.
    closed: BTreeSet<i64>,
}

pub(super) type Mailboxes = BTreeMap<i64, Folder>;
/// Tells whether there is newer work, for which the queue is to make way.
pub(super) type Urgent<'a> = &'a (dyn Fn() -> bool + Sync);

impl<'a> Fetcher<'a> {
    pub fn new(syncer: &'a Syncer, link: Link<'a>, purpose: Purpose) -> Self {
        let daily_cap = syncer.daily_cap(link.reader.is_gmail()).map(|cap| match purpose {
            Purpose::Missing => cap,
            // Stale mail can be read meanwhile, so it leaves a quarter of the day's downloads for new mail.
            Purpose::Stale => cap - cap / 4,
        });
        let (doubtful, closed) = (BTreeSet::new(), BTreeSet::new());
        Self { syncer, link, purpose, daily_cap, paused: false, failures_in_a_row: 0, doubtful, closed }
    }

    pub async fn newest(&mut self, count: u32) -> Result<()> {
        let (mailboxes, wanted) = self.wanted(Tried::Never, count).await?;
        self.fetch_or_recognise(&mailboxes, wanted, &|| false).await
    }

    pub async fn finish(mut self, depth: Depth, urgent: Urgent<'_>) -> Result<Ended> {
        let failed = if depth == Depth::Full { Some(self.wanted(Tried::InVain, ROUND).await?) } else { None };
        let mut ended = self.drain(urgent).await?;
        let doubtful = std::mem::take(&mut self.doubtful);
        if ended == Ended::Done && !doubtful.is_empty() {
            for &id in &doubtful {
                self.syncer.survey(&mut self.link, id, &self.syncer.turn().await).await?;
                self.closed.remove(&id);
            }
            ended = self.drain(urgent).await?;
            self.report_renumbered_again(&doubtful).await?;
        }
        if let (Ended::Done, Some((mailboxes, wanted))) = (ended, failed) {
            let (to_store, storing) = storing(self.syncer, self.purpose);
            let (fetched, stored) = tokio::join!(self.retry(&mailboxes, wanted, to_store), storing);
            stored.and(fetched)?;
        }
        self.end().await.map(|()| ended)
    }

    /// A mailbox whose UIDVALIDITY changes between every listing and download would never be synced, and nobody told.
    async fn report_renumbered_again(&self, listed_again: &BTreeSet<i64>) -> Result<()> {
        for (id, mailbox) in self.mailboxes().await? {
            if [listed_again, &self.doubtful, &self.closed].iter().all(|ids| ids.contains(&id)) {
                let fault = "the server keeps renumbering its messages";
                self.syncer.write(move |shadow| shadow.set_folder_fault(&mailbox, fault)).await?;
            }
        }
        Ok(())
    }

    /// Fetches the messages that a move has just put in these folders, and a few more in case others came with them.
    pub async fn latest(mut self, folders: Vec<Folder>, count: usize) -> Result<()> {
        // The owner must be able to restore these today. So they count towards a cap, but it does not hold them back.
        self.daily_cap = self.daily_cap.and(Some(u64::MAX));
        let mailboxes = self.mailboxes().await?;
        for folder in folders {
            let wanted = self.syncer.read(move |shadow| shadow.latest_backlog(&folder, count as u32 + 10)).await?;
            self.fetch(&mailboxes, wanted, &|| false).await?;
        }
        self.end().await
    }

    pub async fn end(mut self) -> Result<()> {
        self.allowance().await?;
        self.link.reader.log_out().await;
        Ok(())
    }

    async fn drain(&mut self, urgent: Urgent<'_>) -> Result<Ended> {
        let mut begun = false;
        loop {
            let (mailboxes, wanted) = self.wanted(Tried::Never, ROUND).await?;
            if wanted.is_empty() {
                return Ok(Ended::Done);
            } else if self.paused {
                return Ok(Ended::Paused);
            } else if begun && urgent() {
                return Ok(Ended::Interrupted);
            }
            match self.purpose {
                Purpose::Missing => self.fetch_or_recognise(&mailboxes, wanted, urgent).await?,
                Purpose::Stale => self.fetch(&mailboxes, wanted, urgent).await?,
            }
            begun = true;
        }
    }

    /// The mailboxes are read first, so that the shadow turns down mail from one that is renumbered in between.
    async fn wanted(&self, tried: Tried, limit: u32) -> Result<(Mailboxes, Vec<WantedPlace>)> {
        let (account, closed) = (self.syncer.settings.account.clone(), self.closed());
        let mailboxes = self.mailboxes().await?;
        let purpose = self.purpose;
        let wanted = self.syncer.read(move |shadow| match purpose {
            Purpose::Missing => shadow.backlog(&account, tried, &closed, limit),
            Purpose::Stale => shadow.to_fetch_again(&account, tried, &closed, limit),
        });
        Ok((mailboxes, wanted.await?))
    }

    /// The mailboxes from which nothing more is fetched.
    pub fn closed(&self) -> Vec<i64> {
        self.closed.iter().copied().collect()
    }

    pub async fn mailboxes(&self) -> Result<Mailboxes> {
        Ok(self.syncer.folders().await?.into_iter().map(|folder| (folder.id, folder)).collect())
    }

    /// Books what has been received, and returns how many bytes the day has left.
    pub async fn allowance(&mut self) -> Result<u64> {
        let Some(cap) = self.daily_cap else { return Ok(u64::MAX) };
        Ok(cap.saturating_sub(self.syncer.count_download(self.link.take_received()).await?))
    }

    /// The most messages that one command names.
    pub fn most_at_a_time(&self) -> usize {
        self.link.reader.message_limit().unwrap_or(BATCH_MESSAGES).min(BATCH_MESSAGES) as usize
    }

    pub async fn fetch(&mut self, mailboxes: &Mailboxes, wanted: Vec<WantedPlace>, urgent: Urgent<'_>) -> Result<()> {
        let bytes: u64 = wanted.iter().map(weight).sum();
        if bytes >= COMPRESS_FROM {
            self.link.reader.compress().await?;
        }
        // Where the daily cap will cut the download short, what comes must be the newest.
        let queue = if bytes > self.allowance().await? { wanted.into() } else { batches::queue(wanted) };
        let (to_store, storing) = storing(self.syncer, self.purpose);
        let (fetched, stored) = tokio::join!(self.download(mailboxes, queue, urgent, to_store), storing);
        stored.and(fetched).and(self.allowance().await.map(drop))
    }

    async fn download(
        &mut self,
        mailboxes: &Mailboxes,
        mut queue: VecDeque<WantedPlace>,
        urgent: Urgent<'_>,
        to_store: BatchSender,
    ) -> Result<()> {
        let most = self.most_at_a_time();
        while !queue.is_empty() && !to_store.is_closed() {
            let budget = self.allowance().await?.min(BATCH_BYTES);
            let length = batch_length(&queue, most, budget);
            self.paused = length == 0;
            let mut batch = BTreeMap::<i64, Vec<WantedPlace>>::new();
            for place in queue.drain(..length) {
                if mailboxes.contains_key(&place.mailbox_id) && !self.closed.contains(&place.mailbox_id) {
                    batch.entry(place.mailbox_id).or_default().push(place);
                }
            }
            let batch: Vec<_> = batch.into_iter().map(|(id, places)| (&mailboxes[&id], places)).collect();
            let orders: Vec<_> = batch.iter().map(|(mailbox, places)| order(mailbox, places)).collect();
            let Partial { got: deliveries, failure } = self.link.reader.download_each(&orders, budget).await;

            let (mut fetched, mut missing) = (Vec::new(), Vec::new());
            for ((mailbox, places), delivery) in batch.into_iter().zip(deliveries) {
                let (came, mut rest) = sort_out(mailbox, &places, delivery.downloads);
                for deferred in rest.extract_if(.., |place| delivery.deferred.contains(&place.uid)) {
                    queue.push_front(deferred);
                }
                if !came.messages.is_empty() {
                    fetched.push(came);
                }
                missing.push((mailbox, rest));
            }
            _ = to_store.send(fetched).await;
            self.link.keep(Partial { got: (), failure }).await?;
            for (mailbox, places) in missing.into_iter().filter(|(_, places)| !places.is_empty()) {
                self.second_try(mailbox, places, &to_store).await?;
            }
            if self.paused || urgent() {
                break;
            }
        }
        Ok(())
    }

    /// Asks again, one command at a time and in ever smaller groups, until each message has come or failed alone.
    async fn second_try(&mut self, mailbox: &Folder, places: Vec<WantedPlace>, to_store: &BatchSender) -> Result<()> {
        let (large, small): (Vec<_>, Vec<_>) = places.into_iter().partition(|place| place.size > WHOLE_UP_TO);
        let mut groups: Vec<_> = large.into_iter().map(|place| vec![place]).chain(split(&small)).collect();
        while let Some(group) = groups.pop().filter(|_| !self.closed.contains(&mailbox.id)) {
            let Partial { got: missing, failure } = self.attempt(mailbox, &group, to_store).await?;
            if missing.len() < group.len() {
                self.failures_in_a_row = 0;
            }
            if group.len() > 1 {
                groups.extend(split(&missing));
            } else if !missing.is_empty() {
                self.doubtful.insert(mailbox.id);
                self.failures_in_a_row += u32::from(failure.is_some());
                if let Some(error) = failure.filter(|_| self.failures_in_a_row >= GIVE_UP_AFTER) {
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    async fn retry(&mut self, mailboxes: &Mailboxes, wanted: Vec<WantedPlace>, to_store: BatchSender) -> Result<()> {
        let (mut failures, losses) = (0, self.link.losses);
        for place in wanted {
            let spent = self.allowance().await? < weight(&place);
            if spent || failures >= RETRY_FAILURES || self.link.losses - losses >= RETRY_LOSSES {
                break;
            }
            if let Some(mailbox) = mailboxes.get(&place.mailbox_id).filter(|own| !self.closed.contains(&own.id)) {
                failures += self.attempt(mailbox, &[place], &to_store).await?.got.len() as u32;
            }
        }
        Ok(())
    }

    /// Asks for small messages or one large one, and returns what did not come. One that was asked for alone is then
    /// noted as failed.
    async fn attempt(
        &mut self,
        mailbox: &Folder,
        group: &[WantedPlace],
        to_store: &BatchSender,
    ) -> Result<Partial<Vec<WantedPlace>>> {
        if !self.open(mailbox).await? {
            return Ok(Partial::default());
        }
        let reader = &mut self.link.reader;
        let Partial { got: downloads, failure } = match group {
            [large] if large.size > WHOLE_UP_TO => match reader.download_text(large.uid).await {
                Ok(download) => Partial { got: Vec::from_iter(download), failure: None },
                Err(error) => Partial { got: Vec::new(), failure: Some(error) },
            },
            _ => reader.download_whole(&group.iter().map(|place| place.uid).collect::<Vec<_>>()).await,
        };
        let failure = match failure {
            Some(error) => Some(self.link.recover(error).await?),
            None => None,
        };
        let (mut came, missing) = sort_out(mailbox, group, downloads);
        if group.len() == 1 {
            came.failed.extend(missing.iter().map(|place| place.uid));
        }
        _ = to_store.send(vec![came]).await;
        Ok(Partial { got: missing, failure })
    }

    /// False if the server will not open the mailbox, or has renumbered it since it was listed. It is then closed.
    pub async fn open(&mut self, mailbox: &Folder) -> Result<bool> {
        if self.closed.contains(&mailbox.id) {
            return Ok(false);
        }
        let error: Error = match self.link.reader.examine(&mailbox.wire_name).await {
            Ok(cursor) if Some(cursor.uid_validity) == mailbox.uid_validity => return Ok(true),
            Ok(_) => {
                self.doubtful.insert(mailbox.id);
                self.closed.insert(mailbox.id);
                return Ok(false);
            }
            Err(error) => self.link.recover(error).await?,
        };
        self.closed.insert(mailbox.id);
        let mailbox = mailbox.clone();
        self.syncer.write(move |shadow| shadow.set_folder_fault(&mailbox, &error.to_string())).await.map(|()| false)
    }
}

fn order<'a>(mailbox: &'a Folder, places: &[WantedPlace]) -> Order<'a> {
    let uids = |large| places.iter().filter(|place| (place.size > WHOLE_UP_TO) == large).map(|p| p.uid).collect();
    Order { wire_name: &mailbox.wire_name, uid_validity: mailbox.uid_validity, small: uids(false), large: uids(true) }
}

/// Parts `places` into those that `downloads` fill and, in UID order, those that they do not.
fn sort_out(mailbox: &Folder, places: &[WantedPlace], downloads: Vec<Download>) -> (FetchedBatch, Vec<WantedPlace>) {
    let mut missing: BTreeMap<_, _> = places.iter().map(|place| (place.uid, *place)).collect();
    // A server that cannot read a message may send an empty one in its place.
    let filled = |download: Download| {
        // The size of a place that the server would not describe is 0 too, but so is its time.
        let is_own = |place: &&WantedPlace| !download.raw.is_empty() || place.size == 0 && place.arrived != 0;
        let place = *missing.get(&download.uid).filter(is_own)?;
        missing.remove(&download.uid);
        Some((download, place))
    };
    let messages = downloads.into_iter().filter_map(filled).collect();
    (MailboxBatch { mailbox: mailbox.clone(), messages, failed: Vec::new() }, missing.into_values().collect())
}
