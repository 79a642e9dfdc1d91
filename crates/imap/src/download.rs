//! Fetches the content of messages, always with `BODY.PEEK`: plain `BODY` would mark them read, and iCloud answers
//! `RFC822` with nothing.

use std::collections::{BTreeMap, BTreeSet};

use postern_mail_types::{Cursor, Error, MailRef, Result};

use crate::Reader;
use crate::connection::unless_refused;
use crate::fetched::FetchedItems;
use crate::output::CommandOutput;
use crate::pipeline::{ImapCommand, Partial};
use crate::skeleton::{Assembled, MAX_TEXT, Skeleton};

/// A sync fetches messages up to this size whole, and only the text of larger ones.
pub const WHOLE_UP_TO: u32 = 256 << 10;
/// The largest message whose attachments can be fetched.
pub const MAX_MESSAGE_MB: u32 = 200;

/// A message as a sync fetched it.
#[derive(Debug, Default)]
pub struct Download {
    pub uid: u32,
    pub gmail_id: Option<u64>,
    pub raw: Vec<u8>,
    /// For each part whose body stayed on the server: where it would start in `raw`, and its size.
    pub omitted: Vec<(usize, u64)>,
    /// Whether some of its text stayed on the server.
    pub cut: bool,
    /// Its skeleton in the basic form, where `raw` has more than that.
    basic: Option<Assembled>,
}

impl Download {
    /// `raw` and `omitted` in a form that no release changes, so that a hash of them always names the same message.
    pub fn identifying_form(&self) -> (&[u8], &[(usize, u64)]) {
        match &self.basic {
            Some(basic) => (basic.raw.as_slice(), basic.omitted.as_slice()),
            None => (self.raw.as_slice(), self.omitted.as_slice()),
        }
    }
}

/// The messages wanted from one folder.
pub struct Order<'a> {
    pub wire_name: &'a str,
    pub uid_validity: Option<u32>,
    pub small: Vec<u32>,
    pub large: Vec<u32>,
}

/// What an [`Order`] brought. A message that is in neither list was asked for and did not come.
#[derive(Default)]
pub struct Delivery {
    pub downloads: Vec<Download>,
    /// Large messages that were not asked for, since the budget was spent.
    pub deferred: Vec<u32>,
}

