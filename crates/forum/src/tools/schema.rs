//! Reads a call's arguments into the tool's argument type.

use postern_base::tool_schema;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::text::{is_path_word, line, units};
use crate::{Error, Json, Result};

/// Models send `"5"` for 5, an object as its JSON text, and null or `""` for what they leave out.
pub(super) fn read<T: JsonSchema + DeserializeOwned>(arguments: Map<String, Value>) -> Result<T> {
    let schema = tool_schema::<T>();
    let mut tidy = Map::new();
    for (name, value) in arguments {
        let property = &schema["properties"][&name];
        let value = match value {
            Value::Null => continue,
            Value::String(text) if text.trim().is_empty() => continue,
            Value::String(text) if property["enum"].is_array() => text.trim().to_lowercase().into(),
            Value::String(text) if property["type"] != "string" => {
                Json::parse(&text).map_or(text.into(), |json| json.to_value())
            }
            // Numbers are rounded now as the hub will round them, so that what is shown is what it stores.
            other => Json::from(&other).to_value(),
        };
        let (least, most) = (property["minimum"].as_f64(), property["maximum"].as_f64());
        if let Some(((least, most), number)) = least.zip(most).zip(value.as_f64())
            && !(least..=most).contains(&number)
        {
            return Err(Error::invalid(format!("{name} must be a whole number from {least} to {most}.")));
        }
        tidy.insert(name, value);
    }
    serde_path_to_error::deserialize(Value::from(tidy))
        .map_err(|error| Error::invalid(format!("The arguments are wrong: {}.", line(&error.to_string(), 500))))
}

/// A channel's name as the hub spells it.
pub(super) fn channel(typed: &str) -> Result<String> {
    path_word("A channel's name", typed.trim().trim_start_matches('#')).map(|name| name.to_ascii_lowercase())
}

pub(super) fn path_word(what: &str, typed: &str) -> Result<String> {
    let wrong = || Error::invalid(format!("{what} has 1 to 128 letters, digits, hyphens and underscores."));
    is_path_word(typed.trim()).then(|| typed.trim().into()).ok_or_else(wrong)
}

/// The hub's rule for a field of at most `most` units.
pub(super) fn text<'a>(name: &str, text: &'a str, most: usize) -> Result<&'a str> {
    let wrong = || Error::invalid(format!("{name} must have 1 to {most} characters, and no NUL."));
    ((1..=most).contains(&units(text)) && !text.contains('\0')).then_some(text).ok_or_else(wrong)
}
