//! Prices model calls and adds them up by chat, model and day, which is as fine as any report needs.

use std::collections::BTreeMap;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use recall_core::Result;
use recall_core::event::Tokens;
use recall_core::prices::{Price, Rates};
use recall_store::index::{ChatFilter, ChatKey, Index};
use rustc_hash::FxHashMap;
use serde::Serialize;
use ts_rs::TS;

/// Tokens and what they cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, TS)]
pub struct Spend {
    /// Without cached tokens.
    #[ts(type = "number")]
    pub input: u64,
    #[ts(type = "number")]
    pub cache_read: u64,
    #[ts(type = "number")]
    pub cache_write: u64,
    /// With reasoning.
    #[ts(type = "number")]
    pub output: u64,
    /// Null if none of the tokens has a price.
    pub usd: Option<f64>,
    /// The tokens that `usd` leaves out, because their model has no price.
    #[ts(type = "number")]
    pub unpriced_tokens: u64,
}

impl Spend {
    pub(super) fn new(tokens: &Tokens, usd: Option<f64>) -> Self {
        Self {
            input: tokens.input,
            cache_read: tokens.cache_read,
            cache_write: tokens.cache_write.saturating_add(tokens.cache_write_long),
            output: tokens.output,
            usd,
            unpriced_tokens: if usd.is_some() { 0 } else { tokens.total() },
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.input = self.input.saturating_add(other.input);
        self.cache_read = self.cache_read.saturating_add(other.cache_read);
        self.cache_write = self.cache_write.saturating_add(other.cache_write);
        self.output = self.output.saturating_add(other.output);
        self.usd = other.usd.map(|usd| usd + self.usd.unwrap_or(0.0)).or(self.usd);
        self.unpriced_tokens = self.unpriced_tokens.saturating_add(other.unpriced_tokens);
    }

    /// The part between two fractions of the whole. Parts that lie end to end add up to the whole, to the token.
    pub(super) fn part(&self, from: f64, to: f64) -> Self {
        let part = |tokens: u64| ((tokens as f64 * to).round() - (tokens as f64 * from).round()) as u64;
        Self {
            input: part(self.input),
            cache_read: part(self.cache_read),
            cache_write: part(self.cache_write),
            output: part(self.output),
            usd: self.usd.map(|usd| usd * (to - from)),
            unpriced_tokens: part(self.unpriced_tokens),
        }
    }

    /// Sums of fractions end in noise. A billionth of a dollar is less than any token costs.
    pub(super) fn rounded(self) -> Self {
        let is_nothing = self.unpriced_tokens == 0;
        Self { usd: self.usd.map(|usd| (usd * 1e9).round() / 1e9).or(is_nothing.then_some(0.0)), ..self }
    }
}

/// What one chat spent on one model in one day.
pub(super) struct Cell {
    /// Absent for Recall's own calls.
    pub chat: Option<ChatKey>,
    pub model: String,
    pub day: Date,
    pub spend: Spend,
}

/// What the chats spent between two moments.
pub(super) fn cells(
    index: &Index,
    filter: &ChatFilter,
    overrides: &BTreeMap<String, Rates>,
    zone: &TimeZone,
) -> Result<Vec<Cell>> {
    let mut models: FxHashMap<usize, (String, Option<Price>)> = FxHashMap::default();
    let mut sums: FxHashMap<(ChatKey, usize, Date), Spend> = FxHashMap::default();
    index.each_call(filter.since, filter.until, &mut |call, name| {
        if call.tokens.total() > 0 {
            let (_, price) = models.entry(call.model).or_insert_with(|| (name.to_owned(), Price::of(name, overrides)));
            let dollars =
                |price: &Price| price.dollars(&call.tokens, call.at) * price.surcharge(call.fast, call.us_only);
            let spend = Spend::new(&call.tokens, price.as_ref().map(dollars));
            sums.entry((call.chat, call.model, zone.to_datetime(call.at).date())).or_default().add(&spend);
        }
    })?;
    let cell = |((chat, model, day), spend): ((ChatKey, usize, Date), Spend)| Cell {
        chat: Some(chat),
        model: models[&model].0.clone(),
        day,
        spend,
    };
    Ok(sums.into_iter().map(cell).collect())
}
