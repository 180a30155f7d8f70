//! All that a window can ask for. Each command forwards to `Api`, or to the app's own part of the desktop.

#[cfg(test)]
mod bindings;

use jiff::{Timestamp, ZonedDateTime};
use recall_core::config::{Amount, AppSettings, Preset, Rule, Situation};
use recall_core::{ChatId, Error, Result, VERSION};
use recall_engine::briefs::Receipt;
use recall_engine::bundles::ImportReport;
use recall_engine::chats::{ChatQuery, ChatView, ShowOptions};
use recall_engine::connections::*;
use recall_engine::coordination::*;
use recall_engine::cost::{CostQuery, CostReport};
use recall_engine::digests::Recap;
use recall_engine::indexing::IndexProgress;
use recall_engine::links::CommitSummary;
use recall_engine::memory::*;
use recall_engine::privacy::*;
use recall_engine::projects::ProjectActivity;
use recall_engine::search::{Audience, SearchRequest, SearchResults};
use recall_engine::sync::{SyncOptions, SyncReport, SyncStatus};
use recall_engine::{Api, Topic};
use serde::Serialize;
use tauri::{AppHandle, Manager, WebviewWindow};
use ts_rs::TS;

use crate::events::{self, Event};
use crate::glance::{self, Glance};
use crate::windows::{self, Destination, NextDestination};
use crate::{login, outside, shortcut, wizard};

/// Makes each line a Tauri command that runs off the main thread, and an entry of `Commands` in TypeScript.
macro_rules! commands {
    (|$api:ident, $app:ident, $window:ident| $(
        fn $name:ident($($argument:ident: $type:ty),*) -> $result:ty = $body:expr;
    )*) => {
        $(
            #[tauri::command(rename_all = "snake_case")]
            async fn $name(caller: WebviewWindow, $($argument: $type),*) -> Result<$result> {
                tauri::async_runtime::spawn_blocking(move || {
                    // Each body uses only some of these.
                    #[allow(unused_variables)]
                    let ($api, $app, $window) = (caller.state::<Api>(), caller.app_handle(), &caller);
                    $body
                })
                .await?
            }
        )*

        pub fn handler() -> impl Fn(tauri::ipc::Invoke) -> bool {
            tauri::generate_handler![$($name),*]
        }

        #[cfg(test)]
        fn declare(bindings: &mut bindings::Bindings) {
            $(
                let arguments = [$(format!("{}: {}", stringify!($argument), bindings.name::<$type>())),*];
                let result = bindings.name::<$result>();
                bindings.command(stringify!($name), &arguments, &result);
            )*
        }
    };
}

