//! Compresses bodies. Making a zstd context costs more than one use of it, so each thread keeps its own.

use std::cell::RefCell;

use postern_mail_types::{Error, Result};
use zstd::bulk::{Compressor, Decompressor};

/// Far above any body. It keeps a damaged length from being believed.
const MAX_BODY: usize = 64 << 20;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

pub(super) fn pack(text: &str) -> Result<Vec<u8>> {
    Ok(COMPRESSOR.with_borrow_mut(|context| context.compress(text.as_bytes()))?)
}

pub(super) fn unpack(packed: &[u8]) -> Result<String> {
    let length = zstd::zstd_safe::get_frame_content_size(packed).ok().flatten().ok_or(Error::Damaged)?;
    let bytes = DECOMPRESSOR.with_borrow_mut(|context| context.decompress(packed, MAX_BODY.min(length as usize)));
    bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).ok_or(Error::Damaged)
}
