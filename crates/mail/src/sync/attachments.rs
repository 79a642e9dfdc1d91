//! The last part of the queue: fetches the documents that are attached to mail, and stores their text.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use postern_content::File;
use postern_extract::{ExtractError, Extracted};
use postern_imap::{Login, Order, PartOutline, Partial, Position, Reader, stamp};
use postern_mail_types::Result;
use postern_shadow::{Attachment, AttachmentText, Folder, MailboxBatch, ReadAttachments, Tried, WantedPlace};

use super::fetch::{Fetcher, Urgent};
use super::link::Link;
use super::store::Purpose;
use super::{Depth, Ended, Syncer};
use crate::threads::{at_low_priority, with_file_reader};

/// A larger document is read only when an assistant asks for it.
const MAX_DOCUMENT_BYTES: u64 = 10_000_000;
/// The documents of one message together.
const MAX_MESSAGE_BYTES: u64 = 25_000_000;
/// Encoding can triple a part's size. This only stops a server that sends far more than it has announced.
const MAX_ENCODED_BYTES: u32 = 3 * MAX_MESSAGE_BYTES as u32;
/// The text that is kept of one message's documents together.
const MAX_TEXT_BYTES: usize = 2 << 20;
/// A round's messages are fetched together and stored in one transaction. It ends at this many messages or bytes.
const ROUND: u32 = 50;
const ROUND_BYTES: u64 = 4 << 20;
/// How many that have failed before a full pass tries again.
const RETRIES: u32 = 20;

/// Whether the queue fetches this attachment.
pub(super) fn is_indexed(attachment: &Attachment) -> bool {
    attachment.size_bytes <= MAX_DOCUMENT_BYTES
        && postern_extract::is_document(&attachment.filename, &attachment.content_type)
}

impl Syncer {
    /// Works newest first, and makes way after any message at which `urgent` says that there is newer work.
    pub(super) async fn fetch_attachments(&self, login: &Login, depth: Depth, urgent: Urgent<'_>) -> Result<Ended> {
        let mut failed_before = VecDeque::new();
        if depth == Depth::Full {
            failed_before = self.awaiting_attachments(Tried::InVain, Vec::new(), RETRIES).await?;
        }
        if failed_before.is_empty() && self.awaiting_attachments(Tried::Never, Vec::new(), 1).await?.is_empty() {
            return Ok(Ended::Done);
        }
        let link = Link::new(login, Reader::connect(login).await?);
        let mut documents = DocumentFetcher { syncer: self, fetcher: Fetcher::new(self, link, Purpose::Stale) };
        let ended = loop {
            let mut untried = self.awaiting_attachments(Tried::Never, documents.fetcher.closed(), ROUND).await?;
            let places = if untried.is_empty() { &mut failed_before } else { &mut untried };
            if places.is_empty() {
                break Ended::Done;
            }
            match documents.round(places, urgent).await? {
                Ended::Done => {}
                stopped => break stopped,
            }
        };
        documents.fetcher.end().await.map(|()| ended)
    }

    async fn awaiting_attachments(&self, tried: Tried, closed: Vec<i64>, limit: u32) -> Result<VecDeque<WantedPlace>> {
        let account = self.settings.account.clone();
        Ok(self.read(move |shadow| shadow.awaiting_attachments(&account, tried, &closed, limit)).await?.into())
    }
}

struct DocumentFetcher<'a> {
    syncer: &'a Syncer,
    fetcher: Fetcher<'a>,
}

/// A message whose documents are to be fetched.
struct Waiting<'a> {
    mailbox: &'a Folder,
    place: WantedPlace,
    attachments: Vec<Attachment>,
    /// The positions of those that are read.
    wanted: Vec<usize>,
}

/// What the server has sent of each message.
type Downloads<'a> = BTreeMap<Position<'a>, Vec<u8>>;

impl<'a> Waiting<'a> {
    fn position(&self) -> Position<'a> {
        Position { wire_name: &self.mailbox.wire_name, uid_validity: self.mailbox.uid_validity, uid: self.place.uid }
    }

    /// About how many bytes it takes. Base64 makes a file a third larger.
    fn download_size(&self) -> u64 {
        let size = self.wanted.iter().map(|&position| self.attachments[position].size_bytes).sum::<u64>();
        size + size / 3
    }
}

