//! A block of CSS declarations, reduced to the properties that can hide text or show it again.

use cssparser::{Delimiter, ParseError, Parser};

use super::values::{Color, DEFAULT_FONT_PX, Value, WINDOW_PX};

/// A box that is moved this far left or up is out of sight. Layouts pull boxes by much less.
const FAR_BACK_PX: f32 = -500.0;
const FAR_ON_PX: f32 = 3_000.0;
/// What 100% comes to, so that an offset of -100% is far and the -50% that centres a box is not.
const OFFSET_WHOLE_PX: f32 = 510.0;
const MAX_VALUES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Display {
    None,
    Inline,
    InlineBlock,
    Block,
    /// A table or a part of one. These grow to fit their text, whatever size they are given.
    Table,
}

#[derive(Clone, Copy)]
pub enum FontSize {
    Pixels(f32),
    Times(f32),
}

#[derive(Clone, Copy)]
pub enum Paint {
    Solid(Color),
    /// `inherit` or `currentcolor`.
    Current,
    /// A notation that is not read here. Text in it, or on it, counts as visible.
    Unknown,
}

/// The properties that matter only as yes or no.
#[derive(Clone, Copy)]
pub enum Trait {
    Invisible,
    Preformatted,
    BackgroundImage,
    Positioned,
    OutOfFlow,
    ClipsX,
    ClipsY,
    NoWidth,
    NoMaxWidth,
    NoHeight,
    NoMaxHeight,
    FarLeft,
    FarRight,
    FarTop,
    FarBottom,
    FarMarginLeft,
    FarMarginTop,
    FarIndent,
    EmptyClip,
    EmptyClipPath,
    TransformedAway,
    FilteredAway,
    ContentSkipped,
    ScaledAway,
    TranslatedAway,
    Fixed,
    FarDown,
    /// The background shows only through the letters, which are themselves transparent.
    PaintsText,
}

/// What one source of style says. `None` leaves a property to weaker sources.
#[derive(Clone, Copy, Default)]
pub struct Declared {
    pub display: Option<Display>,
    pub opacity: Option<f32>,
    pub font_size: Option<FontSize>,
    pub color: Option<Paint>,
    /// Paints the letters in place of `color`.
    pub fill: Option<Paint>,
    pub background: Option<Paint>,
    /// A bit for each `Trait` that is declared, and one for each that is declared true.
    stated: u32,
    affirmed: u32,
}

#[derive(Clone, Copy, Default)]
pub struct Block {
    pub normal: Declared,
    pub important: Declared,
}

impl Block {
    pub fn parse(parser: &mut Parser) -> Self {
        let mut block = Self::default();
        let mut values = Vec::new();
        while !parser.is_exhausted() {
            // As in a browser, a declaration that cannot be read is skipped.
            let _ = parser.parse_until_after(Delimiter::Semicolon, |parser| {
                let name = parser.expect_ident_cloned()?;
                parser.expect_colon()?;
                values.clear();
                values.extend(std::iter::from_fn(|| Value::parse(parser)).take(MAX_VALUES));
                match &values[..] {
                    [values @ .., Value::Bang, last] if last.is_any(&["important"]) => {
                        block.important.declare(&name, values)
                    }
                    values => block.normal.declare(&name, values),
                }
                Ok::<(), ParseError<()>>(())
            });
        }
        block
    }

    pub fn is_empty(&self) -> bool {
        [self.normal, self.important].iter().all(|d| {
            d.stated == 0
                && d.display.is_none()
                && d.opacity.is_none()
                && d.font_size.is_none()
                && d.color.or(d.fill).or(d.background).is_none()
        })
    }
}

impl Declared {
    pub fn get(&self, property: Trait) -> Option<bool> {
        (self.stated >> property as u32 & 1 == 1).then(|| self.has(property))
    }

    pub fn has(&self, property: Trait) -> bool {
        self.affirmed >> property as u32 & 1 == 1
    }

    pub fn set(&mut self, property: Trait, value: bool) {
        let bit = 1 << property as u32;
        self.stated |= bit;
        self.affirmed = if value { self.affirmed | bit } else { self.affirmed & !bit };
    }

    pub fn overlay(&mut self, stronger: &Self) {
        *self = Self {
            display: stronger.display.or(self.display),
            opacity: stronger.opacity.or(self.opacity),
            font_size: stronger.font_size.or(self.font_size),
            color: stronger.color.or(self.color),
            fill: stronger.fill.or(self.fill),
            background: stronger.background.or(self.background),
            stated: self.stated | stronger.stated,
            affirmed: self.affirmed & !stronger.stated | stronger.affirmed,
        };
    }

