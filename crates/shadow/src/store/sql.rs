//! Short ways to run a statement. Each connection prepares it once and keeps it.

use postern_mail_types::Result;
use rusqlite::{Connection, Params, Row};

/// Runs a statement that returns no rows, and gives the number of rows that it changed.
pub(crate) fn execute(db: &Connection, sql: &str, params: impl Params) -> Result<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

/// Runs a query and collects its rows.
pub(crate) fn rows<T, C: FromIterator<T>>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<C> {
    Ok(db.prepare_cached(sql)?.query_map(params, read)?.collect::<rusqlite::Result<C>>()?)
}

/// Runs a query for its first row.
pub(crate) fn row<T>(
    db: &Connection,
    sql: &str,
    params: impl Params,
    read: impl FnOnce(&Row<'_>) -> rusqlite::Result<T>,
) -> Result<Option<T>> {
    Ok(db.prepare_cached(sql)?.query(params)?.next()?.map(read).transpose()?)
}
