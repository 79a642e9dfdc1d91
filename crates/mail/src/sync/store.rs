//! While one batch is downloaded, those before it are parsed and the ones before those are stored.

use std::panic::catch_unwind;

use futures_util::stream::{self, StreamExt};
use postern_base::{blocking, now};
use postern_imap::Download;
use postern_mail_types::Result;
use postern_shadow::{MailboxBatch, NewMessage, WantedPlace};
use tokio::sync::mpsc::{self, Sender};

use super::Syncer;
use super::derive::derive;
use crate::threads::{PARSER_COUNT, PARSERS, STORE};

/// A batch of this many messages is part of a backlog. A smaller one may be new mail that someone is waiting for.
const BULK: usize = 50;
/// When the store falls behind, it takes this many batches in one transaction, which costs less than one for each.
const STORED_AT_A_TIME: usize = 3;

/// Why messages are fetched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// The shadow does not have them.
    Missing,
    /// The shadow has them, but an older parser read them, or their attachments are unread.
    Stale,
}

/// Downloads from one mailbox, each with the place that it came from.
pub(super) type FetchedBatch = MailboxBatch<(Download, WantedPlace)>;
pub(super) type BatchSender = Sender<Vec<FetchedBatch>>;

/// Returns where to send downloads, and the work of parsing and storing them. That ends once the sender is dropped.
pub(super) fn storing(syncer: &Syncer, purpose: Purpose) -> (BatchSender, impl Future<Output = Result<()>>) {
    let (to_parser, mut downloaded): (BatchSender, _) = mpsc::channel(1);
    let (to_store, mut parsed) = mpsc::channel(STORED_AT_A_TIME);
    let parse = async move {
        let prepare_all = |batches: Vec<FetchedBatch>| {
            let can_wait = can_wait(&batches, purpose);
            let work = || Vec::from_iter(batches.into_iter().map(prepare));
            blocking(move || if can_wait { PARSERS.run(work) } else { work() })
        };
        let downloaded = stream::poll_fn(move |context| downloaded.poll_recv(context));
        let mut prepared = downloaded.map(prepare_all).buffered(PARSER_COUNT);
        while let Some(batches) = prepared.next().await {
            if to_store.send(batches).await.is_err() {
                break;
            }
        }
    };
    let store = async move {
        let mut waiting = Vec::new();
        // Stale mail is in no hurry, and new mail should wait for only one batch of it.
        let most = if purpose == Purpose::Stale { 1 } else { STORED_AT_A_TIME };
        while parsed.recv_many(&mut waiting, most).await > 0 {
            let batches = Vec::from_iter(waiting.drain(..).flatten());
            let can_wait = can_wait(&batches, purpose);
            let stored = syncer.write(move |shadow| {
                let shadow = shadow.clone();
                let work = move || match purpose {
                    Purpose::Missing => shadow.fill(&batches),
                    Purpose::Stale => shadow.replace(&batches),
                };
                if can_wait { STORE.run(work) } else { work() }
            });
            stored.await?;
        }
        Ok(())
    };
    (to_parser, async { tokio::join!(parse, store).1 })
}

fn can_wait<M>(batches: &[MailboxBatch<M>], purpose: Purpose) -> bool {
    purpose == Purpose::Stale || batches.iter().map(|batch| batch.messages.len()).sum::<usize>() >= BULK
}

/// Parses downloads. One on which the parser fails joins the failed.
fn prepare(MailboxBatch { mailbox, messages, mut failed }: FetchedBatch) -> MailboxBatch<(u32, NewMessage)> {
    let mut parsed = Vec::new();
    for (download, place) in messages {
        match catch_unwind(|| NewMessage::new(&derive(&download, &place, now()))) {
            Ok(Ok(message)) => parsed.push((download.uid, message)),
            _ => failed.push(download.uid),
        }
    }
    MailboxBatch { mailbox, messages: parsed, failed }
}
