//! A message's text as the shadow takes it in, stores it and gives it back.
//!
//! The text of a message that holds sign-in secrets is stored twice. `originals` and its index have it as it came, and
//! every other table has markers in their place. So a question that never reads `originals` cannot show a secret, or
//! confirm a guess at one.

use postern_mail_types::{Error, Result};
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};

use super::columns::Column;
use super::head::{Attachment, Head};
use super::index::{Index, Tokens};
use super::packing::{pack, pack_json, unpack, unpack_json};
use super::sql::{execute, row};
use crate::text::{fold, index_text, with_stems};

/// The parts of a message that the secrets filter reads and changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Text {
    pub subject: String,
    pub body: String,
    /// Of its files, in the order of [`Head::file_names`].
    pub names: Vec<String>,
    pub attachments: Vec<AttachmentText>,
}

/// The text of one attachment.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttachmentText {
    /// In [`Head::attachments`].
    pub position: usize,
    pub text: String,
    /// Whether its end is missing, since the shadow keeps only so much.
    pub cut: bool,
    /// Whether markers stand in the place of sign-in secrets.
    pub secrets_withheld: bool,
}

/// The secrets filter. It gives the text with a marker in place of each secret, or None if it finds none.
pub type Withhold = fn(&Text) -> Option<Text>;

/// A message's head, body and attachments' text, after the secrets filter.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Document {
    pub head: Head,
    pub body: String,
    pub(crate) attachment_texts: Vec<AttachmentText>,
    /// The text before the filter, if the filter changed it.
    original: Option<Text>,
}

/// A document compressed for storing. This and [`Words`] are made before the transaction, so that it stays short.
pub(super) struct Packed {
    head_json: String,
    folded_subject: String,
    folded_file_names: String,
    folded_reply_to: String,
    body: Vec<u8>,
    attachment_texts: Option<Vec<u8>>,
    original: Option<PackedOriginal>,
}

struct PackedOriginal {
    subject: String,
    body: Vec<u8>,
    /// [`Text::names`] and [`Text::attachments`].
    attachments: Option<Vec<u8>>,
}

/// A document's tokens, for each of the two indexes.
pub(super) struct Words {
    filtered: Tokens,
    original: Option<Tokens>,
}

impl Text {
    pub(crate) fn of_body(body: &str) -> Self {
        Self { subject: String::new(), body: body.into(), names: Vec::new(), attachments: Vec::new() }
    }
}

impl Document {
    /// Runs the filter over a head and body as the parser gave them.
    pub fn filtered(head: Head, body: String, withhold: Withhold) -> Self {
        let text = Text { subject: head.subject.clone(), body, names: head.file_names(), attachments: Vec::new() };
        Self::new(head, text, withhold)
    }

    /// `text` is unfiltered. It takes the place of the subject and the names in `head`.
    fn new(mut head: Head, text: Text, withhold: Withhold) -> Self {
        let (shown, original) = match withhold(&text) {
            Some(withheld) => (withheld, Some(text)),
            None => (text, None),
        };
        // A secret that only an attachment's text holds is reported with that text.
        head.secrets_withheld = original.as_ref().is_some_and(|original| {
            original.subject != shown.subject || original.body != shown.body || original.names != shown.names
        });
        head.subject = shown.subject;
        head.set_file_names(shown.names);
        Self { head, body: shown.body, attachment_texts: shown.attachments, original }
    }

    pub(crate) fn load(db: &Connection, message: u32) -> Result<Self> {
        let (head, body) = (read_head(db, message, false)?, read_body(db, message, false)?);
        let sql = "SELECT texts FROM attachment_texts WHERE message_id = ?";
        let attachment_texts = match row(db, sql, [message], |row| row.get::<_, Vec<u8>>(0))? {
            Some(packed) => unpack_json(&packed)?,
            None => Vec::new(),
        };
        Ok(Self { original: read_original(db, message, &head)?, head, body, attachment_texts })
    }

    /// The text from which this document was made.
    pub(crate) fn unfiltered(&self) -> Text {
        self.original.clone().unwrap_or_else(|| Text {
            subject: self.head.subject.clone(),
            body: self.body.clone(),
            names: self.head.file_names(),
            attachments: self.attachment_texts.clone(),
        })
    }