    /// An invalid value changes nothing, so that `display:none; display:nonsense` still hides.
    fn declare(&mut self, name: &str, values: &[Value]) {
        let Some(first) = values.first() else { return };
        let is_nothing = || first.share_of(WINDOW_PX).is_some_and(|pixels| (0.0..=2.0).contains(&pixels));
        let clips = |value: &Value| value.is_any(&["hidden", "clip", "auto", "scroll"]);
        cssparser::match_ignore_ascii_case! { name,
            "display" => self.display = display(first).or(self.display),
            "opacity" => self.opacity = first.share_of(1.0).or(self.opacity),
            "font-size" => self.font_size = font_size(first).or(self.font_size),
            "font" => {
                let is_weight = |value: &&Value| matches!(value, Value::Pixels(n) if *n >= 100.0 && n % 100.0 == 0.0);
                self.font_size = values.iter().filter(|value| !is_weight(value)).find_map(font_size).or(self.font_size);
            },
            "color" => self.color = paint(first).or(self.color),
            "-webkit-text-fill-color" | "fill" => self.fill = paint(first).or(self.fill),
            "background-clip" | "-webkit-background-clip" => self.set(Trait::PaintsText, first.is_any(&["text"])),
            "background" | "background-image" if flat_gradient(first).is_some() => {
                self.background = flat_gradient(first).map(Paint::Solid);
                self.set(Trait::BackgroundImage, false);
            },
            "background-color" if first.is_any(&["inherit", "initial", "unset"]) => {
                self.background = Some(Paint::Solid(Color::TRANSPARENT));
            },
            "background-color" => self.background = paint(first).or(Some(Paint::Unknown)),
            "background-image" => self.set(Trait::BackgroundImage, values.iter().any(is_picture)),
            "background" => {
                let is_plain = |value: &Value| !matches!(value, Value::Other) && !first.is_any(&["currentcolor"]);
                self.background = Some(match values.iter().find_map(Value::color) {
                    Some(color) => Paint::Solid(color),
                    None if values.iter().all(is_plain) => Paint::Solid(Color::TRANSPARENT),
                    None => paint(first).unwrap_or(Paint::Unknown),
                });
                self.set(Trait::BackgroundImage, values.iter().any(is_picture));
            },
            "visibility" if first.is_any(&["hidden", "collapse", "visible", "initial"]) => {
                self.set(Trait::Invisible, first.is_any(&["hidden", "collapse"]));
            },
            "content-visibility" => self.set(Trait::ContentSkipped, first.is_any(&["hidden"])),
            "white-space" => self.set(Trait::Preformatted, first.is_any(&["pre", "pre-wrap", "pre-line", "break-spaces"])),
            "position" => {
                self.set(Trait::Positioned, first.is_any(&["absolute", "fixed", "relative"]));
                self.set(Trait::Fixed, first.is_any(&["fixed"]));
                self.set(Trait::OutOfFlow, first.is_any(&["absolute", "fixed"]));
            },
            "overflow" => {
                self.set(Trait::ClipsX, clips(first));
                self.set(Trait::ClipsY, clips(values.get(1).unwrap_or(first)));
            },
            "overflow-x" => self.set(Trait::ClipsX, clips(first)),
            "overflow-y" => self.set(Trait::ClipsY, clips(first)),
            "contain" if values.iter().any(|value| value.is_any(&["paint", "strict", "content"])) => self.set(Trait::ClipsY, true),
            "width" | "inline-size" => self.set(Trait::NoWidth, is_nothing()),
            "max-width" => self.set(Trait::NoMaxWidth, is_nothing()),
            "height" | "block-size" => self.set(Trait::NoHeight, is_nothing()),
            "max-height" => self.set(Trait::NoMaxHeight, is_nothing()),
            "left" | "inset-inline-start" => self.set(Trait::FarLeft, is_far(first)),
            "right" => self.set(Trait::FarRight, is_far(first)),
            "top" | "inset" => {
                self.set(Trait::FarTop, is_far_up(first));
                self.set(Trait::FarDown, first.share_of(WINDOW_PX).is_some_and(|pixels| pixels >= WINDOW_PX));
                if let Some(left) = values.get(3).or(values.get(1)) {
                    self.set(Trait::FarLeft, is_far(left));
                }
            },
            "bottom" => self.set(Trait::FarBottom, is_far(first)),
            "margin-left" | "margin-inline-start" => self.set(Trait::FarMarginLeft, is_far_margin(first)),
            "margin-top" => self.set(Trait::FarMarginTop, is_far_up(first)),
            "margin" => {
                self.set(Trait::FarMarginTop, is_far_up(first));
                self.set(Trait::FarMarginLeft, is_far_margin(values.get(3).or(values.get(1)).unwrap_or(first)));
            },
            "text-indent" => self.set(Trait::FarIndent, is_far(first) || matches!(first, Value::Share(1.0..))),
            "clip" => self.set(Trait::EmptyClip, leaves_nothing(first)),
            "clip-path" => self.set(Trait::EmptyClipPath, leaves_nothing(first)),
            "transform" => self.set(Trait::TransformedAway, values.iter().any(leaves_nothing)),
            "scale" => self.set(Trait::ScaledAway, values.iter().any(is_zero)),
            // Browsers take a zoom of 0 for 1.
            "zoom" => self.set(Trait::ScaledAway, is_zero(first) && first.share_of(1.0) != Some(0.0)),
            "translate" => self.set(Trait::TranslatedAway, values.iter().any(is_far_margin)),
            "filter" => self.set(Trait::FilteredAway, values.iter().any(leaves_nothing)),
            _ => {},
        }
    }
}

