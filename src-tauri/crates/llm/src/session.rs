//! One run's questions: directly or in batches, within one budget, and on to the fallback when credit runs out.
//!
//! Invariant: the budget is checked against the most that a call or a batch can cost, before it is sent.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use jiff::Timestamp;
use recall_core::{Result, text};
use recall_store::archive::{Archive, ModelCall, QuestionState, StoredBatch};
use serde::de::DeserializeOwned;

use crate::batch::{self, Batch};
use crate::budget::{self, BATCH_RATE};
use crate::clock::Deadline;
use crate::http::Client;
use crate::wire::{self, Reply};
use crate::{Billing, Budget, Clock, Failure, Model, Models, Outcome, Question, Role, Spending, Stop, plan, question};

/// Providers keep a batch's results this long, and we keep an answer that nobody came back for as long.
const LONGEST_KEPT: Duration = Duration::from_hours(30 * 24);

/// After this many questions in a row are turned down, the fault is not in the questions.
const REJECTIONS_IN_A_ROW: u32 = 3;

/// At about 100 KB each, this many questions are well inside both providers' limits on a batch.
const LARGEST_BATCH: usize = 500;

pub struct Session<'a> {
    archive: &'a Archive,
    clock: &'a dyn Clock,
    tell: &'a dyn Fn(&str),
    models: Models,
    main: Model,
    consolidate: Model,
    started: Timestamp,
    budget: Budget,
    /// The part of the budget that new questions may use.
    stage: Budget,
    spending: Spending,
    /// Each model's context in tokens, by its spec.
    contexts: BTreeMap<String, u32>,
    /// The models that are out of credit or unavailable, by their specs.
    stopped: BTreeMap<String, Stop>,
    rejections: u32,
    told: BTreeSet<String>,
}

impl<'a> Session<'a> {
    /// Reads the keys. `tell` gets each sentence that the person should see, once.
    pub fn start(
        models: Models,
        budget: Budget,
        archive: &'a Archive,
        clock: &'a dyn Clock,
        tell: &'a dyn Fn(&str),
    ) -> Result<Self> {
        let main = models.connect(&models.main)?;
        let consolidate = models.consolidate.as_ref().map_or_else(|| Ok(main.clone()), |spec| models.connect(spec))?;
        Ok(Self {
            archive,
            clock,
            tell,
            models,
            main,
            consolidate,
            started: clock.now(),
            budget,
            stage: budget,
            spending: Spending::default(),
            contexts: BTreeMap::new(),
            stopped: BTreeMap::new(),
            rejections: 0,
            told: BTreeSet::new(),
        })
    }

    pub fn model(&self, role: Role) -> &Model {
        match role {
            Role::Main => &self.main,
            Role::Consolidate => &self.consolidate,
        }
    }

    pub fn spending(&self) -> Spending {
        self.spending
    }

    /// Keeps new questions within this share of the budget, so that a later stage has the rest.
    pub fn limit_to_share(&mut self, share: f64) {
        self.stage = self.budget.share(share);
    }

    /// How many bytes of instructions and prompt a question to this model may have.
    pub fn room(&mut self, role: Role) -> usize {
        // A quarter of the context is for the answer, and a token is rarely under two and a half bytes.
        self.context(role) as usize * 3 / 4 * 5 / 2
    }

    /// How many questions are best asked together.
    pub fn appetite(&self, role: Role) -> usize {
        if self.batch_api(role).is_some() { LARGEST_BATCH } else { 1 }
    }

    /// Asks one question directly. The outer error is the archive's.
    pub fn ask<Answer: DeserializeOwned>(&mut self, role: Role, question: &Question) -> Result<Outcome<Answer>> {
        let outcome = self.answer(role, question)?;
        self.release(question)?;
        self.archive.commit()?;
        Ok(outcome.and_then(|json| question::parse(&json)))
    }

    /// Asks in batches where the provider has them. The outcomes are in the questions' order. Each is kept, and given
    /// again for nothing, until its question is released.
    pub fn ask_all<Answer: DeserializeOwned>(
        &mut self,
        role: Role,
        questions: &[Question],
    ) -> Result<Vec<Outcome<Answer>>> {
        let mut unsent = Vec::new();
        for question in questions {
            if self.archive.question(&question.key)?.is_none() {
                unsent.push(question);
            }
        }
        // A batch costs less than was set aside for it, which makes room for the next.
        while let (Some(api), size @ 1..) = (self.batch_api(role), self.affordable(role, &unsent)) {
            self.send_batch(role, api, &unsent.drain(..size).collect::<Vec<_>>())?;
        }
        let outcome = |question| Ok(self.answer(role, question)?.and_then(|json| question::parse(&json)));
        questions.iter().map(outcome).collect()
    }

