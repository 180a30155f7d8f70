//! What a run may use, and what it has used.

use std::time::Duration;

use jiff::Timestamp;
use recall_core::config::DreamSettings;
use recall_core::event::Tokens;
use recall_store::archive::ModelCall;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Billing, Model, Question, Stop};

/// A batch costs this share of the list price.
pub(crate) const BATCH_RATE: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Budget {
    /// For models that are paid by the token.
    pub usd: f64,
    /// For plans and local models.
    pub unbilled_calls: u32,
    /// For all models together.
    pub calls: Option<u32>,
    pub time: Duration,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Spending {
    pub calls: u32,
    /// Those of the calls that went to a plan or a local model.
    pub unbilled_calls: u32,
    #[ts(type = "number")]
    pub input_tokens: u64,
    #[ts(type = "number")]
    pub output_tokens: u64,
    /// What was billed by the token.
    pub usd: f64,
}

impl Budget {
    pub fn of(settings: &DreamSettings) -> Self {
        const LONGEST_RUN_MINUTES: f64 = 7.0 * 24.0 * 60.0;
        let time = Duration::from_secs_f64(settings.max_minutes.get().min(LONGEST_RUN_MINUTES) * 60.0);
        Self { usd: settings.max_usd.get(), unbilled_calls: settings.max_calls, calls: None, time }
    }

    /// A part of the budget, for one stage of a run.
    #[must_use]
    pub(crate) fn share(self, share: f64) -> Self {
        let part = |calls: u32| ((f64::from(calls) * share) as u32).max(calls.min(1));
        let (unbilled_calls, calls) = (part(self.unbilled_calls), self.calls.map(part));
        Self { usd: self.usd * share, unbilled_calls, calls, time: self.time.mul_f64(share) }
    }

    /// Whether `planned`, which includes the next call, keeps to the limits that `billing` is under.
    pub(crate) fn allows(&self, planned: &Spending, billing: Billing) -> Result<(), Stop> {
        match billing {
            _ if self.calls.is_some_and(|calls| planned.calls > calls) => Err(Stop::Calls),
            Billing::Tokens if planned.usd > self.usd => Err(Stop::Dollars),
            Billing::Plan | Billing::Free if planned.unbilled_calls > self.unbilled_calls => Err(Stop::Calls),
            _ => Ok(()),
        }
    }
}

impl Spending {
    pub(crate) fn add(&mut self, call: &ModelCall) {
        self.calls += 1;
        self.unbilled_calls += u32::from(!call.billed);
        self.input_tokens = self.input_tokens.saturating_add(call.tokens.prompt());
        self.output_tokens = self.output_tokens.saturating_add(call.tokens.output);
        self.usd += call.usd.filter(|_| call.billed).unwrap_or(0.0);
    }

    /// The spending after `question`, if it costs the most that it can.
    pub(crate) fn with_worst_case(mut self, model: &Model, question: &Question, rate: f64, now: Timestamp) -> Self {
        let usd = model.price.as_ref().map(|price| price.dollars(&most_tokens(question), now) * rate);
        self.calls += 1;
        match model.billing {
            Billing::Tokens => self.usd += usd.unwrap_or(0.0),
            Billing::Plan | Billing::Free => self.unbilled_calls += 1,
        }
        self
    }
}

/// Prose has about four bytes to a token. Two also covers code and most other scripts.
pub(crate) fn most_tokens(question: &Question) -> Tokens {
    Tokens { input: question.bytes() as u64 / 2, output: question.longest_answer.into(), ..Tokens::default() }
}
