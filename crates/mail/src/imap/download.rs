//! Fetches the content of messages, always with `BODY.PEEK`: plain `BODY` would mark them read, and iCloud answers
//! `RFC822` with nothing.

use std::collections::BTreeSet;

use super::connection::{Answer, unless_refused};
use super::pipeline::{Command, Partial, Visit};
use super::reply::Value;
use super::skeleton::{MAX_TEXT, Skeleton};
use super::{Cursor, MailRef, Reader};
use crate::{Error, Result};

/// A sync fetches messages up to this size whole, and only the text of larger ones.
pub(crate) const WHOLE_UP_TO: u32 = 256 << 10;
/// The largest message whose attachments can be fetched.
pub const MAX_MESSAGE_MB: u32 = 200;

/// A message as a sync fetched it.
#[derive(Debug, Default)]
pub(crate) struct Download {
    pub uid: u32,
    pub gmail_id: Option<u64>,
    pub raw: Vec<u8>,
    /// For each part whose body stayed on the server: where it would start in `raw`, and its size.
    pub omitted: Vec<(usize, u64)>,
    /// Whether some of its text stayed on the server.
    pub cut: bool,
}

/// The messages wanted from one folder.
pub(crate) struct Order<'a> {
    pub wire_name: &'a str,
    pub uid_validity: Option<u32>,
    pub small: Vec<u32>,
    pub large: Vec<u32>,
}

/// What an [`Order`] brought. The rest of it did not come.
#[derive(Default)]
pub(crate) struct Delivery {
    pub downloads: Vec<Download>,
    /// Large messages that were not asked for, since the budget was spent.
    pub deferred: Vec<u32>,
}

impl Reader {
    /// Fetches from many folders in one round trip, and a second for the text of large messages, of which it takes
    /// about `text_budget` bytes. It fails only with the connection: whatever else goes wrong is left to a second try.
    pub(crate) async fn download_each(&mut self, orders: &[Order<'_>], text_budget: u64) -> Partial<Vec<Delivery>> {
        let mut deliveries: Vec<_> = orders.iter().map(|_| Delivery::default()).collect();
        let first = orders.iter().map(|order| {
            let wanted = [(&order.small, "BODY.PEEK[]"), (&order.large, "BODYSTRUCTURE")];
            let wanted = wanted.into_iter().filter(|(uids, _)| !uids.is_empty());
            (order.wire_name, wanted.map(|(uids, items)| self.fetch_command(uids, items)).collect())
        });
        let visits = self.visit(first.collect()).await;
        let (mut planned, mut spent) = (Vec::new(), 0);
        for ((order, visit), delivery) in orders.iter().zip(visits.got).zip(&mut deliveries) {
            let Some(answer) = order.own(visit) else { continue };
            delivery.downloads = whole_messages(&answer, &order.small);
            let mut skeletons = Vec::new();
            for &uid in &order.large {
                if spent >= text_budget {
                    delivery.deferred.push(uid);
                } else if let Some(skeleton) = answer.item(uid, "BODYSTRUCTURE").and_then(Skeleton::plan) {
                    spent += u64::from(skeleton.text_size());
                    skeletons.push((uid, skeleton));
                }
            }
            if !skeletons.is_empty() {
                planned.push((order, delivery, skeletons));
            }
        }
        if visits.failure.is_some() {
            return Partial { got: deliveries, failure: visits.failure };
        }
        let second = planned.iter().map(|(order, _, skeletons)| {
            let fetch = |(uid, skeleton): &(u32, Skeleton)| self.fetch_command(&[*uid], &skeleton.items().join(" "));
            (order.wire_name, skeletons.iter().map(fetch).collect())
        });
        let visits = self.visit(second.collect()).await;
        for ((order, delivery, skeletons), visit) in planned.into_iter().zip(visits.got) {
            let Some(answer) = order.own(visit) else { continue };
            delivery.downloads.extend(skeletons.iter().filter_map(|(uid, skeleton)| text_of(&answer, *uid, skeleton)));
        }
        Partial { got: deliveries, failure: visits.failure }
    }

    /// Starts compression where the server offers it.
    pub(crate) async fn compress(&mut self) -> Result<()> {
        self.connection.compress().await
    }

    /// Fetches small messages of the open folder. One that the server does not deliver is left out.
    pub(crate) async fn download_whole(&mut self, uids: &[u32]) -> Partial<Vec<Download>> {
        let (command, arguments) = self.fetch_command(uids, "BODY.PEEK[]");
        self.connection.attempt(command, arguments).await.map(|answer| whole_messages(&answer, uids))
    }

    /// Fetches the headers and text of one large message of the open folder.
    pub(crate) async fn download_text(&mut self, uid: u32) -> Result<Option<Download>> {
        let described = unless_refused(self.fetch(uid, "BODYSTRUCTURE").await)?;
        if let Some(skeleton) = described.and_then(|answer| Skeleton::plan(answer.item(uid, "BODYSTRUCTURE")?)) {
            let answer = self.fetch(uid, &skeleton.items().join(" ")).await?;
            if let Some(download) = text_of(&answer, uid, &skeleton) {
                return Ok(Some(download));
            }
        }
        // With no structure to go by, the start of the message is where its text most likely is.
        let answer = self.fetch(uid, &format!("BODY.PEEK[]<0.{MAX_TEXT}>")).await?;
        Ok(answer.item(uid, "BODY[]").and_then(Value::bytes).map(|raw| Download {
            uid,
            gmail_id: gmail_id(&answer, uid),
            raw: raw.to_vec(),
            omitted: Vec::new(),
            cut: raw.len() >= MAX_TEXT as usize,
        }))
    }

    /// Fetches one message with all its attachments.
    pub(crate) async fn download(&mut self, mail: &MailRef) -> Result<Vec<u8>> {
        if mail.size > MAX_MESSAGE_MB << 20 {
            return Err(Error::TooLarge { limit_mb: MAX_MESSAGE_MB });
        }
        let cursor = self.examine(&mail.mailbox).await?;
        let answer = self.fetch_checked(mail, &cursor, "").await?;
        Ok(answer.item(mail.uid, "BODY[]").and_then(Value::bytes).unwrap_or_default().to_vec())
    }

    /// Fetches the flags and a section that starts with the header, if the open folder still has `mail` under its UID.
    /// Some servers always send a UIDVALIDITY of 0, so the header is compared too.
    pub(super) async fn fetch_checked(&mut self, mail: &MailRef, open: &Cursor, section: &str) -> Result<Answer> {
        if open.uid_validity != mail.uid_validity {
            return Err(Error::Gone);
        }
        let answer = self.fetch(mail.uid, &format!("FLAGS BODY.PEEK[{section}]")).await?;
        let raw = answer.item(mail.uid, &format!("BODY[{section}]")).and_then(Value::bytes);
        if raw.map(stamp) == Some(mail.stamp) { Ok(answer) } else { Err(Error::Gone) }
    }

    async fn fetch(&mut self, uid: u32, items: &str) -> Result<Answer> {
        let (command, arguments) = self.fetch_command(&[uid], items);
        self.connection.run(command, &arguments).await
    }

    fn fetch_command(&self, uids: &[u32], items: &str) -> Command {
        let identity = if self.is_gmail() { "UID X-GM-MSGID" } else { "UID" };
        ("UID FETCH", format!("{} ({identity} {items})", uid_set(uids)))
    }
}

impl Order<'_> {
    /// The answer, if it comes from this folder as it was numbered when the order was made.
    fn own(&self, visit: Visit) -> Option<Answer> {
        (Some(visit.cursor.ok()?.uid_validity) == self.uid_validity).then_some(visit.answer.got)
    }
}