commands! { |api, app, window|
    // Now
    fn glance() -> Glance = glance::take(app);
    fn resolve(repo: String, file: String) -> Resolved = api.resolve(&repo, &file, now());
    fn overlap_changes(repo: String, file: String) -> Vec<FileChange> = api.overlap_changes(&repo, &file, now());
    fn changes(chat: String) -> ChatChanges = api.changes(&chat, now());
    fn commit_changes(chat: String, message: String) -> Vec<ChangesCommitted> =
        api.commit_changes(&chat, &message, now());
    fn undo_changes(chat: String) -> ChangesUndone = api.undo_changes(&chat, now());
    fn snapshots() -> Vec<Snapshot> = api.snapshots(now());
    fn restore_snapshot(id: i64, options: RestoreOptions) -> Restored = api.restore_snapshot(id, options, now());

    // Chats
    fn progress() -> Option<IndexProgress> = Ok(api.index_progress());
    fn search(request: SearchRequest) -> SearchResults = api.search(&request, &local_now());
    fn show(chat: String) -> ChatView = api.show(&chat, ShowOptions { tools: true }, local_now().time_zone());
    fn chat_length(chat: String) -> u32 = Ok(api.find_chat(&chat)?.events);
    fn recap(chat: String) -> Recap = api.recap(&chat);
    fn handoff(chat: String) -> String = Ok(api.handoff(&chat, now())?.text);
    fn rename(chat: String, title: String) -> () = api.rename(&chat, &title, now()).map(drop);
    fn receipts(chat: String) -> Vec<Receipt> = api.receipts(&chat, &local_now());
    fn mute_item(id: String, muted: bool) -> () = api.mute_item(&id, muted, &local_now()).map(drop);
    fn resume_chat(chat: String) -> () = outside::open_chat(&api, &chat, now());
    fn forget_preview(chat: String) -> ForgetPlan = api.forget_preview(&ForgetTarget::Chat(chat), &local_now());
    fn forget(chat: ChatId, notes: bool) -> () = forget_chat(&api, &[chat], notes);

    // Memory
    fn notes(query: NoteQuery) -> NoteList = api.notes(&query, &local_now());
    fn banks() -> NoteList = Ok(api.banks(Audience::Person, &local_now()));
    fn note(id: String) -> NoteView = api.note(&id, Audience::Person, &local_now());
    fn edit_note(id: String, body: String, revision: String) -> NoteView =
        api.edit_note(&id, &body, &revision, &local_now());
    fn add_rule(rule: NewRule) -> NoteView = api.add_rule(&rule, &local_now());
    fn delete_note(id: String) -> () = api.delete_memory(&id, &local_now());
    fn mute(target: String, muted: bool) -> NoteView = api.mute(&target, muted, &local_now());
    fn rule_evidence(note: String, rule: String) -> Option<RuleEvidence> = api.rule_evidence(&note, &rule, &local_now());
    fn note_history(limit: usize) -> Vec<NotesRevision> = api.note_history(None, limit, &local_now());
    fn dream() -> DreamReport = api.dream(&DreamOptions::default(), DreamWatch::LOG, &local_now());
    fn dreams(limit: u32) -> Vec<DreamReport> = api.dreams(limit);
    fn model_status() -> ModelStatus = api.model_status();
    fn model_offers() -> Vec<ModelOffer> = Ok(api.model_offers());
    fn preview_model(choice: ModelChoice) -> ModelView = api.preview_model(&choice);
    fn choose_model(choice: ModelChoice) -> Option<ModelTest> = api.choose_model(&choice);
    fn clear_model() -> () = api.clear_model();

    // Costs and projects
    fn cost(query: CostQuery) -> CostReport = api.cost(&query, &local_now());
    fn chat_commits(chat: String) -> Vec<CommitSummary> = api.chat_commits(&chat, &local_now());
    fn projects() -> Vec<ProjectActivity> = api.projects(12, &local_now());

    // Roots
    fn doctor() -> Vec<DoctorRow> = Ok(api.doctor(now()));
    fn setup(choices: SetupChoices, dry_run: bool) -> SetupPlan = api.setup(&choices, dry_run);
    fn python_history() -> Option<ImportReport> = Ok(wizard::python_history(&api, &local_now())?.map(|plan| plan.report));
    fn finish_setup(answers: wizard::WizardAnswers) -> wizard::SetupOutcome =
        wizard::finish(&api, &answers, &local_now())
            .inspect(|_| events::send(app, Event::Changed(Topic::Settings)));
    fn skip_setup() -> () = wizard::mark_done(&api);
    fn connect(root: String, repoint: bool, dry_run: bool) -> ConnectionReport =
        api.install(&InstallRequest { roots: vec![root], repoint, dry_run, ..InstallRequest::default() });
    fn disconnect(root: String, dry_run: bool) -> ConnectionReport =
        api.uninstall(&UninstallRequest { roots: vec![root], dry_run, ..UninstallRequest::default() });

    // Privacy
    fn private_spans() -> Vec<PrivateSpan> = api.private_spans(now());
    fn private_on(target: PrivateTarget) -> Vec<PrivateSpan> =
        api.private_on(&target, PrivateMode::Full, None, &local_now());
    fn private_off(target: PrivateTarget) -> Vec<PrivateSpan> = api.private_off(Some(&target), now());
    fn pause(length: Option<String>) -> () = api.pause(length.as_deref(), &local_now());
    fn unpause() -> () = api.unpause(now());
    fn held_passages() -> Vec<HeldPassage> = api.held_passages(&ChatQuery::default(), &local_now());
    fn release_held(chat: String, seq: u32) -> u32 = api.release_held(&chat, Some(seq), now());

    // Settings
    fn settings() -> Settings = Settings::read(&api, app);
    fn coordination_rules() -> CoordinationRules = api.coordination_rules();
    fn apply_preset(preset: Preset) -> () = api.apply_preset(preset);
    fn set_rule(situation: Situation, rule: Rule) -> () = api.set_rule(situation, rule);
    fn set_autopilot(on: bool) -> () = api.set_autopilot(on);
    fn set_login(on: bool) -> () = login::set(api.environment(), on);
    fn set_notifications(on: bool) -> () = api.set_config(&["app"], "notifications", on);
    fn set_nightly(on: bool) -> () = api.set_config(&["dream"], "nightly", on);
    fn set_budget(usd: Amount) -> () = api.set_config(&["dream"], "max_usd", usd.get());
    fn set_shortcut(keys: String) -> () =
        shortcut::set(app, &keys).and_then(|()| api.set_config(&["app"], "shortcut", keys));

    // Machines
    fn sync_status() -> SyncStatus = api.sync_status();
    fn sync() -> SyncReport = api.sync(SyncOptions::default(), &local_now(), &mut |_| {});

    // The desktop
    fn about() -> About = Ok(About::of(&api));
    fn open_main(destination: Destination) -> () = windows::open_main(app, Some(destination));
    fn take_destination() -> Option<Destination> = Ok(app.state::<NextDestination>().take());
    fn open_setup() -> () = windows::open_setup(app);
    fn close_window() -> () = windows::close(window);
    fn open_link(address: String) -> () = outside::open_link(&address);
}

/// The notes go first, so that the chat is still there to try again with if they cannot be changed.
fn forget_chat(api: &Api, chats: &[ChatId], with_notes: bool) -> Result<()> {
    if with_notes {
        api.forget_in_notes(chats, &local_now())?;
    }
    api.forget(chats, None, now())
}

fn now() -> Timestamp {
    Timestamp::now()
}

fn local_now() -> ZonedDateTime {
    ZonedDateTime::now()
}

#[derive(Serialize, TS)]
struct Settings {
    app: AppSettings,
    autopilot: bool,
    login: bool,
    /// Why the shortcut in config.toml does not work.
    shortcut_problem: Option<Error>,
}

impl Settings {
    fn read(api: &Api, handle: &AppHandle) -> Result<Self> {
        let app = api.config()?.app;
        let shortcut_problem = shortcut::set(handle, &app.shortcut).err();
        Ok(Self { app, shortcut_problem, autopilot: api.autopilot_is_on(), login: login::is_on(api.environment())? })
    }
}

#[derive(Serialize, TS)]
struct About {
    version: &'static str,
    home: std::path::PathBuf,
    config: std::path::PathBuf,
}

impl About {
    fn of(api: &Api) -> Self {
        Self { version: VERSION, home: api.environment().home.clone(), config: api.places().config() }
    }
}
