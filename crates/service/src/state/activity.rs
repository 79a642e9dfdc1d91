//! The log of tool calls.

use postern_base::now;

use super::{DAY, State, from_json, to_json, transaction};
use crate::{ActivityItem, ActivityMail, CallOutcome, Result, clip, utc};

/// There is no cap on the number of items: a flood of calls must not push earlier ones out.
const RETENTION: i64 = crate::ACTIVITY_DAYS as i64 * DAY;

/// What to record about one call.
#[derive(Debug, Clone)]
pub(crate) struct Call {
    pub client: String,
    pub tool: String,
    pub asked: String,
    pub outcome: CallOutcome,
    pub messages: Vec<ActivityMail>,
}

impl State {
    pub fn record(&self, call: &Call) -> Result<()> {
        transaction(&self.quick, |db| {
            let (at, count) = (now(), call.messages.len() as u32);
            let values =
                (at, &call.client, clip(&call.tool, 64), clip(&call.asked, 200), to_json(&call.outcome)?, count);
            let id = db.prepare_cached("INSERT INTO activity VALUES (NULL, ?, ?, ?, ?, ?, ?)")?.insert(values)?;
            for mail in &call.messages {
                let values = (id, &mail.id, &mail.account_id, clip(&mail.sender, 100));
                db.prepare_cached("INSERT OR IGNORE INTO activity_mail VALUES (?, ?, ?, ?)")?.execute(values)?;
            }
            if !matches!(call.outcome, CallOutcome::Approved | CallOutcome::Rejected) {
                let sql = "UPDATE clients SET last_seen = ?1 WHERE name = ?2 AND last_seen IS NOT ?1";
                db.prepare_cached(sql)?.execute((at, &call.client))?;
            }
            Ok(())
        })
    }

    /// The latest items, or those before the item `before`.
    pub fn activity(&self, before: Option<u32>, limit: u32) -> Result<Vec<ActivityItem>> {
        let sql = "SELECT id, at, client, tool, asked, outcome, count, (
                       SELECT json_group_array(json_object('id', mail_id, 'account_id', account, 'sender', sender))
                       FROM activity_mail WHERE activity_id = id)
                   FROM activity WHERE id < ? AND at >= ? ORDER BY id DESC LIMIT ?";
        self.rows(sql, (before.unwrap_or(u32::MAX), now() - RETENTION, limit), |row| {
            Ok(ActivityItem {
                id: row.get(0)?,
                at_utc: utc(row.get(1)?),
                client: row.get(2)?,
                tool: row.get(3)?,
                asked: row.get(4)?,
                outcome: from_json(row, 5)?,
                count: row.get(6)?,
                messages: from_json(row, 7)?,
            })
        })
    }

    pub fn trim_activity(&self) -> Result<()> {
        self.execute("DELETE FROM activity WHERE at < ?", [now() - RETENTION]).map(drop)
    }
}
