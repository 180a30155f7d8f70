//! `recall context create|list|show|update|undo|import|export|delete`

mod print;

use std::io::Write;
use std::path::PathBuf;

use itertools::Itertools;
use jiff::ZonedDateTime;
use recall_core::{Context, Error, Result, text};
use recall_engine::Api;
use recall_engine::chats::ChatQuery;
use recall_engine::memory::NoteView;
use recall_engine::memory::banks::{BankDraft, BankEdit, BankRequest, Focus, Preset};

use super::memory::{audience, warn_of};
use crate::terminal;

const CHATS_TO_PICK_FROM: u32 = 40;
const DRAFTING: [&str; 5] = ["session", "pick", "source", "model", "no_model"];

#[derive(clap::Subcommand)]
pub enum BankCommand {
    /// Make a context bank from chats, from a repository or from nothing
    Create {
        /// What you will call it
        name: String,
        /// Start it empty, and write it yourself
        #[arg(long, conflicts_with_all = DRAFTING, conflicts_with_all = ["focus", "focus_preset"])]
        blank: bool,
        #[command(flatten)]
        drafting: Drafting,
        #[command(flatten)]
        review: Review,
    },
    /// List the context banks
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a bank with its sources
    Show(Named),
    /// Change a bank's words, or draft it again from its sources or from new ones
    Update {
        /// The bank's name or id
        name: String,
        /// Replace the one place that says OLD; this needs no model
        #[arg(long, num_args = 2, value_names = ["OLD", "NEW"], allow_hyphen_values = true, conflicts_with_all = DRAFTING)]
        replace: Vec<String>,
        /// Add a line in your own words
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with_all = DRAFTING)]
        add: Vec<String>,
        #[command(flatten)]
        drafting: Drafting,
        #[command(flatten)]
        review: Review,
    },
    /// Take back a bank's last change, or its deletion
    Undo(Named),
    /// Make a bank from an exported one, or from any Markdown file
    Import {
        /// A Markdown file
        file: PathBuf,
        /// What to call it, in place of its title or the file's name
        #[arg(long)]
        name: Option<String>,
        /// Replace a bank that has the same name
        #[arg(long)]
        overwrite: bool,
        #[command(flatten)]
        review: Review,
    },
    /// Print a bank as a Markdown file that `import` takes
    Export {
        #[command(flatten)]
        bank: Named,
        /// Write it to this file, which must not exist
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Delete a bank; `undo` brings it back
    Delete {
        #[command(flatten)]
        bank: Named,
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(clap::Args)]
pub struct Named {
    /// The bank's name or id
    name: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
pub struct Drafting {
    /// Read this chat; repeat it for several
    #[arg(long, visible_alias = "chat", value_name = "CHAT", value_delimiter = ',')]
    session: Vec<String>,
    /// Choose among the latest chats, as `create` does when it is given no source
    #[arg(long)]
    pick: bool,
    /// Read the tracked files of this repository, or of this folder in one
    #[arg(long, value_name = "FOLDER")]
    source: Option<PathBuf>,
    /// What to keep, in 15 lines and 150 words: durable (the default), task or decisions
    #[arg(long, value_name = "PRESET")]
    focus_preset: Option<Preset>,
    /// What to keep, in your own words
    #[arg(long, value_name = "TEXT", conflicts_with = "focus_preset")]
    focus: Option<Focus>,
    /// Draft with this model, in place of the chosen one
    #[arg(long, value_name = "SPEC")]
    model: Option<String>,
    /// Pick sentences from the sources, and send nothing anywhere
    #[arg(long, conflicts_with = "model")]
    no_model: bool,
}

#[derive(clap::Args)]
pub struct Review {
    /// Do not ask before sending or saving
    #[arg(long, short)]
    yes: bool,
    /// Show what would be sent, or else the draft, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(api: &Api, command: BankCommand) -> Result<()> {
    let now = &ZonedDateTime::now();
    let audience = audience(api, now)?;
    let show = |bank: &NoteView, json| if json { terminal::print_json(bank) } else { print::bank(api, bank) };
    match command {
        BankCommand::Create { name, blank: true, review, .. } => {
            save(api, api.draft_blank_bank(&name, now)?, &Review { yes: true, ..review }, now)
        }
        BankCommand::Create { name, mut drafting, review, .. } => {
            drafting.pick |= drafting.session.is_empty() && drafting.source.is_none();
            draft(api, &drafting.request(api, name, false, now)?, &review, now)
        }
        BankCommand::Update { name, replace, add, drafting, review } if replace.is_empty() && add.is_empty() => {
            draft(api, &drafting.request(api, name, true, now)?, &review, now)
        }
        BankCommand::Update { name, replace, add, drafting, review } => {
            let edit = BankEdit { replace: replace.into_iter().tuples().collect(), add, focus: drafting.focus() };
            save(api, api.draft_bank_edit(&name, &edit, now)?, &Review { yes: true, ..review }, now)
        }
        BankCommand::Import { file, name, overwrite, review } => {
            save(api, api.draft_bank_import(&file, name.as_deref(), overwrite, now)?, &review, now)
        }
        BankCommand::List { json } => {
            let list = api.banks(audience, now);
            warn_of(api, &list.problems);
            if json { terminal::print_json(&list.notes) } else { print::list(&list.notes) }
        }
        BankCommand::Show(Named { name, json }) => show(&api.bank(&name, audience, now)?, json),
        BankCommand::Undo(Named { name, json }) => show(&api.undo_bank(&name, now)?, json),
        BankCommand::Export { bank, output } => export(api, &bank, output, now),
        BankCommand::Delete { bank: Named { name, json }, yes } => {
            let bank = api.bank(&name, audience, now)?;
            // A closed pipe would end the command as a success, with nothing deleted.
            let _ = show(&bank, json);
            terminal::confirm("Delete this bank?", yes)?;
            api.delete_bank(&bank.id, now)?;
            terminal::notice(format!("Deleted. `recall context undo {}` brings it back.", bank.id));
            Ok(())
        }
    }
}

impl Drafting {
    fn focus(&self) -> Option<Focus> {
        self.focus.clone().or(self.focus_preset.map(Focus::Preset))
    }

    fn request(self, api: &Api, name: String, is_update: bool, now: &ZonedDateTime) -> Result<BankRequest> {
        let focus = self.focus();
        let Self { session: mut chats, source: repository, model, no_model, .. } = self;
        if self.pick {
            chats.extend(pick(api, now)?);
        }
        Ok(BankRequest { name, is_update, chats, repository, focus, model, no_model })
    }
}

fn pick(api: &Api, now: &ZonedDateTime) -> Result<Vec<String>> {
    let unchosen = || Error::invalid("no source is chosen").hint("add --session CHAT, --source FOLDER or --blank");
    if !terminal::is_interactive() {
        return Err(unchosen());
    }
    super::index::catch_up(api)?;
    let chats = api.recent(&ChatQuery { limit: Some(CHATS_TO_PICK_FROM), ..ChatQuery::default() }, now)?;
    if chats.is_empty() {
        return Err(unchosen().cause("there is no chat to choose from"));
    }
    let picker = dialoguer::MultiSelect::new().with_prompt("Which chats? Space marks one, and Enter goes on");
    let picked = picker.items(chats.iter().map(print::chat)).report(false).interact_opt()?;
    let picked = picked.filter(|picked| !picked.is_empty()).ok_or_else(unchosen)?;
    Ok(picked.into_iter().map(|at| chats[at].chat_id.to_string()).collect())
}

fn draft(api: &Api, request: &BankRequest, review: &Review, now: &ZonedDateTime) -> Result<()> {
    let plan = api.plan_bank(request, now)?;
    let text = print::plan(api, &plan);
    match &plan.model {
        Some(_) if review.dry_run && review.json => return terminal::print_json(&plan),
        Some(_) if review.dry_run => return Ok(writeln!(terminal::stdout(), "{}", text::printable(&text))?),
        Some(model) => {
            terminal::notice(text);
            terminal::confirm(&format!("Send this to {}?", model.spec), review.yes)?;
        }
        None => terminal::notice(text),
    }
    save(api, api.draft_bank(plan, &|sentence| terminal::notice(sentence), now)?, review, now)
}

fn save(api: &Api, draft: BankDraft, review: &Review, now: &ZonedDateTime) -> Result<()> {
    if review.json && review.dry_run {
        return terminal::print_json(&draft);
    }
    // A closed pipe would end the command as a success, with nothing saved.
    let _ = if review.json {
        print::draft(&mut anstream::stderr(), &draft)
    } else {
        print::draft(&mut terminal::stdout(), &draft)
    };
    if review.dry_run {
        return Ok(());
    }
    let bank = if draft.is_changed {
        terminal::confirm(&format!("Save `{}`?", draft.name), review.yes)?;
        let bank = api.save_bank(draft, now)?;
        let file = api.environment().abbreviate(bank.path.as_ref());
        terminal::notice(format!(
            "Saved in {file}. To use it, tell an agent: attach the Recall bank \"{}\".",
            bank.title
        ));
        bank
    } else {
        terminal::notice(format!("`{}` stays as it is.", draft.name));
        api.bank(&draft.name, audience(api, now)?, now)?
    };
    if review.json { terminal::print_json(&bank) } else { Ok(()) }
}

fn export(api: &Api, bank: &Named, output: Option<PathBuf>, now: &ZonedDateTime) -> Result<()> {
    let markdown = api.export_bank(&bank.name, now)?;
    if let Some(path) = &output {
        std::fs::File::create_new(api.environment().expand(path))
            .and_then(|mut file| file.write_all(markdown.as_bytes()))
            .with_context(|| format!("cannot write {}", path.display()))
            .hint("name a new file in a folder that exists")?;
        terminal::notice(format!("Wrote {}.", path.display()));
    }
    match (bank.json, &output) {
        (true, _) => terminal::print_json(&serde_json::json!({ "markdown": markdown, "file": output })),
        (false, None) => Ok(write!(terminal::stdout(), "{}", text::printable(&markdown))?),
        (false, Some(_)) => Ok(()),
    }
}
