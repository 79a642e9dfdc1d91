//! Text as search sees it. Mail and queries go through the same folding and splitting.

mod links;
mod passages;
mod query;
mod snippet;
mod words;

pub(crate) use passages::probes;
pub use query::Query;
pub(crate) use query::Term;
pub(crate) use words::{TOKENS_VERSION, fold, index_text};
