//! CSS custom properties, without their scopes: a name counts only if the whole document gives it one value.

use std::{
    borrow::Cow,
    cell::OnceCell,
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use html5ever::local_name;
use regex::{Captures, Regex};
use scraper::{Html, Node};

use super::dom::attribute;

/// Longer values are fonts and shadows. The limit also keeps a short text from growing without bound.
const MAX_VALUE_BYTES: usize = 48;

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(--[A-Za-z0-9_-]+) *:([^;{}!]*)").unwrap());
static USE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"var\( *(--[A-Za-z0-9_-]+) *(?:,([^()]*))?\)").unwrap());

/// The value of each name. It is `None` for a name with several values, as in a light and a dark theme.
type Values<'d> = HashMap<&'d str, Option<&'d str>>;

pub struct Variables<'d> {
    document: &'d Html,
    /// Gathered on first use, since most mail has no custom property.
    values: OnceCell<Values<'d>>,
}

impl<'d> Variables<'d> {
    pub fn of(document: &'d Html) -> Self {
        Self { document, values: OnceCell::new() }
    }

    /// `css` with the known values in place of their names.
    pub fn fill<'c>(&self, css: &'c str) -> Cow<'c, str> {
        if !css.contains("var(") {
            return css.into();
        }
        let values = self.values.get_or_init(|| definitions(self.document));
        USE.replace_all(css, |found: &Captures| {
            let value = values.get(&found[1]).copied().unwrap_or(found.get(2).map(|fallback| fallback.as_str()));
            value.unwrap_or(&found[0]).to_owned()
        })
    }
}

fn definitions(document: &Html) -> Values<'_> {
    let sources = document.tree.nodes().filter_map(|node| match node.value() {
        Node::Element(element) => attribute(element, local_name!("style")),
        Node::Text(css) if node.parent()?.value().as_element()?.name() == "style" => Some(css),
        _ => None,
    });
    // The parser's copies of an unclosed element share one attribute text, which is read only once.
    let mut read = HashSet::new();
    let mut values = Values::new();
    for css in sources.filter(|css| read.insert(css.as_ptr()) && css.contains("--")) {
        for (_, [name, value]) in DEFINITION.captures_iter(css).map(|found| found.extract()) {
            let value = Some(value.trim()).filter(|value| value.len() <= MAX_VALUE_BYTES);
            let known = values.entry(name).or_insert(value);
            if *known != value {
                *known = None;
            }
        }
    }
    values
}
