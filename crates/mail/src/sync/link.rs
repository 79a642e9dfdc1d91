//! A connection that is made again when it ends: some servers hang up on a message that they cannot read.

use std::io::ErrorKind;

use postern_imap::{Login, Partial, Reader};
use postern_mail_types::{Error, Result};

/// Past this many lost connections a pass ends, so that a failing server is not flooded with logins.
const MAX_LOSSES: u32 = 40;
/// Waiting out a silence is slow, so it counts as this many.
const SILENCE: u32 = 8;

pub(super) struct Link<'a> {
    login: &'a Login,
    pub reader: Reader,
    pub losses: u32,
    /// Whether an error has been found to end the pass. Callers further up then get no second try at it.
    dead: bool,
    /// Bytes that came over connections which have ended.
    received: u64,
}

impl<'a> Link<'a> {
    pub fn new(login: &'a Login, reader: Reader) -> Self {
        Self { login, reader, losses: 0, dead: false, received: 0 }
    }

    /// Hands back an error after which work can go on, with a new connection if need be, and fails with any other.
    /// So an error that is handed back is known not to be the network's.
    pub async fn recover(&mut self, error: Error) -> Result<Error> {
        if self.dead {
            return Err(error);
        }
        if matches!(error, Error::Refused { .. }) {
            return Ok(error);
        }
        self.dead = true;
        if !error.ends_connection() || self.losses >= MAX_LOSSES {
            return Err(error);
        }
        let silent = matches!(&error, Error::Lost(why) if why.kind() == ErrorKind::TimedOut);
        self.losses += if silent { SILENCE } else { 1 };
        self.received += self.reader.take_received();
        self.reader = Reader::connect(self.login).await?;
        // Nothing says whether the server hung up because commands came too fast for it.
        self.reader.stop_pipelining();
        self.dead = false;
        Ok(error)
    }

    /// What came, once the connection is fit for more.
    pub async fn keep<T>(&mut self, partial: Partial<T>) -> Result<T> {
        if let Some(error) = partial.failure {
            self.recover(error).await?;
        }
        Ok(partial.got)
    }

    pub fn take_received(&mut self) -> u64 {
        std::mem::take(&mut self.received) + self.reader.take_received()
    }
}

/// Splits what a failed command did not bring, in UID order, into the commands to try next, the last one first.
/// Servers answer in that order, so the first is the likeliest culprit. Halving finds one anywhere else.
pub(super) fn split<T: Clone>(missing: &[T]) -> impl Iterator<Item = Vec<T>> {
    let (first, rest) = missing.split_at(missing.len().min(1));
    let (earlier, later) = rest.split_at(rest.len() / 2);
    [later, earlier, first].into_iter().filter(|part| !part.is_empty()).map(<[T]>::to_vec)
}
