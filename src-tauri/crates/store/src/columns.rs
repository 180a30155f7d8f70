//! How Recall's types sit in SQLite columns. A time is Unix milliseconds, and a large value is one zstd frame.

use std::cell::RefCell;
use std::str::FromStr;

use jiff::Timestamp;
use recall_core::{Error, Result};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::CParameter;

use crate::database::Damage;

/// Compression is a large part of the first index, and the next levels save little on chats.
const LEVEL: i32 = 1;

/// No frame that Recall writes comes near this. A damaged header can claim any size.
const LARGEST_FRAME: usize = 1 << 30;

/// Reads a column as a time.
pub(crate) struct Time(pub Timestamp);

impl FromSql for Time {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Timestamp::from_millisecond(value.as_i64()?).map(Self).map_err(FromSqlError::other)
    }
}

/// Reads a text column as what it spells, such as a chat id.
pub(crate) struct Parsed<T>(pub T);

impl<T: FromStr<Err = Error>> FromSql for Parsed<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_str()?.parse().map(Self).map_err(|error: Error| FromSqlError::Other(error.into()))
    }
}

/// Reads a text column that holds JSON.
pub(crate) struct Json<T>(pub T);

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}

/// The bounds of a span of time, either end of which may be open.
pub(crate) fn bounds(since: Option<Timestamp>, until: Option<Timestamp>) -> (i64, i64) {
    (since.map_or(i64::MIN, Timestamp::as_millisecond), until.map_or(i64::MAX, Timestamp::as_millisecond))
}

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

/// One frame with a checksum, so that damage is noticed rather than read.
pub(crate) fn compress(bytes: &[u8]) -> Result<Vec<u8>> {
    COMPRESSOR.with_borrow_mut(|compressor| {
        compressor.set_parameter(CParameter::CompressionLevel(LEVEL))?;
        compressor.set_parameter(CParameter::ChecksumFlag(true))?;
        Ok(compressor.compress(bytes)?)
    })
}

pub(crate) fn decompress(frame: &[u8]) -> Result<Vec<u8>, Damage> {
    let size = zstd::zstd_safe::get_frame_content_size(frame).ok().flatten();
    let size = size.and_then(|size| usize::try_from(size).ok()).filter(|size| *size <= LARGEST_FRAME);
    let size = size.ok_or_else(|| Damage("a compressed value has a broken header".into()))?;
    DECOMPRESSOR.with_borrow_mut(|decompressor| decompressor.decompress(frame, size)).map_err(damage)
}

pub(crate) fn damage(cause: impl std::fmt::Display) -> Damage {
    Damage(format!("a stored value is damaged ({cause})"))
}

/// Every row of a query.
pub(crate) fn rows<T>(
    connection: &rusqlite::Connection,
    sql: &str,
    parameters: impl rusqlite::Params,
    read: impl FnMut(&rusqlite::Row<'_>) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection.prepare_cached(sql)?.query_map(parameters, read)?.collect::<Result<_, _>>()?)
}
