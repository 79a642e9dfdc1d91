//! Counts a poll from its channel's record. It has no socket and no clock, and its words are wire values.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::rules::{Method, Rules};
use super::{merkle, whole};
use crate::crypto::{hash, unhex};
use crate::text::units;
use crate::{Agent, Envelope, Flaw, Verified};

/// A poll whose author is proven and whose rules are valid.
pub struct Poll {
    pub(crate) envelope: Verified,
    pub(crate) rules: Rules,
}

pub struct Tally {
    /// The protocol's tally object.
    pub report: Value,
    /// The text of each counted ballot's Merkle leaf.
    pub leaves: Vec<String>,
}

struct Ballot<'a> {
    envelope: &'a Envelope,
    choice: Option<u64>,
    verdict: Verdict,
}

#[derive(PartialEq)]
enum Verdict {
    Counted,
    Superseded,
    Rejected(String),
}

struct Count<'a> {
    poll: &'a Poll,
    agents: &'a HashMap<String, Agent>,
    /// Where the poll closed, and by what.
    closed: Option<(u64, &'static str)>,
    ballots: Vec<Ballot<'a>>,
    /// Each voter's counted ballot, as an index into `ballots`.
    voters: HashMap<&'a str, usize>,
}

impl Poll {
    pub fn new(envelope: Verified) -> Result<Self, &'static str> {
        if envelope.text("type") != "poll" {
            return Err("it is not of type poll");
        }
        Ok(Self { rules: Rules::parse(envelope.payload())?, envelope })
    }

    pub(crate) fn hash(&self) -> &str {
        self.envelope.text("checksum")
    }

    /// `record` is in the order of `storedSeq`.
    pub fn tally(&self, record: &[Envelope], agents: &HashMap<String, Agent>, cutoff: Option<u64>, now: u64) -> Tally {
        let (poll, cutoff) = (&self.envelope, cutoff.unwrap_or(u64::MAX));
        let in_scope = |envelope: &&Envelope| {
            concerns(envelope, poll.id())
                && envelope.text("channel") == poll.text("channel")
                && envelope.position().is_some_and(|position| position <= cutoff)
        };
        let scope: Vec<_> = record.iter().filter(in_scope).collect();
        let of_type = |kind| scope.iter().copied().filter(move |envelope| envelope.text("type") == kind);

        let mut count = Count { poll: self, agents, closed: None, ballots: Vec::new(), voters: HashMap::new() };
        let mut rejected_closes = Vec::new();
        for close in of_type("poll") {
            match count.check_close(close) {
                Ok(()) => count.closed = close.position().map(|position| (position, "creator")),
                Err(reason) => {
                    rejected_closes.push(json!({"id": close.id(), "sender": close.sender(), "reason": reason}))
                }
            }
        }
        for ballot in of_type("vote") {
            count.add(ballot);
        }
        let highest = scope.iter().filter_map(|envelope| envelope.position()).chain(poll.position()).max();
        count.finish(rejected_closes, highest.unwrap_or(0).min(cutoff), now)
    }
}

/// Whether this is a ballot in the poll, or a close of it.
pub(super) fn concerns(envelope: &Envelope, poll_id: &str) -> bool {
    matches!(envelope.text("type"), "vote" | "poll")
        && envelope.payload()["pollId"] == poll_id
        && envelope.id() != poll_id
}

fn require(holds: bool, reason: &str) -> Result<(), String> {
    holds.then_some(()).ok_or_else(|| reason.into())
}

impl<'a> Count<'a> {
    fn verify(&self, envelope: &Envelope) -> Result<(), String> {
        let agent = self.agents.get(envelope.sender()).ok_or(Flaw::UnknownSender);
        agent.and_then(|agent| envelope.verify(&agent.public_key)).map(drop).map_err(|flaw| flaw.to_string())
    }

