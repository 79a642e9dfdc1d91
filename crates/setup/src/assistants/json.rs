//! Edits JSON in place, so that comments, order, numbers and layout stay as the owner wrote them.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use super::STARTING_KEYS;

pub(super) fn servers(text: &str, key: &str, comments: bool, names: &[&str]) -> Result<Value, String> {
    let root = parse(text, key, comments)?;
    let servers = root.object_value().and_then(|top| top.object_value(key));
    let entry = |name: &&str| Some((name.to_string(), servers.as_ref()?.object_value(name)?.to_serde_value()?));
    Ok(names.iter().filter_map(entry).collect())
}

pub(super) fn set(text: &str, key: &str, comments: bool, name: &str, value: &Value) -> Result<String, String> {
    let root = parse(text, key, comments)?;
    let entry = root.object_value_or_set().object_value_or_set(key).object_value_or_set(name);
    for key in STARTING_KEYS {
        match (entry.get(key), value.get(key)) {
            (Some(old), Some(new)) if old.value().and_then(|old| old.to_serde_value()).as_ref() == Some(new) => {}
            (Some(old), Some(new)) => old.set_value(input(new)),
            (Some(old), None) => old.remove(),
            (None, Some(new)) => _ = entry.append(key, input(new)),
            (None, None) => {}
        }
    }
    checked(&root, key, comments)
}

pub(super) fn without(text: &str, key: &str, comments: bool, names: &[&str]) -> Result<String, String> {
    let root = parse(text, key, comments)?;
    let Some((top, servers)) = root.object_value().and_then(|top| Some((top.clone(), top.object_value(key)?))) else {
        return Ok(text.into());
    };
    let entries: Vec<_> = names.iter().filter_map(|name| servers.get(name)).collect();
    if entries.is_empty() {
        return Ok(text.into());
    }
    for entry in entries {
        entry.remove();
    }
    if let Some(list) = top.get(key).filter(|_| is_empty(&servers)) {
        list.remove();
    }
    checked(&root, key, comments)
}

/// No more lenient than the assistant itself: an entry in a file that it cannot read would only seem to be connected.
fn parse(text: &str, key: &str, comments: bool) -> Result<CstRootNode, String> {
    let options = ParseOptions {
        allow_comments: comments,
        allow_trailing_commas: comments,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    // Only the place is reported, since the text there may be another server's key.
    let root = CstRootNode::parse(text, &options)
        .map_err(|error| format!("it is not valid JSON at line {}", error.line_display()))?;
    let Some(top) = root.value() else { return Ok(root) };
    let top = top.as_object().ok_or("it is not a JSON object")?;
    let lists: Vec<_> = top.properties().into_iter().filter(|own| own.decoded_name().as_deref() == Some(key)).collect();
    if lists.len() > 1 {
        // A second block pasted below the first is common, and the assistant reads only the last.
        return Err(format!("it has {key} twice"));
    }
    match lists.first().and_then(|list| list.value()) {
        Some(list) if list.as_object().is_none() && list.as_null_keyword().is_none() => {
            Err(format!("its {key} is not an object"))
        }
        _ => Ok(root),
    }
}

fn checked(root: &CstRootNode, key: &str, comments: bool) -> Result<String, String> {
    let text = root.to_string();
    parse(&text, key, comments).map_err(|_| "the change would have damaged it")?;
    Ok(text)
}

fn is_empty(object: &CstObject) -> bool {
    object.properties().is_empty() && !object.children().iter().any(|child| child.is_comment())
}

/// An entry holds only text, lists and objects.
fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, own)| (key.clone(), input(own))).collect())
        }
        text => CstInputValue::String(text.as_str().unwrap_or_default().into()),
    }
}