    /// Its attachments, under the names that the sender gave them.
    pub(super) fn unfiltered_attachments(&self) -> Vec<Attachment> {
        let mut head = self.head.clone();
        if let Some(original) = &self.original {
            head.set_file_names(original.names.clone());
        }
        head.attachments
    }

    /// What `withhold` makes of the text from which this document was made.
    pub(crate) fn filtered_again(&self, withhold: Withhold) -> Self {
        Self::new(self.head.clone(), self.unfiltered(), withhold)
    }

    /// The same, with these unfiltered texts in place of its attachments' own.
    pub(crate) fn with_attachment_texts(&self, attachments: Vec<AttachmentText>, withhold: Withhold) -> Self {
        Self::new(self.head.clone(), Text { attachments, ..self.unfiltered() }, withhold)
    }

    /// The tokens under which the filtered index has it.
    pub(crate) fn tokens(&self) -> Tokens {
        self.tokens_of(&self.head.subject, &self.body, &self.head.file_names(), &self.attachment_texts)
    }

    pub(super) fn words(&self) -> Words {
        let tokens = |text: &Text| self.tokens_of(&text.subject, &text.body, &text.names, &text.attachments);
        Words { filtered: self.tokens(), original: self.original.as_ref().map(tokens) }
    }

    fn tokens_of(&self, subject: &str, body: &str, names: &[String], attachments: &[AttachmentText]) -> Tokens {
        let head = &self.head;
        // The names that follow those of the attachments are of logos and the like.
        let names = names[..head.attachments.len().min(names.len())].join(" ");
        let mut other = format!("{} {} {names}", head.sender, head.recipients());
        for attachment in attachments {
            // These lines are Postern's own, and would make every PDF a hit for "page".
            let is_label = |line: &&str| line.starts_with("## Page ") || line.starts_with("[Postern ");
            other.push('\n');
            for line in attachment.text.lines().filter(|line| !is_label(line)) {
                other.extend(["\n", line]);
            }
        }
        let mut tokens = with_stems([subject, body, &other].map(index_text));
        // Whole batches of these wait in memory.
        for column in &mut tokens {
            column.shrink_to_fit();
        }
        tokens
    }

    pub(super) fn pack(&self) -> Result<Packed> {
        let pack_original = |text: &Text| -> Result<_> {
            let attachments = (!text.names.is_empty()).then(|| pack_json(&(&text.names, &text.attachments)));
            Ok(PackedOriginal {
                subject: text.subject.clone(),
                body: pack(&text.body)?,
                attachments: attachments.transpose()?,
            })
        };
        let attachment_texts = (!self.attachment_texts.is_empty()).then(|| pack_json(&self.attachment_texts));
        Ok(Packed {
            head_json: serde_json::to_string(&self.head).map_err(std::io::Error::from)?,
            folded_subject: fold(&self.head.subject),
            folded_file_names: self.head.folded_file_names(),
            folded_reply_to: self.head.folded_reply_to(),
            body: pack(&self.body)?,
            attachment_texts: attachment_texts.transpose()?,
            original: self.original.as_ref().map(pack_original).transpose()?,
        })
    }
}

/// Stores the documents of new messages, each given with its id and its stamp.
pub(super) fn insert_documents(db: &Connection, documents: &[(u32, i64, &Packed)]) -> Result<()> {
    for &(id, stamp, packed) in documents {
        execute(db, "INSERT INTO contents VALUES (?, ?, ?, ?)", params![id, stamp, packed.head_json, packed.body])?;
        insert_original(db, id, packed)?;
    }
    set_columns(db, documents.iter().map(|&(id, _, packed)| (id, packed)))
}

