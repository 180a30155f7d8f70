//! Follows the editor's database, which can hold gigabytes. It notes no times of change, but a row that is written
//! again gets a higher row number, and both that number and a value's length can be had without reading the value.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use recall_core::{Agent, ChatId, Result};
use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::header::Header;
use super::workspaces;
use crate::reading::database::Database;
use crate::reading::edits::{differing, marked};
use crate::reading::intake::{Intake, identity};
use crate::reading::json::{Json, Parser};

const VALUE: &str = "SELECT value FROM cursorDiskKV WHERE key = ?1";
/// How many parents up a chat's folder is looked for.
const LONGEST_LINEAGE: usize = 16;

#[derive(Default, Serialize, Deserialize)]
struct Position {
    last_row: i64,
    /// For each chat, a hash of its header's row number and length.
    headers: BTreeMap<String, u64>,
    /// For each chat, the bubbles that were still being written.
    unsettled: BTreeMap<String, BTreeSet<String>>,
}

pub fn read(intake: &mut Intake<'_>, position: Option<&str>) -> Result<String> {
    const HEADERS: &str = "SELECT substr(key, 14) AS id, rowid AS row, octet_length(value) AS length FROM cursorDiskKV
        WHERE key > 'composerData:' AND key < 'composerData;'";
    const GROWN: &str =
        "SELECT DISTINCT substr(key, 10, instr(substr(key, 10), ':') - 1) AS id FROM cursorDiskKV NOT INDEXED
        WHERE rowid > ?1 AND key LIKE 'bubbleId:%'";
    let database = Database::open(intake.path)?;
    if !database.has_table("cursorDiskKV")? {
        return Ok(String::new());
    }
    let last_row = database.number("SELECT max(rowid) FROM cursorDiskKV")?;
    let last = position.and_then(|position| serde_json::from_str::<Position>(position).ok());
    let mut last = last.filter(|last| last.last_row <= last_row).unwrap_or_default();
    let mut next = Position { last_row, ..Position::default() };

    let mut changed: BTreeSet<_> = last.unsettled.keys().cloned().collect();
    database.rows(intake, HEADERS, [], |_, row| {
        let (id, mark) = (row.get("id").text().into_owned(), identity(&[row.raw()]));
        if last.headers.get(&id) != Some(&mark) {
            changed.insert(id.clone());
        }
        next.headers.insert(id, mark);
        Ok(())
    })?;
    intake.holds(next.headers.keys().cloned());
    if last.last_row > 0 {
        database.rows(intake, GROWN, [last.last_row], |_, row| {
            changed.extend(row.get("id").string());
            Ok(())
        })?;
    }

    let path = intake.path;
    let workspaces = LazyCell::new(|| workspaces::folders(path, &database));
    for id in changed {
        let is_known = last.headers.contains_key(&id);
        let composer = Composer {
            database: &database,
            since: if is_known { last.last_row } else { 0 },
            unsettled: last.unsettled.remove(&id).unwrap_or_default(),
            chat: ChatId::new(Agent::Cursor, &*id),
        };
        let unsettled = composer.read(intake, |id| workspaces.get(id).cloned())?;
        next.unsettled.extend((!unsettled.is_empty()).then_some((id, unsettled)));
    }
    Ok(serde_json::to_string(&next)?)
}

/// One chat of the editor.
struct Composer<'a> {
    database: &'a Database,
    chat: ChatId,
    since: i64,
    unsettled: BTreeSet<String>,
}

