//! The `Date` header. `mail-parser` reads it, once it is in the standard form.
//!
//! Given the field as it is, the library finds no date without a zone or with the month first. It takes "9:00 PM" for
//! the morning, and JST or GMT+1 for UTC. So the words are put in order first.

use mail_parser::{DateTime, parsers::fields::date::MONTH};

const MAX_FIELD_BYTES: usize = 200;

/// Unix seconds. A missing or unknown zone counts as UTC (RFC 5322, 4.3).
pub fn parse(field: &[u8]) -> Option<i64> {
    let text = String::from_utf8_lossy(&field[..field.len().min(MAX_FIELD_BYTES)]).to_ascii_uppercase();
    let text = text.split('(').next()?;
    let mut date = if text.get(4..5) == Some("-") && text[..4].parse::<u16>().is_ok() {
        // A space often stands for the `T` between the day and the time.
        DateTime::parse_rfc3339(&format!("{}T{}", text.get(..10)?, text.get(11..)?))?
    } else {
        DateTime::parse_rfc822(&in_standard_form(text)?)?
    };
    match text.split_ascii_whitespace().find(|word| matches!(*word, "AM" | "PM")) {
        Some("AM") => date.hour %= 12,
        Some(_) => date.hour = date.hour % 12 + 12,
        None => {}
    }
    // Some mailers count years from 1900, and write 2002 as 102.
    if date.year < 1000 {
        date.year += 1900;
    }
    // The library refuses a leap second.
    date.second = date.second.min(59);
    date.is_valid().then(|| date.to_timestamp())
}

/// Such as `10 Mar 2026 9:00:00 +0900`.
fn in_standard_form(text: &str) -> Option<String> {
    let clock = text.split_ascii_whitespace().find(|word| word.contains(':'))?;
    let clock = clock.split(|c: char| !c.is_ascii_digit() && c != ':').next().filter(|clock| clock.contains(':'))?;
    let (before, after) = text.split_once(clock)?;
    let words = || before.split(|c: char| !c.is_ascii_alphanumeric()).chain(after.split_ascii_whitespace());
    let is_named =
        |month: &&&str| words().any(|word| word.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(month)));
    let month = MONTH.iter().find(is_named)?;
    let mut numbers = words().filter(|word| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit()));
    let (day, year) = (numbers.next()?, numbers.next()?);
    let seconds = if clock.matches(':').count() == 1 { ":00" } else { "" };
    let zone = after.split_ascii_whitespace().find_map(standard_zone).unwrap_or_else(|| "+0000".to_owned());
    Some(format!("{day} {month} {year} {clock}{seconds} {zone}\n"))
}

/// A zone as RFC 5322 writes it, if `word` is one.
fn standard_zone(word: &str) -> Option<String> {
    if let Some(at) = word.rfind(['+', '-']) {
        let (sign, digits) = (&word[at..=at], word[at + 1..].replace(':', ""));
        let number: u32 = digits.parse().ok()?;
        let hours_and_minutes = if digits.len() <= 2 { number * 100 } else { number };
        return (hours_and_minutes < 2400).then(|| format!("{sign}{hours_and_minutes:04}"));
    }
    let zone = match word {
        "EST" | "EDT" | "CST" | "CDT" | "MST" | "MDT" | "PST" | "PDT" => word,
        "BST" | "CET" | "MET" => "+0100",
        "CEST" | "MEST" | "EET" => "+0200",
        "EEST" | "MSK" => "+0300",
        "HKT" | "SGT" => "+0800",
        "JST" | "KST" => "+0900",
        _ => return None,
    };
    Some(zone.to_owned())
}