/// Stores documents in place of those that these messages have. [`replace_words`] must follow.
pub(super) fn replace_documents(db: &Connection, documents: &[(u32, &Packed)]) -> Result<()> {
    for &(id, packed) in documents {
        let sql = "UPDATE contents SET head = ?, body = ? WHERE message_id = ?";
        execute(db, sql, params![packed.head_json, packed.body, id])?;
        execute(db, "DELETE FROM attachment_texts WHERE message_id = ?", [id])?;
        if let Some(texts) = &packed.attachment_texts {
            execute(db, "INSERT INTO attachment_texts VALUES (?, ?)", params![id, texts])?;
        }
        execute(db, "DELETE FROM originals WHERE message_id = ?", [id])?;
        insert_original(db, id, packed)?;
    }
    set_columns(db, documents.iter().copied())
}

/// Sets the columns that hold what the secrets filter may change.
fn set_columns<'a>(db: &Connection, documents: impl Iterator<Item = (u32, &'a Packed)> + Clone) -> Result<()> {
    Column::Subject.set(db, documents.clone().map(|(id, packed)| (id, &*packed.folded_subject)))?;
    Column::ReplyTo.set(db, documents.clone().map(|(id, packed)| (id, &*packed.folded_reply_to)))?;
    Column::FileNames.set(db, documents.map(|(id, packed)| (id, &*packed.folded_file_names)))
}

fn insert_original(db: &Connection, id: u32, packed: &Packed) -> Result<()> {
    if let Some(PackedOriginal { subject, body, attachments }) = &packed.original {
        let values = params![id, subject, fold(subject), body, attachments];
        execute(db, "INSERT INTO originals VALUES (?, ?, ?, ?, ?)", values)?;
    }
    Ok(())
}

/// `messages` are in the order of their ids.
pub(super) fn insert_words(db: &Connection, messages: &[(u32, &Words)]) -> Result<()> {
    Index::Originals.add(db, messages.iter().filter_map(|(id, words)| Some((*id, words.original.as_ref()?))))?;
    Index::Filtered.add(db, messages.iter().map(|(id, words)| (*id, &words.filtered)))
}

pub(super) fn replace_words(db: &Connection, mut messages: Vec<(u32, &Words)>) -> Result<()> {
    messages.sort_unstable_by_key(|(id, _)| *id);
    let ids = Vec::from_iter(messages.iter().map(|(id, _)| *id));
    Index::Originals.remove(db, &ids)?;
    Index::Filtered.remove(db, &ids)?;
    insert_words(db, &messages)
}

/// A message's head as it is stored, with or without its sign-in `secrets`.
pub(crate) fn read_head(db: &Connection, message: u32, secrets: bool) -> Result<Head> {
    let sql = "SELECT head FROM contents WHERE message_id = ?";
    let head: String = db.prepare_cached(sql)?.query_row([message], |row| row.get(0))?;
    let mut head: Head = serde_json::from_str(&head).map_err(|_| Error::Damaged)?;
    if secrets && head.secrets_withheld {
        let original = read_original(db, message, &head)?.ok_or(Error::Damaged)?;
        head.subject = original.subject;
        head.set_file_names(original.names);
        head.secrets_withheld = false;
    }
    Ok(head)
}

/// A message's body as it is stored, with or without its sign-in `secrets`.
pub(crate) fn read_body(db: &Connection, message: u32, secrets: bool) -> Result<String> {
    let blob = |row: &rusqlite::Row<'_>| row.get::<_, Vec<u8>>(0);
    if secrets && let Some(body) = row(db, "SELECT body FROM originals WHERE message_id = ?", [message], blob)? {
        return unpack(&body);
    }
    unpack(&db.prepare_cached("SELECT body FROM contents WHERE message_id = ?")?.query_row([message], blob)?)
}

fn read_original(db: &Connection, message: u32, head: &Head) -> Result<Option<Text>> {
    let sql = "SELECT subject, body, attachments FROM originals WHERE message_id = ?";
    let stored: Option<(String, Vec<u8>, Option<Vec<u8>>)> = row(db, sql, [message], |row| row.try_into())?;
    let Some((subject, body, attachments)) = stored else { return Ok(None) };
    let (names, attachments) = match attachments {
        Some(packed) => unpack_json(&packed)?,
        // Before format 3 no name was filtered.
        None => (head.file_names(), Vec::new()),
    };
    Ok(Some(Text { subject, body: unpack(&body)?, names, attachments }))
}
