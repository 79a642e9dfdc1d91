//! Compresses text. Making a zstd context costs more than one use of it, so each thread keeps its own.

use std::cell::RefCell;

use postern_mail_types::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::CParameter;

/// Far above any body. It keeps a damaged length from being believed.
const MAX_BODY: usize = 64 << 20;

/// Long mail is mostly tracking links, which the quicker level packs just as small in under half the time.
const LONG_TEXT: usize = 16 << 10;
const LEVEL: i32 = 3;
const LEVEL_OF_LONG_TEXT: i32 = 2;
/// In bytes. For long text zstd would choose 5, and miss the short words and separators that links repeat.
const SHORTEST_MATCH: u32 = 4;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(super) fn pack(text: &str) -> Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|context| {
        context.set_compression_level(if text.len() < LONG_TEXT { LEVEL } else { LEVEL_OF_LONG_TEXT })?;
        context.set_parameter(CParameter::MinMatch(SHORTEST_MATCH))?;
        // zstd's buffer has room for the whole text, and whole batches of these wait in memory.
        Ok(context.compress(text.as_bytes())?.as_slice().into())
    })
}

pub(super) fn unpack(packed: &[u8]) -> Result<String> {
    let length = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten().ok_or(Error::Damaged)?;
    let bytes = DECOMPRESSOR.with_borrow_mut(|context| context.decompress(packed, MAX_BODY.min(length as usize)));
    bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).ok_or(Error::Damaged)
}

pub(super) fn pack_json(value: &impl Serialize) -> Result<Vec<u8>> {
    pack(&serde_json::to_string(value).map_err(std::io::Error::from)?)
}

pub(super) fn unpack_json<T: DeserializeOwned>(packed: &[u8]) -> Result<T> {
    serde_json::from_str(&unpack(packed)?).map_err(|_| Error::Damaged)
}