impl Composer<'_> {
    /// Keeps what is new, and returns the bubbles to look at again.
    fn read(&self, intake: &mut Intake<'_>, workspace: impl Fn(&str) -> Option<String>) -> Result<BTreeSet<String>> {
        let (text, mut parser) = (self.header(self.chat.native())?, Parser::default());
        let header = match parser.parse(&text) {
            Ok(header) => header,
            Err(flaw) => {
                intake.skip(flaw);
                Json::default()
            }
        };
        let bubbles = self.changed_bubbles(intake, header)?;
        if bubbles.is_empty() && !header.get("conversation").first().exists() && self.since == 0 {
            return Ok(BTreeSet::new());
        }
        let info = header.get("subagentInfo");
        let subagent_type = info.get("subagentTypeName").string();
        let seed = header.get("sideChatSeedTurnCount").or(info.get("sideChatSeedTurnCount"));
        let described = Header {
            title: header.get("name").string(),
            folder: self.folder(workspace)?,
            parent: info.get("parentComposerId").string(),
            is_side_chat: subagent_type.as_deref() == Some("side-chat") || seed.exists(),
            subagent_type,
            created: header.get("createdAt").time(),
        };
        described.keep(intake, &self.chat)?;
        let mut model = header.at(&["modelConfig", "modelName"]).string();
        let mut keep = |intake: &mut Intake<'_>, place: &str, bubble: Json<'_>, is_last: bool| {
            if described.is_side_chat && self.is_copy(bubble, &described)? {
                return Ok(());
            }
            model = bubble.at(&["modelInfo", "modelName"]).string().or(model.take());
            let shown = time_of(bubble).or(header.get("lastUpdatedAt").time().filter(|_| is_last));
            self.keep(intake, place, bubble, shown)?;
            self.keep_tokens(intake, place, bubble, model.as_deref())
        };
        let inline = header.get("conversation");
        let count = inline.items().count();
        for (index, bubble) in inline.items().enumerate() {
            keep(intake, &index.to_string(), bubble, index + 1 == count)?;
        }

        let mut unsettled = BTreeSet::new();
        let mut parser = Parser::default();
        for (index, id) in bubbles.iter().enumerate() {
            let text =
                self.database.text(VALUE, [format!("bubbleId:{}:{id}", self.chat.native())])?.unwrap_or_default();
            let bubble = parser.lenient(&text);
            let is_streaming = index + 1 == bubbles.len() && header.get("status").word() == "generating";
            if is_settled(bubble) && !(is_streaming && bubble.get("type").count() == 2) {
                keep(intake, id, bubble, index + 1 == bubbles.len())?;
            } else {
                unsettled.insert(id.clone());
            }
        }
        Ok(unsettled)
    }

    /// Whether a side chat has this bubble from its parent.
    fn is_copy(&self, bubble: Json<'_>, side_chat: &Header) -> Result<bool> {
        /// A chat's first prompt may be dated just before the chat.
        const SLACK: SignedDuration = SignedDuration::from_secs(2);
        let is_older =
            time_of(bubble).zip(side_chat.created).is_some_and(|(at, created)| created.duration_since(at) > SLACK);
        let original =
            format!("bubbleId:{}:{}", side_chat.parent.as_deref().unwrap_or_default(), bubble.get("bubbleId").word());
        Ok(is_older || self.database.text(VALUE, [original])?.is_some())
    }

    fn header(&self, id: &str) -> Result<String> {
        Ok(self.database.text(VALUE, [format!("composerData:{id}")])?.unwrap_or_default())
    }

    fn folder(&self, workspace: impl Fn(&str) -> Option<String>) -> Result<Option<String>> {
        let (mut id, mut parser) = (self.chat.native().to_owned(), Parser::default());
        for _ in 0..LONGEST_LINEAGE {
            let text = self.header(&id)?;
            let header = parser.lenient(&text);
            let own = header.at(&["workspaceIdentifier", "uri", "fsPath"]).string();
            // Asking the workspaces opens a database for each, which a chat that was read before should not pay for.
            let folder = if self.since == 0 || own.is_none() { workspace(&id).or(own) } else { own };
            match header.at(&["subagentInfo", "parentComposerId"]).string() {
                Some(parent) if folder.is_none() => id = parent,
                _ => return Ok(folder),
            }
        }
        Ok(None)
    }

    /// The ids of the bubbles to read, in order. The header lists only some of a long chat's; their times place the rest.
    fn changed_bubbles(&self, intake: &mut Intake<'_>, header: Json<'_>) -> Result<Vec<String>> {
        const BUBBLES: &str = "SELECT substr(key, length(?1) + 2) AS id, value AS data FROM cursorDiskKV
            WHERE key > ?1 || ':' AND key < ?1 || ';'
                AND (+rowid > ?2 OR substr(key, length(?1) + 2) IN (SELECT value FROM json_each(?3)))
            ORDER BY +rowid";
        let mut changed: Vec<(String, Option<Timestamp>)> = Vec::new();
        let parameters =
            params![format!("bubbleId:{}", self.chat.native()), self.since, serde_json::to_string(&self.unsettled)?];
        self.database.rows(intake, BUBBLES, parameters, |_, row| {
            changed.push((row.get("id").text().into_owned(), time_of(row.get("data"))));
            Ok(())
        })?;
        let listed = header.get("fullConversationHeadersOnly").items().map(|entry| entry.get("bubbleId").word());
        let places: HashMap<_, _> = listed.zip(0..).collect();
        changed.sort_by_key(|(id, at)| (places.get(&**id).copied().unwrap_or(usize::MAX), *at));
        // A listed bubble counts as no earlier than the one before it, so that sorting by time keeps the listed order.
        let mut latest = None;
        for (_, at) in changed.iter_mut().filter(|(id, _)| places.contains_key(&**id)) {
            latest = latest.max(*at);
            *at = latest;
        }
        changed.sort_by_key(|(id, at)| (at.is_none() && !places.contains_key(&**id), *at));
        Ok(changed.into_iter().map(|(id, _)| id).collect())
    }

    fn keep(&self, intake: &mut Intake<'_>, place: &str, bubble: Json<'_>, shown: Option<Timestamp>) -> Result<()> {
        let (text, tool) = (bubble.get("text"), bubble.get("toolFormerData"));
        if text.word().is_empty() && !tool.get("name").exists() {
            return Ok(());
        }
        let diff = serde_json::to_string(&self.diff(tool)?)?;
        let record = format!(r#"{{"type":"bubble","at":{},"diff":{diff},"bubble":{}}}"#, json!(shown), bubble.raw());
        let id = bubble.get("bubbleId").string().unwrap_or_else(|| place.to_owned());
        intake.keep_built(&self.chat, identity(&[&id, text.word()]), time_of(bubble), &record)
    }

    /// A turn's tokens are added to its last bubble after the text. Cursor 3 leaves them at zero.
    fn keep_tokens(&self, intake: &mut Intake<'_>, place: &str, bubble: Json<'_>, model: Option<&str>) -> Result<()> {
        let counts = bubble.get("tokenCount");
        let [input, output] = ["inputTokens", "outputTokens"].map(|key| counts.get(key).count());
        if input == 0 && output == 0 {
            return Ok(());
        }
        let (id, at) = (bubble.get("bubbleId").string().unwrap_or_else(|| place.to_owned()), time_of(bubble));
        let record = json!({"type": "tokens", "id": id, "at": at, "model": model, "input": input, "output": output});
        intake.keep_built(&self.chat, identity(&[&id, counts.raw()]), at, &record.to_string())
    }

    /// The change that an edit made. Its result names two whole files, which are rows of their own.
    fn diff(&self, tool: Json<'_>) -> Result<Option<String>> {
        let (result, mut parser) = (tool.get("result").embedded(), Parser::default());
        let result = parser.lenient(&result);
        let content =
            |key| result.get(key).string().map_or(Ok(Some(String::new())), |id| self.database.text(VALUE, [id]));
        if !result.get("afterContentId").exists() {
            return Ok(None);
        }
        Ok(content("beforeContentId")?.zip(content("afterContentId")?).map(|(before, after)| {
            let [old, new] = [&before, &after].map(|text| text.lines().collect::<Vec<_>>());
            let hunk = |(removed, added): (Range<usize>, Range<usize>)| {
                let header = format!("@@ -{} +{} @@\n", removed.start + 1, added.start + 1);
                header + &marked('-', &old[removed]) + &marked('+', &new[added])
            };
            differing(&old, &new).into_iter().map(hunk).collect()
        }))
    }
}

/// An old bubble has only the times of its request. `clientStartTime` is left out, as it can count from the editor's start.
fn time_of(bubble: Json<'_>) -> Option<Timestamp> {
    let timing = bubble.get("timingInfo").any(&["clientEndTime", "clientSettleTime", "clientRpcSendTime"]);
    bubble.any(&["createdAt", "timestamp"]).time().or(timing.time())
}

fn is_settled(bubble: Json<'_>) -> bool {
    let tool = bubble.get("toolFormerData");
    !tool.get("name").exists() || matches!(tool.get("status").word(), "completed" | "error" | "cancelled")
}