impl Reader {
    /// Fetches from many folders in one round trip, and a second for the text of large messages, of which it takes
    /// about `text_budget` bytes. It fails only if the connection does. A message that is refused is left out.
    pub async fn download_each(&mut self, orders: &[Order<'_>], text_budget: u64) -> Partial<Vec<Delivery>> {
        let mut deliveries: Vec<_> = orders.iter().map(|_| Delivery::default()).collect();
        let first = orders.iter().map(|order| (order.wire_name, self.first_commands(order)));
        let visits = self.visit(first.collect()).await;
        let (mut planned, mut spent) = (Vec::new(), 0);
        for ((order, visit), delivery) in orders.iter().zip(visits.got).zip(&mut deliveries) {
            let Some(mut output) = visit.output_if_numbered(order.uid_validity) else { continue };
            delivery.downloads = take_whole_messages(&mut output, &order.small);
            let mut skeletons = Vec::new();
            for &uid in &order.large {
                if spent >= text_budget {
                    delivery.deferred.push(uid);
                } else if let Some(skeleton) = take_skeleton(&mut output, uid) {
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
            let Some(output) = visit.output_if_numbered(order.uid_validity) else { continue };
            delivery.downloads.extend(skeletons.iter().filter_map(|(uid, skeleton)| text_of(&output, *uid, skeleton)));
        }
        Partial { got: deliveries, failure: visits.failure }
    }

    /// Asks for an order's small messages whole, and for the structure of its large ones.
    fn first_commands(&self, order: &Order<'_>) -> Vec<ImapCommand> {
        let mut commands = Vec::new();
        if !order.small.is_empty() {
            commands.push(self.fetch_command(&order.small, "BODY.PEEK[]"));
        }
        if !order.large.is_empty() {
            commands.push(self.fetch_command(&order.large, "BODYSTRUCTURE"));
        }
        commands
    }

    /// Starts compression where the server offers it.
    pub async fn compress(&mut self) -> Result<()> {
        self.connection.compress().await
    }

    /// Fetches small messages of the open folder. One that the server does not deliver is left out.
    pub async fn download_whole(&mut self, uids: &[u32]) -> Partial<Vec<Download>> {
        let (command, arguments) = self.fetch_command(uids, "BODY.PEEK[]");
        self.connection.attempt(command, arguments).await.map(|mut output| take_whole_messages(&mut output, uids))
    }

    /// The Message-ID field of each of these messages of the open folder, by UID, as a header with no other field.
    pub async fn message_id_fields(&mut self, uids: &[u32]) -> Partial<BTreeMap<u32, Vec<u8>>> {
        let (command, arguments) = self.fetch_command(uids, "BODY.PEEK[HEADER.FIELDS (MESSAGE-ID)]");
        let field = |mut items: FetchedItems| Some((items.uid, items.take_section("HEADER")?));
        let output = self.connection.attempt(command, arguments).await;
        output.map(|output| output.fetched.into_iter().filter_map(field).collect())
    }

    /// Fetches the headers and text of one large message of the open folder.
    pub async fn download_text(&mut self, uid: u32) -> Result<Option<Download>> {
        let described = unless_refused(self.fetch(uid, "BODYSTRUCTURE").await)?;
        if let Some(mut skeleton) = described.and_then(|mut output| take_skeleton(&mut output, uid)) {
            let mut fetched = self.fetch(uid, &skeleton.items().join(" ")).await;
            // A server that refuses the sections inside a forwarded message may still give the rest.
            if matches!(fetched, Err(Error::Refused { .. })) && skeleton.give_up_full_form() {
                fetched = self.fetch(uid, &skeleton.items().join(" ")).await;
            }
            let output = fetched?;
            if let Some(download) = text_of(&output, uid, &skeleton) {
                return Ok(Some(download));
            }
        }
        // With no structure to go by, the start of the message is where its text most likely is.
        let mut output = self.fetch(uid, &format!("BODY.PEEK[]<0.{MAX_TEXT}>")).await?;
        let Some(raw) = output.take_section(uid, "") else { return Ok(None) };
        let cut = raw.len() >= MAX_TEXT as usize;
        Ok(Some(Download { uid, gmail_id: output.gmail_id(uid), raw, cut, ..Download::default() }))
    }

    /// Fetches one message with all its attachments.
    pub async fn download(&mut self, mail: &MailRef) -> Result<Vec<u8>> {
        if mail.size > MAX_MESSAGE_MB << 20 {
            return Err(Error::TooLarge { limit_mb: MAX_MESSAGE_MB });
        }
        let cursor = self.examine(&mail.mailbox).await?;
        let mut output = self.fetch_checked(mail, &cursor, "").await?;
        Ok(output.take_section(mail.uid, "").unwrap_or_default())
    }

    /// Fetches the flags and a section that starts with the header, if the open folder still has `mail` under its UID.
    /// Some servers always send a UIDVALIDITY of 0, so the header is compared too.
    pub(crate) async fn fetch_checked(
        &mut self,
        mail: &MailRef,
        open: &Cursor,
        section: &str,
    ) -> Result<CommandOutput> {
        if open.uid_validity != mail.uid_validity {
            return Err(Error::Gone);
        }
        let output = self.fetch(mail.uid, &format!("FLAGS BODY.PEEK[{section}]")).await?;
        let raw = output.section(mail.uid, section);
        if raw.map(stamp) == Some(mail.stamp) { Ok(output) } else { Err(Error::Gone) }
    }

    pub(crate) async fn fetch(&mut self, uid: u32, items: &str) -> Result<CommandOutput> {
        let (command, arguments) = self.fetch_command(&[uid], items);
        self.connection.run(command, &arguments).await
    }

    pub(crate) fn fetch_command(&self, uids: &[u32], items: &str) -> ImapCommand {
        let identity = if self.is_gmail() { "UID X-GM-MSGID" } else { "UID" };
        ("UID FETCH", format!("{} ({identity} {items})", uid_set(uids)))
    }
}

fn take_whole_messages(output: &mut CommandOutput, uids: &[u32]) -> Vec<Download> {
    let mut wanted = BTreeSet::from_iter(uids);
    let mut downloads = Vec::new();
    for items in &mut output.fetched {
        if let Some(raw) = items.take_section("")
            && wanted.remove(&items.uid)
        {
            downloads.push(Download { uid: items.uid, gmail_id: items.gmail_id, raw, ..Download::default() });
        }
    }
    downloads
}

pub(crate) fn take_skeleton(output: &mut CommandOutput, uid: u32) -> Option<Skeleton> {
    output.fetched.iter_mut().filter(|items| items.uid == uid).find_map(|items| Some(*items.skeleton.take()?))
}

fn text_of(output: &CommandOutput, uid: u32, skeleton: &Skeleton) -> Option<Download> {
    let (basic, full) = skeleton.assemble(|section| output.section(uid, section))?;
    let (Assembled { raw, omitted, cut }, basic) = match full {
        Some(full) => (full, Some(basic)),
        None => (basic, None),
    };
    Some(Download { uid, gmail_id: output.gmail_id(uid), raw, omitted, cut, basic })
}

/// A digest of the header fields that tell one message from another, however a server folds them.
pub fn stamp(raw: &[u8]) -> i64 {
    let mut hasher = blake3::Hasher::new();
    let mut wanted = false;
    for line in raw.split(|&byte| byte == b'\n').take_while(|line| !matches!(line, [] | [b'\r'])) {
        if !line[0].is_ascii_whitespace() {
            let name = line.split(|&byte| byte == b':').next().unwrap_or_default();
            wanted =
                ["message-id", "date", "from", "subject"].iter().any(|own| name.eq_ignore_ascii_case(own.as_bytes()));
        }
        if wanted {
            for word in line.split(u8::is_ascii_whitespace) {
                hasher.update(word);
            }
        }
    }
    postern_mail_types::short_hash(&hasher.finalize())
}

/// Names exactly these UIDs. There is no `*`, which would match the last message even when it is below the range.
pub(crate) fn uid_set(uids: &[u32]) -> String {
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