    /// Drops a question's stored outcome with the archive's next commit, which should also hold what came of it.
    pub fn release(&self, question: &Question) -> Result<()> {
        match self.archive.question(&question.key)? {
            Some(QuestionState::InBatch) | None => Ok(()),
            Some(_) => self.archive.remove_question(&question.key),
        }
    }

    /// Collects the batches that earlier runs left with their providers.
    pub fn pick_up_batches(&mut self) -> Result<()> {
        self.archive.remove_questions_before(self.clock.now() - LONGEST_KEPT)?;
        self.archive.commit()?;
        for stored in self.archive.batches()? {
            let model = stored.model.parse().and_then(|spec| self.models.connect(&spec));
            let model = model.ok().filter(|model| model.base_url.as_str() == stored.base_url);
            if let Some((api, model)) = model.and_then(|model| Some((batch::api(&model)?, model))) {
                self.tell(format!("Picking up a batch of {}.", text::count(stored.questions.len(), "call")));
                self.collect(Batch { api, client: self.client(&model), archive: self.archive, stored })?;
            } else {
                self.tell(format!(
                    "A batch for {} is given up, since its server or key is no longer set.",
                    stored.model
                ));
                self.archive.remove_batch(&stored)?;
                self.archive.commit()?;
            }
        }
        Ok(())
    }

    fn answer(&mut self, role: Role, question: &Question) -> Result<Outcome<String>> {
        match self.archive.question(&question.key)? {
            Some(QuestionState::Answered(json)) => return Ok(Ok(json)),
            Some(QuestionState::Unusable(why)) => return Ok(Err(Failure::Unusable(why))),
            Some(QuestionState::InBatch) => return Ok(Err(Stop::BatchPending.into())),
            None => {}
        }
        let (model, mut reply) = loop {
            let model = self.model(role).clone();
            if let Err(stop) =
                self.admit(&model, &self.spending.with_worst_case(&model, question, 1.0, self.clock.now()))
            {
                return Ok(Err(stop.into()));
            }
            let reply = match model.billing {
                Billing::Plan => plan::call(&model, question, self.models.environment(), self.deadline()),
                _ => wire::call(self.client(&model), question, self.context(role)),
            };
            self.rejections = if matches!(reply, Err(Failure::Rejected(_))) { self.rejections + 1 } else { 0 };
            match reply {
                Ok(reply) => break (model, reply),
                Err(Failure::Stopped(stop)) => self.stop(&model, stop),
                Err(Failure::Rejected(why)) if self.rejections >= REJECTIONS_IN_A_ROW => {
                    self.stop(&model, Stop::Unavailable(why));
                }
                Err(failure) => return Ok(Err(failure)),
            }
        };
        if reply.tokens.total() == 0 && model.billing == Billing::Tokens {
            // A server that reports no usage would otherwise never reach the budget.
            reply.tokens = budget::most_tokens(question);
        }
        self.archive.add_question(&question.key, &question.chats, self.clock.now())?;
        let text = self.record(&model, question.purpose, &question.key, reply, 1.0)?;
        self.archive.commit_durably()?;
        Ok(text.map_err(Failure::Unusable))
    }

    fn admit(&self, model: &Model, planned: &Spending) -> Result<(), Stop> {
        match self.stopped.get(&model.spec.to_string()) {
            Some(stop) => Err(stop.clone()),
            None if self.clock.now() >= self.started + self.stage.time => Err(Stop::Minutes),
            None => self.stage.allows(planned, model.billing),
        }
    }

    /// How many of the first questions fit into one batch.
    fn affordable(&self, role: Role, questions: &[&Question]) -> usize {
        let (model, mut planned) = (self.model(role), self.spending);
        let fits = |question: &&&Question| {
            planned = planned.with_worst_case(model, question, BATCH_RATE, self.clock.now());
            self.admit(model, &planned).is_ok()
        };
        questions.iter().take(LARGEST_BATCH).take_while(fits).count()
    }

    fn send_batch(&mut self, role: Role, api: &'static dyn batch::BatchApi, questions: &[&Question]) -> Result<()> {
        let model = self.model(role).clone();
        let stored = StoredBatch {
            name: format!("{:032x}", fastrand::u128(..)),
            model: model.spec.to_string(),
            base_url: model.base_url.to_string(),
            purpose: questions[0].purpose.to_owned(),
            created: self.clock.now(),
            questions: questions.iter().map(|question| question.key.clone()).collect(),
            upload: None,
            remote: None,
        };
        let mut batch = Batch { api, client: self.client(&model), archive: self.archive, stored };
        match batch.send(questions)? {
            Ok(()) => {
                (self.tell)(&format!("Waiting for a batch of {}.", text::count(questions.len(), "call")));
                self.collect(batch)?;
            }
            Err(Failure::Stopped(stop @ (Stop::OutOfCredit(_) | Stop::Minutes))) => self.stop(&model, stop),
            Err(failure) => self.stop_batching(&format!("The provider took no batch ({failure})")),
        }
        Ok(())
    }