fn display(value: &Value) -> Option<Display> {
    let Value::Word(word) = value else { return None };
    Some(cssparser::match_ignore_ascii_case! { word,
        "none" | "table-column" | "table-column-group" => Display::None,
        "inline" | "contents" | "initial" | "unset" => Display::Inline,
        "inline-block" | "inline-flex" | "inline-grid" | "inline-table" => Display::InlineBlock,
        "block" | "flex" | "grid" | "list-item" | "flow-root" | "-webkit-box" | "inherit" => Display::Block,
        "table" | "table-row" | "table-cell" | "table-row-group" | "table-header-group" | "table-footer-group" => Display::Table,
        _ => return None,
    })
}

fn font_size(value: &Value) -> Option<FontSize> {
    let absolute = ["xx-small", "x-small", "small", "medium", "large", "x-large", "xx-large", "initial"];
    match value {
        Value::Pixels(pixels) if *pixels >= 0.0 => Some(FontSize::Pixels(*pixels)),
        Value::Relative(factor) | Value::Share(factor) if *factor >= 0.0 => Some(FontSize::Times(*factor)),
        Value::Function(..) => Some(FontSize::Pixels(DEFAULT_FONT_PX)),
        _ if value.is_any(&absolute) => Some(FontSize::Pixels(DEFAULT_FONT_PX)),
        _ => value.is_any(&["inherit", "unset", "smaller", "larger"]).then_some(FontSize::Times(1.0)),
    }
}

fn paint(value: &Value) -> Option<Paint> {
    match value {
        Value::Function(..) => Some(Paint::Unknown),
        _ if value.is_any(&["inherit", "unset", "currentcolor"]) => Some(Paint::Current),
        _ if value.is_any(&["initial", "windowtext", "canvastext"]) => Some(Paint::Solid(Color::BLACK)),
        // Without a doctype, the `#` is optional.
        Value::Word(word) => Color::of_attribute(word).map(Paint::Solid),
        _ => value.color().map(Paint::Solid),
    }
}

/// The colour of a gradient that has only one.
fn flat_gradient(value: &Value) -> Option<Color> {
    let Value::Function(name, stops) = value else { return None };
    let first = stops.first()?.color().filter(|color| name.ends_with("gradient") && color.alpha == 1.0)?;
    stops.iter().all(|stop| stop.color().is_some_and(|color| color.distance(first) < 10.0)).then_some(first)
}

fn is_picture(value: &Value) -> bool {
    matches!(value, Value::Url | Value::Function(..))
}

fn is_far(value: &Value) -> bool {
    value.share_of(OFFSET_WHOLE_PX).is_some_and(|pixels| !(FAR_BACK_PX..FAR_ON_PX).contains(&pixels))
}

/// Like `is_far`, but a margin of down to -100% does not count: layouts use it to place a column, which stays in sight.
fn is_far_margin(value: &Value) -> bool {
    is_far(value) && !matches!(value, Value::Share(-1.0..0.0))
}

fn is_zero(value: &Value) -> bool {
    value.share_of(1.0).is_some_and(|number| number.abs() < 0.1)
}

/// Only a move upwards hides a box. One that is moved far down can still be scrolled to.
fn is_far_up(value: &Value) -> bool {
    value.share_of(OFFSET_WHOLE_PX / 2.0).is_some_and(|pixels| pixels < FAR_BACK_PX)
}

/// Whether a clipping shape, transform or filter makes a box vanish.
fn leaves_nothing(value: &Value) -> bool {
    let Value::Function(name, arguments) = value else { return false };
    match (name.as_str(), &arguments[..]) {
        ("rect", &[Value::Pixels(top), Value::Pixels(right), Value::Pixels(bottom), Value::Pixels(left)]) => {
            bottom - top <= 2.0 || right - left <= 2.0
        }
        ("inset", [Value::Share(share)]) => *share >= 0.5,
        ("inset", edges) => edges.iter().any(|edge| matches!(edge, Value::Share(share) if *share >= 1.0)),
        ("circle" | "ellipse" | "opacity", [size, ..]) => is_zero(size),
        ("polygon", points) => points.iter().all(is_zero),
        ("scale" | "scalex" | "scaley", factors) => factors.iter().any(is_zero),
        ("scale3d", [x, y, _]) => is_zero(x) || is_zero(y),
        ("matrix", [a, b, c, d, x, y]) => {
            is_zero(a) && is_zero(b) || is_zero(c) && is_zero(d) || is_far(x) || is_far(y)
        }
        ("rotatex" | "rotatey", [Value::Pixels(degrees)]) => degrees.to_radians().cos().abs() < 0.1,
        ("blur", [radius]) => radius.pixels().is_some_and(|pixels| pixels >= 10.0),
        ("translate" | "translatex" | "translatey" | "translate3d", offsets) => offsets.iter().any(is_far_margin),
        _ => false,
    }
}