impl DocumentFetcher<'_> {
    /// Reads as many of the first `places` as one round has room for, and takes them off the list.
    async fn round(&mut self, places: &mut VecDeque<WantedPlace>, urgent: Urgent<'_>) -> Result<Ended> {
        let mailboxes = self.fetcher.mailboxes().await?;
        let allowance = self.fetcher.allowance().await?;
        let (mut batches, mut ended) = (Vec::new(), Ended::Done);
        let (mut messages, mut bytes) = (Vec::new(), 0);
        while bytes < ROUND_BYTES
            && let Some(place) = places.pop_front()
        {
            let Some(mailbox) = mailboxes.get(&place.mailbox_id) else { continue };
            let own = mailbox.clone();
            let attachments = self.syncer.read(move |shadow| shadow.attachments_at(&own, place.uid)).await?;
            let message = Waiting { mailbox, place, wanted: to_read(&attachments), attachments };
            if self.fetcher.daily_cap.is_some_and(|cap| message.download_size() > cap) {
                // No day has room for it, and older mail must not wait behind it.
                batches.push(MailboxBatch { mailbox: mailbox.clone(), messages: Vec::new(), failed: vec![place.uid] });
            } else if bytes + message.download_size() > allowance {
                ended = Ended::Paused;
                break;
            } else {
                bytes += message.download_size();
                messages.push(message);
            }
        }

        let downloads = self.download_all(&messages).await?;
        let mut opened = BTreeSet::new();
        for message in &messages {
            let raw = downloads.get(&message.position());
            // A message that did not come has failed only if its folder opens.
            if raw.is_none() && !opened.contains(&message.mailbox.id) && self.fetcher.open(message.mailbox).await? {
                opened.insert(message.mailbox.id);
            }
            if raw.is_some() || opened.contains(&message.mailbox.id) {
                batches.push(read_message(message, raw).await);
            }
            if urgent() || !self.syncer.shadow.indexes_attachments() {
                ended = Ended::Interrupted;
                break;
            }
        }
        self.syncer.write(move |shadow| at_low_priority(|| shadow.store_attachment_texts(&batches))).await?;
        Ok(ended)
    }

    /// It fails only if the connection cannot be made again.
    async fn download_all<'a>(&mut self, messages: &[Waiting<'a>]) -> Result<Downloads<'a>> {
        match download(&mut self.fetcher.link.reader, messages).await {
            Ok(downloads) => return Ok(downloads),
            Err(error) => self.fetcher.link.recover(error).await?,
        };
        // The server may have hung up on one message or folder, which must not keep the others out.
        let mut downloads = Downloads::new();
        for alone in messages.chunks(1).filter(|_| messages.len() > 1) {
            if self.fetcher.open(alone[0].mailbox).await? {
                match download(&mut self.fetcher.link.reader, alone).await {
                    Ok(came) => downloads.extend(came),
                    Err(error) => _ = self.fetcher.link.recover(error).await?,
                }
            }
        }
        Ok(downloads)
    }
}

/// The text of one message's documents, or else a note that it failed.
async fn read_message(message: &Waiting<'_>, raw: Option<&Vec<u8>>) -> MailboxBatch<ReadAttachments> {
    let mut batch = MailboxBatch { mailbox: message.mailbox.clone(), messages: Vec::new(), failed: Vec::new() };
    if let Some(raw) = raw
        && let Some(texts) = texts_in(raw, &message.attachments, &message.wanted).await
    {
        batch.messages.push(ReadAttachments { uid: message.place.uid, stamp: stamp(raw), texts });
    } else {
        batch.failed.push(message.place.uid);
    }
    batch
}

/// The positions of the attachments that are read.
fn to_read(attachments: &[Attachment]) -> Vec<usize> {
    let (mut positions, mut bytes) = (Vec::new(), 0);
    for (position, attachment) in attachments.iter().enumerate() {
        if is_indexed(attachment) && bytes + attachment.size_bytes <= MAX_MESSAGE_BYTES {
            bytes += attachment.size_bytes;
            positions.push(position);
        }
    }
    positions
}

