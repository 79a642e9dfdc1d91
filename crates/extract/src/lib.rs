//! Reads an attachment as text or as a picture.
//!
//! Document parsers panic, overflow their stack and hang on bad input, so they run only in a child process (`worker`).

mod archive;
mod kind;
mod office;
mod pdf;
mod picture;
mod spreadsheet;
mod worker;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use kind::Kind;
use postern_content::{
    File,
    body::{self, CUT_NOTICE},
    calendar, html,
    invisible::Filter,
    message,
    mime::{Part, charset},
};
pub use worker::run_worker_if_asked;

/// Raise this when [`read`] gives other text for some file. Text that is already indexed is then read again.
pub const VERSION: u32 = 2;
/// A larger file is not read.
pub const MAX_FILE_BYTES: usize = 100 << 20;
/// Plain text or HTML up to this size needs no child process.
const SMALL_TEXT_BYTES: usize = 64 << 10;
const MAX_TEXT_BYTES: usize = 4 << 20;
/// For all the archives in a file together.
const MAX_UNPACKED_BYTES: u64 = 256 << 20;
/// How deep files inside mail and archives are read.
const MAX_DEPTH: usize = 3;
/// Short of the worker's limit, so that a very long document yields its first pages rather than nothing.
const LAST_PART_BY: Duration = Duration::from_secs(15);
const MAX_TITLE_BYTES: usize = 1_000;
const HIDDEN_NOTICE: &str = "[Postern removed text that a person would not see.]";

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Extracted {
    /// Ends with a line in square brackets if something was left out.
    Text(String),
    Image(Picture),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub mime_type: String,
    /// A JPEG, PNG, GIF or WebP that stays under 1 MB in base64.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// How many pages the file has.
    pub page_count: u32,
    /// All the text that a PDF has on this page, for the caller's filters. It includes hidden text: never show it.
    pub text: String,
}

impl Picture {
    fn new(mime_type: &str, bytes: Vec<u8>) -> Self {
        Self { mime_type: mime_type.to_owned(), bytes, page_count: 1, text: String::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize)]
pub enum ExtractError {
    #[error(
        "This PDF is a scan or a drawing: it holds no text that can be read. Call read_attachment with page 1 \
         to see its first page as a picture."
    )]
    ScannedPdf,
    #[error("This file has no such page. Its pages are numbered from 1 to {page_count}.")]
    NoSuchPage { page_count: u32 },
    #[error("Only the pages of a PDF or a TIFF can be shown as pictures. Leave out page to read this file.")]
    NoPages,
    #[error("This file is encrypted and needs a password. Download it and open it with the password from its sender.")]
    Encrypted,
    #[error(
        "Postern cannot read files of type {0}. It reads PDF, Word, Excel, PowerPoint, OpenDocument, RTF, CSV, \
         text, HTML, calendar files, mail, zip archives, and JPEG, PNG, GIF, WebP, BMP, TIFF and HEIC pictures. \
         Download the file and open it in another program."
    )]
    Unsupported(String),
    #[error("This file is too large to read, or becomes so when unpacked. Download it and open it in another program.")]
    TooLarge,
    #[error("Reading this file took too long and was stopped. Download it and open it in another program.")]
    TooSlow,
    #[error(
        "This file is damaged, or uses a feature that Postern cannot read. Download it and try another program, or \
         ask the sender for a new copy."
    )]
    Damaged,
    #[error("Postern could not start its file reader ({0}). Try again, and restart Postern if that fails too.")]
    NotStarted(String),
}

/// Blocks until the file is read or a limit is reached. The program must call [`run_worker_if_asked`] at its start.
/// Most calls start a process, so the caller limits how many run at once.
pub fn read(file: &File) -> Result<Extracted, ExtractError> {
    read_safely(file, None)
}

/// Like [`read`], but gives one page of a PDF or a TIFF as a picture. Pages count from 1.
pub fn read_page(file: &File, page: u32) -> Result<Extracted, ExtractError> {
    read_safely(file, Some(page))
}

/// Whether a file with this name and type is likely to hold text, and so is worth fetching. A picture is not.
pub fn is_document(filename: &str, content_type: &str) -> bool {
    Kind::by_label(filename, content_type).is_some_and(|kind| kind != Kind::Picture)
}

fn read_safely(file: &File, page: Option<u32>) -> Result<Extracted, ExtractError> {
    if file.bytes.len() > MAX_FILE_BYTES {
        return Err(ExtractError::TooLarge);
    }
    match Kind::of(file)? {
        // A message's body goes through the same parsers, and starting a process takes far longer than they do.
        Kind::Text | Kind::Html if file.bytes.len() <= SMALL_TEXT_BYTES => unless_panic(|| read_here(file, page)),
        _ => worker::run(file, page),
    }
}

