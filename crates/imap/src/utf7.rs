//! Folder names in modified UTF-7 (RFC 3501, section 5.1.3).
//!
//! Only decoding is needed: commands use the wire name that LIST gave, and the one folder that we create is ASCII.

use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use base64::{Engine, alphabet};

const BASE64: GeneralPurpose = GeneralPurpose::new(&alphabet::IMAP_MUTF7, NO_PAD);

/// The name as people read it. A name that is not valid modified UTF-7, such as a bare `R&D`, stays as it is.
pub(crate) fn decode(wire: &str) -> String {
    try_decode(wire).unwrap_or_else(|| wire.into())
}

fn try_decode(mut rest: &str) -> Option<String> {
    let mut name = String::new();
    while let Some((plain, shifted)) = rest.split_once('&') {
        name.push_str(plain);
        let (encoded, after) = shifted.split_once('-')?;
        let bytes = BASE64.decode(encoded).ok()?;
        let (pairs, odd) = bytes.as_chunks();
        let units: Vec<u16> = pairs.iter().copied().map(u16::from_be_bytes).collect();
        let text =
            String::from_utf16(&units).ok().filter(|text| odd.is_empty() && !text.chars().any(|c| c.is_ascii()))?;
        name.push_str(if text.is_empty() { "&" } else { &text });
        rest = after;
    }
    Some(name + rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn decodes_what_is_valid_and_keeps_the_rest() {
        for (wire, name) in [
            ("&g0l6P3ux-", "草稿箱"),
            ("Entw&APw-rfe/A &- B", "Entwürfe/A & B"),
            ("&2D3c5w-", "📧"),
            ("R&D", "R&D"),
            ("R&D-2020", "R&D-2020"),
            ("&2D0-", "&2D0-"),
            ("&AEk-NBOX", "&AEk-NBOX"),
        ] {
            assert_eq!(super::decode(wire), name);
        }
    }
}