/// Each message with the parts that hold its wanted attachments.
async fn download<'a>(reader: &mut Reader, messages: &[Waiting<'a>]) -> Result<Downloads<'a>> {
    let mut outlines = reader.download_outlines(&Vec::from_iter(messages.iter().map(Waiting::position))).await?;
    let mut undescribed = Vec::new();
    for message @ Waiting { place, attachments, wanted, .. } in messages {
        if let Some(outline) = outlines.get_mut(&message.position()) {
            outline.choose(&parts_holding(&outline.parts, attachments, wanted), MAX_ENCODED_BYTES);
        } else if u64::from(place.size) <= MAX_DOCUMENT_BYTES {
            undescribed.push(message.position());
        }
    }
    let mut downloads = reader.download_parts(&outlines).await?;
    // With no structure to go by, a message comes whole or not at all.
    for at @ Position { wire_name, uid_validity, uid } in undescribed {
        let whole = Order { wire_name, uid_validity, small: vec![uid], large: Vec::new() };
        let Partial { got: deliveries, failure } = reader.download_each(&[whole], 0).await;
        failure.map_or(Ok(()), Err)?;
        downloads.extend(deliveries.into_iter().flat_map(|own| own.downloads).map(|download| (at, download.raw)));
    }
    Ok(downloads)
}

/// A part's name and type. None if it is no file.
pub(super) fn as_file(part: &PartOutline) -> Option<Attachment> {
    let file = postern_content::parse(&[part.header.trim_ascii_end(), b"\r\n\r\n"].concat()).attachments.pop()?;
    Some(Attachment { filename: file.filename, content_type: file.content_type, size_bytes: part.size })
}

/// Which of a message's parts are needed for the `wanted` attachments.
fn parts_holding(parts: &[PartOutline], attachments: &[Attachment], wanted: &[usize]) -> Vec<usize> {
    let (indexes, files): (Vec<usize>, Vec<Attachment>) =
        parts.iter().enumerate().filter_map(|(index, part)| Some((index, as_file(part)?))).unzip();
    let mut needed = Vec::from_iter(to_read(&files).into_iter().map(|position| indexes[position]));
    if needed.len() < wanted.len() {
        // A file that is no part of its own is packed in another: in winmail.dat, in a signed part, or in the text.
        let is_plain_file = |file: &Attachment| {
            file.content_type.starts_with("image/") || attachments.iter().any(|own| own.filename == file.filename)
        };
        let may_pack_files =
            |part: &PartOutline| part.size <= MAX_MESSAGE_BYTES && !as_file(part).as_ref().is_some_and(is_plain_file);
        needed.extend((0..parts.len()).filter(|&index| may_pack_files(&parts[index])));
    }
    needed
}

/// The attachment at `position`, among the `files` of a download of some parts. That may list other files than the
/// whole message does, so it goes by the name, and by the order among files of that name.
fn counterpart<'a>(attachments: &[Attachment], position: usize, files: &'a [File]) -> Option<&'a File> {
    let name = &attachments[position].filename;
    let earlier = attachments[..position].iter().filter(|other| other.filename == *name).count();
    files.iter().filter(|file| file.filename == *name).nth(earlier).filter(|file| !file.bytes.is_empty())
}

/// The text of the `wanted` attachments. None if they should be tried again.
async fn texts_in(raw: &[u8], attachments: &[Attachment], wanted: &[usize]) -> Option<Vec<AttachmentText>> {
    let raw = raw.to_vec();
    let files: Vec<File> = postern_base::blocking(move || postern_content::files(&raw)).await;
    let mut texts = Vec::new();
    for &position in wanted {
        let Some(file) = counterpart(attachments, position, &files).cloned() else { continue };
        match with_file_reader(move || at_low_priority(|| postern_extract::read(&file))).await {
            Ok(Extracted::Text(text)) => {
                texts.push(AttachmentText { position, text, cut: false, secrets_withheld: false });
                cut_to_fit(&mut texts);
            }
            Err(ExtractError::NotStarted(_)) => return None,
            // A scan, or a locked or damaged file, has no text to search. `read_attachment` says what is wrong with it.
            _ => {}
        }
    }
    Some(texts)
}

/// Cuts the longest texts until all fit, so that a huge spreadsheet leaves room for the invoice beside it.
fn cut_to_fit(texts: &mut [AttachmentText]) {
    let mut shortest_first = Vec::from_iter(texts.iter_mut());
    shortest_first.sort_by_key(|own| own.text.len());
    let (mut room, mut left) = (MAX_TEXT_BYTES, shortest_first.len());
    for AttachmentText { text, cut, .. } in shortest_first {
        let length = text.floor_char_boundary(room / left);
        if length < text.len() {
            *text = text[..length].to_owned();
            *cut = true;
        }
        (room, left) = (room - length, left - 1);
    }
}