/// Reads in this process, which for most files is the worker.
fn read_here(file: &File, page: Option<u32>) -> Result<Extracted, ExtractError> {
    match (Kind::of(file)?, page) {
        (Kind::Picture, _) => return picture::read(&file.bytes, page.unwrap_or(1)).map(Extracted::Image),
        (Kind::Pdf, Some(page)) => return pdf::page(&file.bytes, page).map(Extracted::Image),
        (_, Some(_)) => return Err(ExtractError::NoPages),
        (_, None) => {}
    }
    let mut job = Job { filter: Filter::default(), started: Instant::now(), depth: 0, may_unpack: MAX_UNPACKED_BYTES };
    let mut text = job.text(file)?;
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text.extend(["\n\n", CUT_NOTICE]);
    }
    let mut text = job.filter.text(&text);
    if job.filter.removed {
        text.extend(["\n\n", HIDDEN_NOTICE]);
    }
    Ok(Extracted::Text(text))
}

/// The reading of one attachment's text. The files inside it share its limits.
struct Job {
    filter: Filter,
    started: Instant,
    /// How many messages and archives lie around the file that is being read.
    depth: usize,
    may_unpack: u64,
}

impl Job {
    fn text(&mut self, file: &File) -> Result<String, ExtractError> {
        let (bytes, label) = (file.bytes.as_slice(), file.charset.as_deref());
        match Kind::of(file)? {
            Kind::Pdf => pdf::text(bytes, self),
            Kind::Office => office::text(bytes, self),
            Kind::Text => Ok(charset::decode(bytes, label).into_owned()),
            Kind::Calendar => Ok(calendar::text(bytes, label)),
            Kind::Html => Ok(html_text(&charset::decode_html(bytes, label), &mut self.filter)),
            Kind::Mail => Ok(self.mail_text(bytes)),
            Kind::Picture => Ok("[A picture. Download the attachment to see it.]".to_owned()),
        }
    }

    /// An attached message, followed by its own attachments: there is no other way to ask for those.
    fn mail_text(&mut self, raw: &[u8]) -> String {
        let (mail, filter) = (Part::parse(raw), &mut self.filter);
        let mut text = format!("{}\n{}", message::heading(&mail, filter), body::text_without_forwards(&mail, filter));
        for file in postern_content::files(raw) {
            if self.must_stop(&text) {
                text.extend(["\n\n", CUT_NOTICE]);
                break;
            }
            self.add_inner(&mut text, &format!("Attachment: {}", file.filename), |job| job.text(&file));
        }
        text
    }

    /// Adds a file that lies inside another to `text`. One that cannot be read does not lose the others.
    fn add_inner(
        &mut self,
        text: &mut String,
        title: &str,
        read: impl FnOnce(&mut Self) -> Result<String, ExtractError>,
    ) {
        self.depth += 1;
        let content = if self.depth > MAX_DEPTH { Ok(CUT_NOTICE.to_owned()) } else { unless_panic(|| read(self)) };
        self.depth -= 1;
        let content = content.unwrap_or_else(|error| match error {
            ExtractError::ScannedPdf => "[A scan or a drawing. Download the attachment to see it.]".to_owned(),
            ExtractError::Unsupported(_) => "[Postern cannot read files of this type.]".to_owned(),
            _ => format!("[{error}]"),
        });
        text.push_str(&format!("\n\n## {}\n{}", self.filter.line(title, MAX_TITLE_BYTES), content.trim_end()));
    }

    /// Whether to start no further page or file, with this text read so far.
    fn must_stop(&self, text: &str) -> bool {
        text.len() > MAX_TEXT_BYTES || self.started.elapsed() > LAST_PART_BY
    }
}

fn html_text(source: &str, filter: &mut Filter) -> String {
    let page = html::to_text(source, &mut html::Budget::default());
    filter.removed |= page.hidden_removed;
    if page.cut { format!("{}\n\n{CUT_NOTICE}", page.text) } else { page.text }
}

/// Turns a parser's panic into an error, so that the other pages or files are still read.
fn unless_panic<T>(parse: impl FnOnce() -> Result<T, ExtractError>) -> Result<T, ExtractError> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(parse)).unwrap_or(Err(ExtractError::Damaged))
}

/// For `map_err`. The parser's own words are dropped: they may quote the file, and would not help the reader.
fn damaged<E>(_: E) -> ExtractError {
    ExtractError::Damaged
}