    fn collect(&mut self, mut batch: Batch<'_>) -> Result<()> {
        let model = batch.client.model;
        let ended = match batch.wait()? {
            Ok(ended) => ended,
            Err(failure) => {
                // What the batch may yet cost is not known, so nothing more is spent beside it.
                let stop =
                    if let Failure::Stopped(stop) = failure { stop } else { Stop::Unavailable(failure.to_string()) };
                for spec in [&model.spec, &self.main.spec, &self.consolidate.spec] {
                    self.stopped.insert(spec.to_string(), stop.clone());
                }
                return Ok(());
            }
        };
        let (mut open, mut no_credit) = (BTreeSet::from_iter(&batch.stored.questions), None);
        for (key, outcome) in ended.results {
            match outcome {
                Ok(reply) if open.remove(&key) => {
                    _ = self.record(model, &batch.stored.purpose, &key, reply, BATCH_RATE)?
                }
                Err(Failure::Stopped(stop @ Stop::OutOfCredit(_))) => no_credit = Some(stop),
                _ => {}
            }
        }
        self.archive.remove_batch(&batch.stored)?;
        self.archive.commit_durably()?;
        batch.api.clean_up(batch.client, &batch.stored, &ended.status);
        match no_credit {
            Some(stop) => self.stop(model, stop),
            None if ended.was_cancelled => self.stop_batching("The batch took over 20 minutes and was cancelled"),
            None if open.len() == batch.stored.questions.len() => self.stop_batching("The batch gave no answers"),
            None => {}
        }
        Ok(())
    }

    /// Stores a reply and its cost, and returns its text.
    fn record(
        &mut self,
        model: &Model,
        purpose: &str,
        key: &str,
        reply: Reply,
        rate: f64,
    ) -> Result<Result<String, String>> {
        let (asked, at) = (&model.spec.name, self.clock.now());
        // A snapshot's name is the model's with a date after it, and a local server answers with a file's name.
        let other = reply.served.filter(|served| !served.starts_with(asked.as_str()) && model.billing != Billing::Free);
        if let Some(served) = &other {
            self.tell(format!("{} served {} in place of {asked}.", model.host(), text::one_line(served)));
        }
        let price = other.as_ref().and_then(|served| self.models.price_of(served)).or(model.price.clone());
        let usd = match model.billing {
            Billing::Free => Some(0.0),
            _ => reply.usd.or(price.map(|price| price.dollars(&reply.tokens, at) * rate)),
        };
        let name =
            other.unwrap_or_else(|| if asked.is_empty() { model.spec.provider.name() } else { asked }.to_owned());
        let billed = model.billing == Billing::Tokens;
        let call = ModelCall { at, model: name, purpose: purpose.to_owned(), tokens: reply.tokens, usd, billed };
        self.spending.add(&call);
        self.archive.record_model_call(&call)?;
        let text = reply.text.and_then(|text| question::storable(&text));
        self.archive.answer_question(key, text.as_deref().map_err(String::as_str))?;
        Ok(text)
    }

    /// Asks `model` nothing more. If it is out of credit, the fallback takes its place.
    fn stop(&mut self, model: &Model, stop: Stop) {
        self.stopped.insert(model.spec.to_string(), stop.clone());
        let is_usable = |spec: &crate::Spec| !self.stopped.contains_key(&spec.to_string());
        let (Stop::OutOfCredit(_), Some(spec)) = (&stop, self.models.fallback.clone().filter(is_usable)) else {
            return;
        };
        match self.models.connect(&spec) {
            Ok(fallback) => {
                self.tell(format!("For {}, {stop}. Going on with {spec} at {}.", model.spec, fallback.host()));
                for slot in [&mut self.main, &mut self.consolidate].into_iter().filter(|slot| slot.spec == model.spec) {
                    *slot = fallback.clone();
                }
            }
            Err(error) => self.tell(format!("The fallback cannot be used: {error}.")),
        }
    }

    fn stop_batching(&mut self, why: &str) {
        self.models.batches = false;
        self.tell(format!("{why}, so the rest is asked directly."));
    }

    fn batch_api(&self, role: Role) -> Option<&'static dyn batch::BatchApi> {
        batch::api(self.model(role)).filter(|_| self.models.batches)
    }

    fn context(&mut self, role: Role) -> u32 {
        let model = self.model(role).clone();
        let client = self.client(&model);
        *self.contexts.entry(model.spec.to_string()).or_insert_with(|| wire::context(client))
    }

    fn client<'model>(&self, model: &'model Model) -> Client<'model>
    where
        'a: 'model,
    {
        Client { model, deadline: self.deadline() }
    }

    fn deadline(&self) -> Deadline<'a> {
        Deadline { clock: self.clock, at: self.started + self.budget.time }
    }

    fn tell(&mut self, sentence: String) {
        if !self.told.contains(&sentence) {
            (self.tell)(&sentence);
            self.told.insert(sentence);
        }
    }
}
