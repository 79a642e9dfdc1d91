//! Makes an MCP tool's input schema from the type of its arguments.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

/// A flat schema with one plain type for each property, which is what every client understands.
pub fn tool_schema<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.insert("additionalProperties".into(), false.into());
    let properties = schema.ensure_object().entry("properties").or_insert_with(|| Map::new().into());
    for property in properties.as_object_mut().into_iter().flat_map(Map::values_mut).filter_map(Value::as_object_mut) {
        property.shift_remove("format");
        if let Some(Value::Array(types)) = property.get("type") {
            property.insert("type".into(), types[0].clone());
        }
        if let Some(Value::Array(choices)) = property.get_mut("enum") {
            choices.retain(|choice| !choice.is_null());
        }
    }
    schema.into()
}