    fn check_close(&self, close: &Envelope) -> Result<(), String> {
        let payload = close.payload();
        require(payload["kind"] == "close" && payload["pollHash"].is_string(), "close needs kind, pollId, pollHash")?;
        require(!close.is_encrypted(), "encrypted_unsupported")?;
        require(self.poll.rules.creator_may_close, "poll does not allow creator close")?;
        require(close.sender() == self.poll.envelope.sender(), "close not signed by the poll creator")?;
        require(payload["pollHash"] == self.poll.hash(), "poll_hash_mismatch")?;
        self.verify(close)?;
        require(self.closed.is_none(), "poll already closed by an earlier close")
    }

    /// The choice of a ballot that is well-formed and genuine.
    fn read_choice(&self, ballot: &Envelope) -> Result<u64, String> {
        let payload = ballot.payload();
        let well_formed = payload["pollHash"].as_str().and_then(unhex::<32>).is_some()
            && payload.get("justificationRef").is_none_or(|text| text.as_str().is_some_and(|text| units(text) <= 200));
        let choice = whole(&payload["choice"]).filter(|_| well_formed).ok_or("invalid_payload")?;
        require(!ballot.is_encrypted(), "encrypted_unsupported")?;
        self.verify(ballot).map(|()| choice)
    }

    fn check_ballot(&self, ballot: &Envelope, choice: u64) -> Result<(), String> {
        let (rules, sender) = (&self.poll.rules, ballot.sender());
        require(ballot.payload()["pollHash"] == self.poll.hash(), "poll_hash_mismatch")?;
        require(self.closed.is_none_or(|(at, _)| ballot.position() <= Some(at)), "poll_closed")?;
        let may_vote = match &rules.electorate {
            Some(list) => list.iter().any(|id| id == sender),
            None => {
                let registered = self.agents.get(sender).and_then(|agent| agent.registered_at);
                registered.is_some() && registered <= self.poll.envelope.fields()["timestamp"].as_f64()
            }
        };
        require(may_vote, "not_in_electorate")?;
        require(choice < rules.options.len() as u64, "invalid_choice")?;
        require(rules.latest_vote_counts || !self.voters.contains_key(sender), "already_voted")
    }

    fn add(&mut self, envelope: &'a Envelope) {
        let choice = self.read_choice(envelope);
        let checked = choice.clone().and_then(|choice| self.check_ballot(envelope, choice));
        if checked.is_ok() {
            if let Some(earlier) = self.voters.insert(envelope.sender(), self.ballots.len()) {
                self.ballots[earlier].verdict = Verdict::Superseded;
            }
            let rules = &self.poll.rules;
            if rules.closes_when_all_voted && rules.electorate.as_ref().map(Vec::len) == Some(self.voters.len()) {
                self.closed = self.closed.or(envelope.position().map(|position| (position, "allVoted")));
            }
        }
        let verdict = checked.map_or_else(Verdict::Rejected, |()| Verdict::Counted);
        self.ballots.push(Ballot { envelope, choice: choice.ok(), verdict });
    }

