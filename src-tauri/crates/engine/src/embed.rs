//! Gives chats their vectors, newest first. Each batch is committed, so a run that is cut short loses one at most.
//!
//! Invariants: held text, private chats and other accounts' chats reach no model, and only [`run`] opts in or downloads anything.

use std::time::{Duration, Instant};

use recall_core::access::{Purpose, has_stand_in};
use recall_core::config::{EmbeddingProvider, Embeddings};
use recall_core::event::Event;
use recall_core::{Error, Result};
use recall_history::chats::{Chats, read_chats};
use recall_history::indexing::catch_up;
use recall_history::{Door, Request};
use recall_llm::keys::Keys;
use recall_search::embeddings::{self, Builtin, Dialect, Download, Embedder, Piece, Server};
use recall_store::index::{ChatFilter, IndexedChat};
use recall_store::vectors::{VectorModel, Vectors};
use serde::Serialize;

use crate::power;

const BATCH: usize = 32;
const OLLAMA: &str = "http://localhost:11434";
const HUB: &str = "https://huggingface.co";
/// The engine has other jobs, so it embeds only this long at a time.
const BACKGROUND_SPELL: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EmbedProgress<'a> {
    Downloading { model: &'a str },
    Chats { done: usize, total: usize },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Embedded {
    pub model: String,
    /// The chats that this run brought up to date.
    pub chats: usize,
    pub passages: usize,
}

/// Embeds whatever lacks vectors. From then on the engine keeps them up to date.
pub fn run(request: &Request, progress: &dyn Fn(EmbedProgress<'_>)) -> Result<Embedded> {
    let settings = request.config()?.embeddings;
    let embedder = embedder(request, &settings, Some(progress))?;
    // This also proves the model before the vectors of an earlier one are dropped.
    let dimensions = embedder.embed(&["Recall"])?.first().map_or(0, Vec::len) as u32;
    let model = VectorModel { identity: settings.identity(), dimensions };
    let vectors = Vectors::create(request.places())?;
    vectors.use_model(&model)?;
    catch_up(request)?;
    let pending = lacking_vectors(request, &vectors)?;
    Run { request, embedder, vectors, model, deadline: None }.embed(&pending, progress)
}

/// Deletes all vectors, which also stops the engine from making more.
pub fn delete(request: &Request) -> Result<()> {
    Vectors::delete(request.places())
}

/// Carries on for a moment with the model that [`run`] last used, if that is still the chosen one.
pub(crate) fn run_in_background(request: &Request) -> Result<()> {
    let Some(vectors) = Vectors::existing(request.places())? else { return Ok(()) };
    let settings = request.config()?.embeddings;
    let Some(model) = vectors.model()?.filter(|model| model.identity == settings.identity()) else { return Ok(()) };
    let pending = lacking_vectors(request, &vectors)?;
    if !pending.is_empty() && !power::must_wait(request, None)? {
        let embedder = embedder(request, &settings, None)?;
        let deadline = Some(Instant::now() + BACKGROUND_SPELL);
        Run { request, embedder, vectors, model, deadline }.embed(&pending, &|_| {})?;
    }
    Ok(())
}

/// The chats that may be embedded and are not up to date, newest first, each with the seq to go on from.
pub(crate) fn lacking_vectors(request: &Request, vectors: &Vectors) -> Result<Vec<(IndexedChat, u32)>> {
    let (progress, all) = (vectors.progress()?, ChatFilter { subagents: true, ..ChatFilter::default() });
    let chats = Chats::read(Door::to_model(request, Purpose::Choice)?, |index| index.chats(&all))?;
    let lacking = |chat: IndexedChat| {
        let done = progress.get(&chat.key).copied().unwrap_or(0);

        (done < chat.events).then_some((chat, done))
    };
    Ok(chats.into_iter().filter_map(lacking).collect())
}

/// The built-in model is downloaded, and a busy server waited for, only if there is a `progress` to tell.
pub(crate) fn embedder(
    request: &Request,
    settings: &Embeddings,
    progress: Option<&dyn Fn(EmbedProgress<'_>)>,
) -> Result<Box<dyn Embedder>> {
    let unset = |key: &str| {
        Error::failed(format!("[embeddings] in config.toml has no `{key}`"))
            .hint("an openai-compatible provider needs `name` and `base_url`")
    };
    let model = settings.model().ok_or_else(|| unset("name"))?;
    let (dialect, default_url) = match settings.provider {
        EmbeddingProvider::Builtin => return Ok(Box::new(builtin(request, model, progress)?)),
        EmbeddingProvider::Ollama => (Dialect::Ollama, Some(OLLAMA)),
        EmbeddingProvider::OpenaiCompatible => (Dialect::OpenAi, None),
    };
    let url = settings.base_url.as_deref().or(default_url).ok_or_else(|| unset("base_url"))?;
    let keys = Keys::new(request.environment(), request.places());
    let key = settings.api_key.as_ref().map(|source| keys.read(source, "embeddings")).transpose()?;
    let server = Server::new(dialect, url, model, key)?;
    Ok(Box::new(if progress.is_some() { server } else { server.in_a_hurry() }))
}

fn builtin(request: &Request, model: &str, progress: Option<&dyn Fn(EmbedProgress<'_>)>) -> Result<Builtin> {
    let running = std::env::current_exe()?;
    // macOS names the link by which a program was started.
    let program = Builtin::program_beside(&dunce::canonicalize(&running).unwrap_or(running));
    if model.starts_with('~') || std::path::Path::new(model).is_absolute() {
        return Builtin::start(&program, &request.environment().expand(model), None);
    }
    let name = if model.contains('/') { model.to_owned() } else { format!("sentence-transformers/{model}") };
    let folder = request.places().data.join("models").join(name.replace(['/', '\\', ':'], "--"));
    let hub = request.environment().variable("HF_ENDPOINT").and_then(|hub| hub.to_str()).unwrap_or(HUB);
    let on_start = || progress.into_iter().for_each(|tell| tell(EmbedProgress::Downloading { model: &name }));
    Builtin::start(&program, &folder, progress.map(|_| Download { hub, name: &name, on_start: &on_start }))
}

struct Run<'a> {
    request: &'a Request,
    embedder: Box<dyn Embedder>,
    vectors: Vectors,
    model: VectorModel,
    deadline: Option<Instant>,
}

impl Run<'_> {
    fn embed(&self, pending: &[(IndexedChat, u32)], progress: &dyn Fn(EmbedProgress<'_>)) -> Result<Embedded> {
        let mut embedded = Embedded { model: self.model.identity.clone(), ..Embedded::default() };
        for (chat, from_seq) in pending.iter().take_while(|_| self.has_time()) {
            progress(EmbedProgress::Chats { done: embedded.chats, total: pending.len() });
            let events = Chats::read(Door::to_model(self.request, Purpose::Choice)?, |index| index.events(chat.key))?;
            embedded.passages += self.embed_chat(chat, &events, *from_seq)?;
            embedded.chats += usize::from(!events.is_empty());
        }
        Ok(embedded)
    }

    fn has_time(&self) -> bool {
        self.deadline.is_none_or(|deadline| Instant::now() < deadline)
    }

    fn embed_chat(&self, chat: &IndexedChat, events: &[Event], from_seq: u32) -> Result<usize> {
        let mut passages = 0;
        let mut batch = Vec::new();
        for (event, seq) in events.iter().zip(0..).skip(from_seq as usize) {
            if !has_stand_in(event) {
                batch.extend(embeddings::pieces(event, seq));
            }
            if batch.len() >= BATCH || seq as usize + 1 == events.len() {
                passages += batch.len();
                if !self.store(chat, seq + 1, &std::mem::take(&mut batch))? || !self.has_time() {
                    break;
                }
            }
        }
        Ok(passages)
    }

    /// Gives whether the chat is still there.
    fn store(&self, chat: &IndexedChat, until_seq: u32, batch: &[Piece<'_>]) -> Result<bool> {
        let texts: Vec<&str> = batch.iter().map(|piece| piece.text).collect();
        let vectors = if texts.is_empty() { Vec::new() } else { self.embedder.embed(&texts)? };
        if vectors.iter().any(|vector| vector.len() != self.model.dimensions as usize) {
            return Err(
                Error::failed("the embedding model now gives vectors of another size").hint("run `recall embed`")
            );
        }
        self.vectors.add(&self.model, chat.key, until_seq, &embeddings::pack(batch, &vectors))?;
        // Forgetting takes a chat out of the index before it erases the vectors, so one of us erases these.
        let is_known = read_chats(self.request, |index| index.chat(chat.key))?.is_some();
        if !is_known {
            self.vectors.erase(&[chat.key])?;
        }
        Ok(is_known)
    }
}
