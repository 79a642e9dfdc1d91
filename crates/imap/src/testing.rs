//! Servers and replies for the unit tests of this module.

use std::time::Duration;

use postern_base::Secret;
use postern_mail_types::Result;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, duplex};

use crate::connection::Connection;
use crate::framing::{ImapReply, ReplyBuilder};
use crate::output::CommandOutput;
use crate::sign_in::Greeted;
use crate::{Auth, Login, TlsMode, Trust};

pub const TIMEOUT: Duration = Duration::from_secs(60);

/// The whole replies in `wire`, when it comes `piece` bytes at a time. It stops at one of more than a megabyte.
pub fn replies(mut wire: &[u8], piece: usize) -> Vec<ImapReply> {
    let (mut builder, mut replies) = (ReplyBuilder::default(), Vec::new());
    while !wire.is_empty() && builder.fits_in(1 << 20) {
        wire = &wire[builder.take(&wire[..piece.min(wire.len())])..];
        if let Some(reply) = builder.finish() {
            replies.push(reply);
        }
    }
    replies
}

/// What these replies say. The last needs no line end.
pub fn output(wire: &str) -> CommandOutput {
    let mut output = CommandOutput::default();
    for reply in replies(format!("{wire}\r\n").as_bytes(), usize::MAX) {
        output.parse_and_add(reply);
    }
    output
}

pub fn login(auth: Auth, password: &str) -> Login {
    Login {
        host: "localhost".into(),
        port: 0,
        tls: TlsMode::None,
        trust: Trust::System,
        auth,
        username: "me".into(),
        password: Secret::new(password),
        timeout: TIMEOUT,
    }
}

/// Signs in to a server in memory that greets, answers each line with the next of `replies`, and then falls silent.
pub async fn sign_in(login: &Login, replies: &[&str]) -> Result<Connection> {
    let (ours, theirs) = duplex(64 << 10);
    let replies: Vec<String> = replies.iter().map(|&reply| reply.into()).collect();
    tokio::spawn(async move {
        let mut theirs = BufReader::new(theirs);
        theirs.write_all(b"* OK [CAPABILITY IMAP4rev1 AUTH=PLAIN] Ready\r\n").await?;
        for reply in replies {
            theirs.read_line(&mut String::new()).await?;
            theirs.write_all(reply.as_bytes()).await?;
        }
        std::future::pending::<std::io::Result<()>>().await
    });
    Connection::sign_in(Greeted::read_greeting(Box::new(ours), TIMEOUT).await?, login).await
}

/// As [`sign_in`], with `replies` for the commands after LOGIN. Their tags start at `p1`.
pub async fn signed_in(replies: &[&str]) -> Connection {
    let replies = [&["A0001 OK [CAPABILITY IMAP4rev1] Welcome\r\n"], replies].concat();
    sign_in(&login(Auth::Password, "password"), &replies).await.unwrap()
}
