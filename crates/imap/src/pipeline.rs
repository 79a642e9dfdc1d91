//! Sends many commands without waiting for each to be answered, so that together they cost one round trip.

use std::collections::VecDeque;

use postern_mail_types::{Cursor, Error, Result};

use crate::Reader;
use crate::connection::Connection;
use crate::output::CommandOutput;

/// The most bytes of unanswered commands. They must fit in the sockets' buffers, or both sides would wait to write.
pub(crate) const MAX_UNANSWERED: usize = 16 << 10;

/// A command's name and arguments.
pub(crate) type ImapCommand = (&'static str, String);

/// What came before a failure. Each reply in it is whole, but it proves nothing about what it lacks.
#[derive(Default)]
pub struct Partial<T> {
    pub got: T,
    pub failure: Option<Error>,
}

impl<T> Partial<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Partial<U> {
        Partial { got: change(self.got), failure: self.failure }
    }
}

/// The result of opening one folder and running some commands in it.
pub(crate) struct FolderVisit {
    pub cursor: Result<Cursor>,
    /// If the folder did not open, this may come from the folder that was open before.
    pub output: Partial<CommandOutput>,
}

impl FolderVisit {
    /// What the visit brought, if the folder opened and still has this UIDVALIDITY.
    pub fn output_if_numbered(self, uid_validity: Option<u32>) -> Option<CommandOutput> {
        (Some(self.cursor.ok()?.uid_validity) == uid_validity).then_some(self.output.got)
    }
}

impl Connection {
    /// As [`Connection::run`], but keeps the replies that came before a failure.
    pub async fn attempt(&mut self, command: &'static str, arguments: String) -> Partial<CommandOutput> {
        let Partial { mut got, failure } = self.pipeline(&[vec![(command, arguments)]], 0).await;
        let output = got.pop().unwrap_or_default();
        Partial { got: output.got, failure: failure.or(output.failure) }
    }

    /// Runs groups of commands, and gives one output for each group. A group's output has a failure if one of its
    /// commands was refused. The whole has a failure if the connection broke, and its last output is then cut short.
    ///
    /// The commands of one group may be answered in any order, but the groups may not (RFC 3501, section 5.5).
    /// Commands are sent ahead until `max_unanswered` bytes of them are waiting, and again once half of that is answered.
    /// With 0, they go one at a time.
    pub async fn pipeline(
        &mut self,
        groups: &[Vec<ImapCommand>],
        max_unanswered: usize,
    ) -> Partial<Vec<Partial<CommandOutput>>> {
        let mut got = Vec::new();
        let failure = self.run_groups(groups, max_unanswered, &mut got).await.err();
        Partial { got, failure }
    }

    async fn run_groups(
        &mut self,
        groups: &[Vec<ImapCommand>],
        max_unanswered: usize,
        outputs: &mut Vec<Partial<CommandOutput>>,
    ) -> Result<()> {
        let mut unsent = groups.iter().flatten();
        let mut unanswered = VecDeque::<SentCommand>::new();
        let mut unanswered_bytes = 0;
        self.stream().reset_size_limit();
        for (index, group) in groups.iter().enumerate() {
            outputs.push(Partial::default());
            let output = &mut outputs[index];
            for left_in_group in (1..=group.len()).rev() {
                let mut lines = Vec::new();
                // Sending one more after each answer would cost both sides a packet for every command.
                let has_room = unanswered_bytes <= max_unanswered / 2;
                while (unanswered.is_empty() || has_room && unanswered_bytes < max_unanswered)
                    && let Some((name, arguments)) = unsent.next()
                {
                    let tag = self.next_tag();
                    let line = format!("{tag} {name} {arguments}");
                    let bytes = line.len() + "\r\n".len();
                    unanswered_bytes += bytes;
                    unanswered.push_back(SentCommand { tag, name, bytes });
                    lines.push(line);
                }
                self.write_lines(&lines).await?;

                let completion = self.read_to_completion(&mut output.got).await?;
                let position = unanswered.iter().take(left_in_group).position(|sent| sent.tag == completion.tag);
                let Some(answered) = position.and_then(|position| unanswered.remove(position)) else {
                    return Err(Error::Protocol("it answered out of turn"));
                };
                unanswered_bytes -= answered.bytes;
                if let Err(refusal) = self.require_ok(answered.name, &completion) {
                    output.failure = Some(refusal);
                }
            }
        }
        Ok(())
    }
}

struct SentCommand {
    tag: String,
    name: &'static str,
    bytes: usize,
}

impl Reader {
    /// From now on, waits for each answer before it sends the next command.
    pub fn stop_pipelining(&mut self) {
        self.max_unanswered = 0;
    }

    /// Opens each folder in turn and runs its commands there, all in one pipeline.
    pub(crate) async fn visit(&mut self, folders: Vec<(&str, Vec<ImapCommand>)>) -> Partial<Vec<FolderVisit>> {
        let mut groups = Vec::new();
        for (wire_name, commands) in folders {
            groups.push(vec![("EXAMINE", self.examine_arguments(wire_name))]);
            groups.push(commands);
        }
        let Partial { got, failure } = self.connection.pipeline(&groups, self.max_unanswered).await;
        let (mut outputs, mut visits) = (got.into_iter(), Vec::new());
        while let (Some(examined), Some(output)) = (outputs.next(), outputs.next()) {
            let cursor = match examined.failure {
                Some(refusal) => Err(refusal),
                None => examined.got.opened(),
            };
            visits.push(FolderVisit { cursor, output });
        }
        Partial { got: visits, failure }
    }
}
