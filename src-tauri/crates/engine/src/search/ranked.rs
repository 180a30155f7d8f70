//! Search by words: the index ranks the chats, and snippets are cut for the few that are listed.

use itertools::Itertools;
use recall_core::access::is_stand_in;
use recall_core::event::Event;
use recall_core::failure::failures;
use recall_core::{Audience, Context, Result};
use recall_history::indexing;
use recall_search::snippet::{self, Highlighter};
use recall_search::{Hit, Passage, PassageKind, Query, RankedChat, Ranking, Respelling, Scope, Searcher};
use recall_store::index::{ChatKey, ChunkKey, IndexedChat, Labels};

use super::found::MOST_HITS;
use super::{Correction, FoundChat, Search, SearchHit, SearchMode, SearchResults, SearchRole};

/// About what the best chat scores in the full text.
const WHOLE_QUERY_SCORE: f32 = 3.0;

impl Search<'_> {
    pub(super) fn by_rank(&self) -> Result<SearchResults> {
        let notice = |notice: &str| Ok(SearchResults { notices: vec![notice.to_owned()], ..SearchResults::default() });
        let mut queries: Vec<_> = self.asked.phrasings().map(|text| Query::new(text, self.request.zone())).collect();
        if queries.iter().all(Query::is_empty) {
            let remedy = match self.request.audience() {
                Audience::Person => "Add a word, or search with --regex.",
                _ => "Add a word.",
            };
            return notice(&format!("Punctuation and the commonest words are not indexed. {remedy}"));
        }
        let Some(searcher) = self.searcher()? else {
            return notice("The search index is still being built. Try again in a moment.");
        };
        if self.asked.as_you_type && !self.asked.query.ends_with(char::is_whitespace) {
            searcher.complete(&mut queries[0])?;
        }
        let unsearchable = self.unsearchable(&queries)?;
        let respellings = if unsearchable.is_empty() { searcher.respell(&mut queries[0])? } else { Vec::new() };

        let admitted = self.admitted()?;
        let admits = |key| admitted.as_ref().is_none_or(|keys| keys.contains(&ChatKey(key)));
        let kinds: Vec<_> = PassageKind::ALL.into_iter().filter(|kind| self.wants(*kind)).collect();
        let mut scope = Scope { admits: &admits, kinds: &kinds, chats: self.asked.limit().saturating_mul(2) };
        let meaning = self.meaning(&kinds)?;
        let mut highlighter = Highlighter::new(&queries);
        loop {
            let rankings = queries.iter().map(|query| searcher.rank(query, scope)).collect::<Result<Vec<_>>>();
            let rankings = rankings.context("cannot read the search index").hint("run `recall index --rebuild`")?;
            let latest = Ranking::of(unsearchable.iter().filter(|it| admits(it.chat)).cloned().collect(), false);
            let ranking = meaning.add_to(Ranking::sum(rankings.into_iter().chain([latest])), scope);
            let chats = self.list(&ranking.chats, &mut highlighter)?;
            // Subagents, exclusions and held text can leave the best candidates short of the limit.
            if chats.len() == self.asked.limit() || !ranking.has_more {
                let corrections = corrections(respellings, &highlighter);
                return Ok(SearchResults { chats, corrections, notices: Vec::from_iter(meaning.notice) });
            }
            scope.chats = scope.chats.saturating_mul(8);
        }
    }

    /// The matches in what a read-only data folder kept from the full text. With no counts of words to weigh them by,
    /// a chat scores by the share of the query that its best passage has.
    fn unsearchable(&self, queries: &[Query]) -> Result<Vec<RankedChat>> {
        let (mut highlighter, mut found) = (Highlighter::new(queries), Vec::new());
        let words = self.asked.query.split_whitespace().count().max(1);
        for (chunk, chat, first_seq) in self.index.unsearchable_chunks()? {
            for (event, seq) in self.index.events_in(chunk, 0)?.zip(first_seq..) {
                for Passage { kind, text } in Passage::all_of(&event).filter(|passage| self.wants(passage.kind)) {
                    let terms = highlighter.marks(text).iter().map(|mark| mark.term).unique().count();
                    found.extend((terms > 0).then_some((chat.0, (terms, Hit { chunk: Some(chunk.0), seq, kind }))));
                }
            }
        }
        let rank = |(chat, mut hits): (i64, Vec<(usize, Hit)>)| {
            hits.sort_by_key(|(terms, _)| std::cmp::Reverse(*terms));
            let (score, matches) = (WHOLE_QUERY_SCORE * hits[0].0.min(words) as f32 / words as f32, hits.len());
            RankedChat {
                chat,
                score,
                matches,
                hits: hits.into_iter().map(|(_, hit)| hit).collect(),
                ..RankedChat::default()
            }
        };
        Ok(found.into_iter().into_group_map().into_iter().map(rank).collect())
    }

    /// An index that is missing, outdated or damaged is first built again.
    fn searcher(&self) -> Result<Option<Searcher>> {
        let open = || Searcher::open(&self.request.places().full_text());
        match open() {
            Ok(Some(searcher)) => Ok(Some(searcher)),
            _ => indexing::scan_briefly(self.request).and_then(|()| open()),
        }
    }

    fn wants(&self, kind: PassageKind) -> bool {
        let role = match kind {
            PassageKind::Title => None,
            PassageKind::Prompt => Some(SearchRole::User),
            PassageKind::Reply => Some(SearchRole::Assistant),
            _ => Some(SearchRole::Tool),
        };
        let is_failure = matches!(kind, PassageKind::FailedCommand | PassageKind::Error);
        (is_failure || self.asked.mode != SearchMode::Errors) && (self.asked.role.is_none() || self.asked.role == role)
    }

    fn list(&self, ranked: &[RankedChat], highlighter: &mut Highlighter) -> Result<Vec<FoundChat>> {
        let mut chats: Vec<FoundChat> = Vec::new();
        for ranked in ranked {
            // For a moment the full text may know a chat that has just been forgotten.
            let Some(chat) = self.index.chat(ChatKey(ranked.chat))? else { continue };
            let Some(top) = self.listed_under(&chat)? else { continue };
            if chats.len() == self.asked.limit() && chats.iter().all(|found| found.chat_id != top.id) {
                continue;
            }
            let mut hits = self.hits(&chat, &ranked.hits, highlighter)?;
            if let Some(seq) = ranked.nearest {
                hits.splice(..0, self.hit_by_meaning(&chat, seq, highlighter)?);
            }
            let is_labelled = ranked.hits.iter().any(|hit| hit.chunk.is_none());
            let title = if is_labelled { self.label_snippet(&chat, highlighter)? } else { None };
            if (!hits.is_empty() || title.is_some())
                && let Some(found) = self.entry(&mut chats, &top)
            {
                found.snippet = title.unwrap_or_default();
                found.add(ranked.matches, hits);
            }
        }
        Ok(chats)
    }

    /// The match in a chat's title, or else in the card that a model wrote about it.
    fn label_snippet(&self, chat: &IndexedChat, highlighter: &mut Highlighter) -> Result<Option<String>> {
        let Labels { headline, prose, .. } = self.index.labels(chat.key)?;
        let texts =
            [Some(chat.heading()).filter(|it| !is_stand_in(it)), self.index.own_title(chat.key)?, prose, headline];
        Ok(texts.into_iter().flatten().find_map(|text| marked_snippet(&text, highlighter)))
    }

    fn hits(&self, chat: &IndexedChat, places: &[Hit], highlighter: &mut Highlighter) -> Result<Vec<SearchHit>> {
        let mut hits: Vec<SearchHit> = Vec::new();
        for place in places {
            let Some(key) = place.chunk.filter(|_| hits.len() < MOST_HITS) else { continue };
            let event = self.index.event_at(ChunkKey(key), place.seq)?;
            let hit = event.and_then(|event| hit(chat, &event, place, highlighter));
            hits.extend(
                hit.filter(|hit| hits.iter().all(|other| other.seq != hit.seq && other.snippet != hit.snippet)),
            );
        }
        if self.asked.mode == SearchMode::Errors && !hits.is_empty() {
            let failures = failures(&self.index.events(chat.key)?);
            for hit in &mut hits {
                hit.failure = failures.iter().find(|failure| failure.seq == hit.seq).cloned();
            }
        }
        Ok(hits)
    }

    fn hit_by_meaning(&self, chat: &IndexedChat, seq: u32, highlighter: &mut Highlighter) -> Result<Option<SearchHit>> {
        Ok(self.index.events(chat.key)?.get(seq as usize).and_then(|event| {
            let text = Passage::all_of(event).next()?.text;
            let snippet = snippet::cut(text, &highlighter.marks(text), snippet::WIDTH);
            Some(SearchHit { chat_id: chat.id.clone(), seq, role: SearchRole::of(event)?, snippet, failure: None })
        }))
    }
}

/// Gives nothing if the passage shows no match, as when it is withheld.
fn hit(chat: &IndexedChat, event: &Event, place: &Hit, highlighter: &mut Highlighter) -> Option<SearchHit> {
    let texts: Vec<_> =
        Passage::all_of(event).filter(|passage| passage.kind == place.kind).map(|passage| passage.text).collect();
    let snippet = marked_snippet(&texts.join(" … "), highlighter)?;
    Some(SearchHit { chat_id: chat.id.clone(), seq: place.seq, role: SearchRole::of(event)?, snippet, failure: None })
}

fn marked_snippet(text: &str, highlighter: &mut Highlighter) -> Option<String> {
    let marks = highlighter.marks(text);
    (!marks.is_empty()).then(|| snippet::cut(text, &marks, snippet::WIDTH))
}

fn corrections(respellings: Vec<Respelling>, highlighter: &Highlighter) -> Vec<Correction> {
    let correction = |Respelling { typed, term }| Correction {
        typed,
        used: highlighter.spelling_of(&term).map_or(term, str::to_owned),
    };
    respellings.into_iter().map(correction).collect()
}