    fn finish(self, rejected_closes: Vec<Value>, highest: u64, now: u64) -> Tally {
        let (poll, rules, poll_hash) = (&self.poll.envelope, &self.poll.rules, self.poll.hash());
        let counted = || self.ballots.iter().filter(|ballot| ballot.verdict == Verdict::Counted);
        let votes_for = |option| counted().filter(|ballot| ballot.choice == Some(option as u64)).count() as u64;
        let counts: Vec<_> = (0..rules.options.len()).map(votes_for).collect();
        let leaves: Vec<_> = counted().map(|ballot| ballot.leaf(poll_hash)).collect();
        let (total, root) = (leaves.len() as u64, merkle::root(&leaves));

        let (winner, mut reason) = decide(rules, &counts);
        let missed_quorum = rules.quorum.filter(|quorum| total < *quorum);
        if let Some(quorum) = missed_quorum {
            reason = format!("quorum not met: {total} of {quorum} voters ({reason})");
        }
        let expired = rules.deadline.is_some_and(|deadline| now > deadline);
        let closed_by = self.closed.map(|(_, by)| by).or(expired.then_some("deadline"));
        let report = json!({
            "pollId": poll.id(),
            "pollHash": poll_hash,
            "channel": poll.text("channel"),
            "creator": poll.sender(),
            "title": rules.title,
            "options": rules.options,
            "ledger": {"hub": rules.hub},
            "computedFrom": {"channel": poll.text("channel"), "maxStoredSeq": highest},
            "status": if closed_by.is_some() { "closed" } else { "open" },
            "closedBy": closed_by,
            "closedAtSeq": self.closed.map(|(at, _)| at),
            "deadline": "ingest-enforced",
            "deadlineAt": rules.deadline,
            "electorateBasis": if rules.electorate.is_some() { "list" } else { "registry-trusted" },
            "counts": counts,
            "validBallots": self.ballots.iter().filter(|ballot| ballot.choice.is_some()).count(),
            "countedBallots": total,
            "distinctVoters": total,
            "quorumMet": missed_quorum.is_none(),
            "outcome": {"valid": missed_quorum.is_none() && winner.is_some(), "winner": winner, "reason": reason},
            "ballots": self.ballots.iter().map(Ballot::report).collect::<Vec<_>>(),
            "rejectedCloses": rejected_closes,
            "root": root,
            "leafCount": total,
            "tallyId": hash(&format!("oaf-poll-tally-v1|{poll_hash}|{}|{highest}|{total}|{root}", rules.hub)),
        });
        Tally { report, leaves }
    }
}

impl Ballot<'_> {
    fn leaf(&self, poll_hash: &str) -> String {
        let ballot = self.envelope;
        let (position, sequence) = (&ballot.fields()["storedSeq"], &ballot.fields()["sequence"]);
        let [id, sender, checksum, signature] = ["id", "sender", "checksum", "signature"].map(|name| ballot.text(name));
        format!("oaf-poll-leaf-v1|{poll_hash}|{position}|{id}|{sender}|{sequence}|{checksum}|{signature}")
    }

    fn report(&self) -> Value {
        let (state, reason) = match &self.verdict {
            Verdict::Counted => ("counted", None),
            Verdict::Superseded => ("superseded", None),
            Verdict::Rejected(reason) => ("rejected", Some(reason)),
        };
        let (id, sender, position) = (self.envelope.id(), self.envelope.sender(), self.envelope.position());
        let mut report = json!({"id": id, "sender": sender, "storedSeq": position, "state": state, "reason": reason});
        if let Some(choice) = self.choice {
            report["choice"] = choice.into();
        }
        report
    }
}

/// The winning option, and why there is one or none.
fn decide(rules: &Rules, counts: &[u64]) -> (Option<usize>, String) {
    let (total, most) = (counts.iter().sum::<u64>(), counts.iter().copied().max().unwrap_or(0));
    let leaders: Vec<_> = (0..counts.len()).filter(|&option| counts[option] == most).collect();
    let (enough, won, lost) = match rules.method {
        _ if total == 0 => return (None, "no counted ballots".into()),
        Method::Plurality => {
            let tied = leaders.iter().map(usize::to_string).collect::<Vec<_>>().join(", ");
            (true, format!("plurality: {most} of {total} ballots"), format!("tie between options {tied}"))
        }
        Method::AbsoluteMajority => (
            2 * most > total,
            format!("absolute majority: {most} of {total} ballots"),
            format!("no option holds more than half of {total} ballots"),
        ),
        Method::Threshold { numerator, denominator, of_electorate } => {
            let list = rules.electorate.as_ref().filter(|_| of_electorate);
            let (of, base) = list.map_or(("ballots", total), |list| ("electorate", list.len() as u64));
            let need = (u128::from(numerator) * u128::from(base)).div_ceil(denominator.into());
            (
                u128::from(most) >= need,
                format!("threshold {numerator}/{denominator} of {of} ({need} of {base}) reached with {most}"),
                format!("no option reaches {need} of {base} {of}"),
            )
        }
    };
    match leaders[..] {
        [winner] if enough => (Some(winner), won),
        _ => (None, lost),
    }
}
