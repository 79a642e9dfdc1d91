//! The one layer between async-imap and the network.
//!
//! async-imap stops reading for good at a reply that imap-proto cannot parse, parses an unfinished reply again after
//! every read, and waits for ever. So this layer reads each reply whole, under limits on size and silence, and only
//! then hands async-imap one line that is known to parse. [`outline`] says what that line is.

mod outline;

use std::fmt;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use postern_mail_types::{Error, Result};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncWrite, BufStream, ReadBuf};
use tokio::time::{Sleep, sleep};

pub(super) use self::outline::{ImapReply, ReplyBuilder};
use super::download::MAX_MESSAGE_MB;
use super::stream::{self, Stream};

/// The most that one command or pipeline may bring: the largest message that we fetch, and room to spare.
const MAX_OUTPUT: usize = (MAX_MESSAGE_MB as usize + 32) << 20;
/// About what a reply takes in memory besides its bytes. A shorter reply counts as this long towards [`MAX_OUTPUT`].
const MIN_REPLY_COST: usize = 128;
const READ_BUFFER: usize = 64 << 10;
const WRITE_BUFFER: usize = 4 << 10;

pub(super) struct FramedStream {
    stream: BufStream<Box<dyn Stream>>,
    timeout: Duration,
    /// Runs while a read or a write is making no progress.
    silence: Option<Pin<Box<Sleep>>>,
    builder: ReplyBuilder,
    /// The part of the latest reply's line that async-imap has not read yet.
    unread: io::Cursor<Vec<u8>>,
    /// The replies that have come since [`FramedStream::take_replies`].
    replies: Vec<ImapReply>,
    /// Whether untagged replies are kept from async-imap. [`FramedStream::take_replies`] has them all the same.
    pub withhold_untagged: bool,
    /// Why the latest read or write failed.
    failure: Option<Error>,
    /// How many more bytes the running command or pipeline may bring.
    room: usize,
    /// Bytes since [`FramedStream::take_received`].
    received: u64,
}

impl FramedStream {
    pub fn new(stream: Box<dyn Stream>, timeout: Duration) -> Self {
        Self {
            stream: buffered(stream),
            timeout,
            silence: None,
            builder: ReplyBuilder::default(),
            unread: io::Cursor::default(),
            replies: Vec::new(),
            withhold_untagged: false,
            failure: None,
            room: MAX_OUTPUT,
            received: 0,
        }
    }

    /// The stream, without the bytes that have been read ahead from it.
    pub fn into_unbuffered(self) -> Box<dyn Stream> {
        self.stream.into_inner()
    }

    /// Compresses all further traffic. Bytes that have been read ahead are the start of it.
    pub fn start_deflate(&mut self) {
        let plain = std::mem::replace(&mut self.stream, BufStream::new(Box::new(tokio::io::empty())));
        self.stream = buffered(stream::deflate(plain));
    }

    /// Gives the next command or pipeline the whole of [`MAX_OUTPUT`].
    pub fn reset_size_limit(&mut self) {
        self.room = MAX_OUTPUT;
    }

    pub fn take_replies(&mut self) -> Vec<ImapReply> {
        std::mem::take(&mut self.replies)
    }

    /// Why a read or write failed, if one did. This is used in place of async-imap's errors, which can quote mail.
    pub fn take_failure(&mut self) -> Option<Error> {
        self.failure.take()
    }

    pub fn take_received(&mut self) -> u64 {
        std::mem::take(&mut self.received)
    }

    /// Waits, with no deadline, until the server says something or hangs up. Nothing is lost if this is cancelled.
    pub async fn readable(&mut self) -> Result<()> {
        self.stream.fill_buf().await.map(drop).map_err(Error::Lost)
    }

    fn poll_reply(&mut self, context: &mut Context<'_>) -> Poll<io::Result<ImapReply>> {
        loop {
            let bytes = match Pin::new(&mut self.stream).poll_fill_buf(context) {
                Poll::Ready(Ok([])) => return Poll::Ready(Err(self.fail(stream::hung_up(None)))),
                Poll::Ready(Ok(bytes)) => bytes,
                Poll::Ready(Err(error)) => return Poll::Ready(Err(self.fail(Error::Lost(error)))),
                Poll::Pending => return self.poll_silence(context).map(Err),
            };
            self.silence = None;
            let taken = self.builder.take(bytes);
            Pin::new(&mut self.stream).consume(taken);
            self.received += taken as u64;
            if !self.builder.fits_in(self.room) {
                return Poll::Ready(Err(self.fail(Error::Protocol("it is too large"))));
            }
            let size = self.builder.size();
            if let Some(reply) = self.builder.finish() {
                self.room = self.room.saturating_sub(size.max(MIN_REPLY_COST));
                return Poll::Ready(Ok(reply));
            }
        }
    }

    /// The deadline is on silence rather than on the whole command, so a slow download may take its time.
    fn poll_silence(&mut self, context: &mut Context<'_>) -> Poll<io::Error> {
        let timeout = self.timeout;
        ready!(self.silence.get_or_insert_with(|| Box::pin(sleep(timeout))).as_mut().poll(context));
        Poll::Ready(self.fail(Error::Lost(stream::silent())))
    }

    /// Puts the deadline on a write.
    fn watch<T>(&mut self, write: Poll<io::Result<T>>, context: &mut Context<'_>) -> Poll<io::Result<T>> {
        let Poll::Ready(result) = write else { return self.poll_silence(context).map(Err) };
        self.silence = None;
        Poll::Ready(result.map_err(|error| self.fail(Error::Lost(error))))
    }

    /// Keeps the cause for [`FramedStream::take_failure`], and gives async-imap an error that only stops it.
    fn fail(&mut self, cause: Error) -> io::Error {
        self.failure = Some(cause);
        io::ErrorKind::Other.into()
    }
}

fn buffered(stream: Box<dyn Stream>) -> BufStream<Box<dyn Stream>> {
    BufStream::with_capacity(READ_BUFFER, WRITE_BUFFER, stream)
}

impl AsyncRead for FramedStream {
    /// Never gives bytes of two replies at once, so async-imap holds nothing back between two of its responses.
    fn poll_read(self: Pin<&mut Self>, context: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        let this = self.get_mut();
        while this.unread.position() == this.unread.get_ref().len() as u64 {
            let reply = ready!(this.poll_reply(context))?;
            if !(this.withhold_untagged && reply.is_untagged()) {
                this.unread = io::Cursor::new(reply.line_to_parse().into());
            }
            this.replies.push(reply);
        }
        Pin::new(&mut this.unread).poll_read(context, buffer)
    }
}

impl AsyncWrite for FramedStream {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        let write = Pin::new(&mut self.stream).poll_write(context, bytes);
        self.watch(write, context)
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let flush = Pin::new(&mut self.stream).poll_flush(context);
        self.watch(flush, context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        let shutdown = Pin::new(&mut self.stream).poll_shutdown(context);
        self.watch(shutdown, context)
    }
}

/// async-imap requires this. It shows no field, since they hold mail.
impl fmt::Debug for FramedStream {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("FramedStream")
    }
}
