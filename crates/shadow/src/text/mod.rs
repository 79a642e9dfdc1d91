//! Text as search sees it. Mail and queries go through the same folding and splitting.
//!
//! A [`Query`] is a tree of keywords and conditions. A [`Keyword`] is one word or phrase as it was typed, and stands for
//! several [`Term`]s, which are what the index is asked for: `receipt` for "receipt" and "receipts". The terms follow
//! from the keyword and a language, and never from the words that some mail holds. So they cannot betray hidden mail.

mod addresses;
mod conditions;
mod domains;
mod english;
mod japanese;
mod keyword;
mod languages;
mod links;
mod numbers;
mod parser;
mod passages;
mod person;
mod query;
mod question;
mod snippet;
mod term;
mod words;

pub(crate) use addresses::addresses_in;
pub use addresses::{name_and_address, people_in};
pub(crate) use conditions::{Condition, Party};
pub(crate) use english::is_function_word;
pub(crate) use keyword::Keyword;
pub(crate) use languages::{Language, with_stems};
pub(crate) use passages::probes;
pub(crate) use person::Person;
pub(crate) use query::Clause;
pub use query::Query;
pub(crate) use term::Term;
pub(crate) use words::{TOKENS_VERSION, fold, index_text};
