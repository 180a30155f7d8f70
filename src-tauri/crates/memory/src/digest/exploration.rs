//! The report of a subagent that explored a repository, and which earlier report answers a new task.

use std::collections::BTreeSet;

use itertools::Itertools;
use recall_core::digest::Exploration;
use recall_core::event::{Event, Outcome, ToolKind};
use recall_core::text::{clip, one_line, printable};

use super::artifacts::relative;
use super::story::Story;
use crate::wording::terms;

const LONGEST_TASK: usize = 2000;
const LONGEST_REPORT: usize = 16_000;
const MOST_FILES: usize = 100;

/// A report is served if it covers this much of a task. See [`coverage`].
const ENOUGH_COVERAGE: f64 = 0.5;
/// What a term counts for when the earlier report has it, and the task that led to the report does not.
const IN_REPORT_ONLY: f64 = 0.6;
/// A task with fewer telling terms fits too many reports.
const FEWEST_TERMS: usize = 2;

/// The words of any request to explore, whatever it is about.
const STOCK_WORDS: &str = "all also any based both called check class code codebase context current defined definition \
    details directory each especially exact exist explain explore file find focus function get give handle happen help \
    identify implement implementation important include information investigate involved issue just key like line list \
    locate location logic look main make medium method need number other particular path please project provide quick read \
    related relevant repo report repository return search see show source specific specifically structure summarize \
    tell thorough thoroughly trace understand use used very want work";

/// `None` until the subagent has made its report. `top` is the top of the checkout that it worked in.
pub fn exploration(events: &[Event], top: Option<&str>) -> Option<Exploration> {
    let story = Story::of(events);
    let (task, report) = (story.requests().next()?, story.turns.last()?.last_word()?);
    let read = story.turns.iter().flat_map(|turn| turn.calls()).filter(|call| call.kind == ToolKind::Read);
    let paths = read.filter(|call| !matches!(call.outcome, Outcome::Failed { .. })).map(|call| call.subject.as_str());
    let files = paths.map(|path| one_line(relative(path, top)).replace('\\', "/")).filter(|path| is_inside(path));
    Some(Exploration {
        task: clip(&printable(task.trim()), LONGEST_TASK).into_owned(),
        report: clip(&printable(report.trim()), LONGEST_REPORT).into_owned(),
        files: files.unique().take(MOST_FILES).collect(),
    })
}

/// The place of the exploration that best answers `task`, if one does well enough. Of equals the last wins.
pub fn best_match<'kept>(task: &str, explorations: impl IntoIterator<Item = &'kept Exploration>) -> Option<usize> {
    let wanted = &terms(&clip(task, LONGEST_TASK)) - &terms(STOCK_WORDS);
    let wanted: BTreeSet<String> = wanted.into_iter().filter(|term| term.parse::<u32>().is_err()).collect();
    if wanted.len() < FEWEST_TERMS {
        return None;
    }
    let scored = explorations.into_iter().map(|exploration| coverage(&wanted, exploration)).enumerate();
    let good = scored.filter(|(_, coverage)| *coverage >= ENOUGH_COVERAGE);
    good.max_by(|(_, one), (_, other)| one.total_cmp(other)).map(|(place, _)| place)
}

/// Whether the report names `file`, by its path or by its folder and name.
pub fn names(exploration: &Exploration, file: &str) -> bool {
    let start = file.rmatch_indices('/').nth(1).map_or(0, |(slash, _)| slash + 1);
    exploration.report.contains(&file[start..])
}

/// The share of a task's telling terms that an exploration was about.
fn coverage(wanted: &BTreeSet<String>, exploration: &Exploration) -> f64 {
    let in_task = wanted & &terms(&exploration.task);
    // A hook cannot cut every report into terms, and one whose task is this far off would not be served anyway.
    if in_task.len() * 5 < wanted.len() {
        return 0.0;
    }
    let in_report = &(wanted - &in_task) & &terms(&exploration.report);
    (in_task.len() as f64 + IN_REPORT_ONLY * in_report.len() as f64) / wanted.len() as f64
}

fn is_inside(path: &str) -> bool {
    !path.is_empty() && !path.starts_with('/') && !path.contains(':') && path.split('/').all(|part| part != "..")
}