fn whole_messages(answer: &Answer, uids: &[u32]) -> Vec<Download> {
    let mut wanted = BTreeSet::from_iter(uids);
    let download = |items: &Value| {
        let (uid, raw) = (items.get("UID")?.number()?, items.get("BODY[]")?.bytes()?);
        let gmail_id = items.get("X-GM-MSGID").and_then(Value::number);
        wanted.remove(&uid).then(|| Download { uid, gmail_id, raw: raw.to_vec(), ..Download::default() })
    };
    answer.fetched().filter_map(download).collect()
}

fn text_of(answer: &Answer, uid: u32, skeleton: &Skeleton) -> Option<Download> {
    let built = skeleton.assemble(|section| answer.item(uid, &format!("BODY[{section}]"))?.bytes())?;
    Some(Download { uid, gmail_id: gmail_id(answer, uid), raw: built.raw, omitted: built.omitted, cut: skeleton.cut })
}

pub(super) fn gmail_id(answer: &Answer, uid: u32) -> Option<u64> {
    answer.item(uid, "X-GM-MSGID")?.number()
}

/// A digest of the header fields that tell one message from another, however a server folds them.
pub(crate) fn stamp(raw: &[u8]) -> i64 {
    let mut hasher = blake3::Hasher::new();
    let mut wanted = false;
    for line in raw.split(|&byte| byte == b'\n').take_while(|line| !matches!(line, [] | [b'\r'])) {
        if !line[0].is_ascii_whitespace() {
            let name = line.split(|&byte| byte == b':').next().unwrap_or_default();
            wanted =
                ["message-id", "date", "from", "subject"].iter().any(|own| name.eq_ignore_ascii_case(own.as_bytes()));
        }
        if wanted {
            line.split(u8::is_ascii_whitespace).for_each(|word| _ = hasher.update(word));
        }
    }
    crate::short_hash(&hasher.finalize())
}

/// Names exactly these UIDs. There is no `*`, which would match the last message even when it is below the range.
pub(super) fn uid_set(uids: &[u32]) -> String {
    let mut sorted = uids.to_vec();
    sorted.sort_unstable();
    let ranges = sorted.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|run| match run {
        [first, .., last] => format!("{first}:{last}"),
        _ => run[0].to_string(),
    });
    ranges.collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uid_sets_keep_their_gaps() {
        assert_eq!(uid_set(&[9, 3, 1, 2, u32::MAX, 8]), "1:3,8:9,4294967295");
    }

    #[test]
    fn a_stamp_ignores_folding_other_fields_and_the_body() {
        let original = stamp(b"Subject: a b\r\nDate: today\r\n\r\nSubject: body");
        assert_eq!(stamp(b"X-Status: R\nSubject: a\n b\nDate: today\n"), original);
        assert_ne!(stamp(b"Subject: a\r\n c\r\nDate: today\r\n\r\n"), original);
    }
}
