//! Tells from its wording what a sentence does. The cues are English; in another language position and rank decide.

use crate::wording::bare;

/// Which part of a report a heading or a label opens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Section {
    #[default]
    General,
    Problem,
    Cause,
    Change,
    Check,
    Next,
}

#[rustfmt::skip]
const SECTIONS: [(Section, &[&str]); 6] = [
    (Section::Next, &["next steps", "next step", "next", "todo", "to do", "remaining", "follow up", "follow ups",
        "not done", "still open", "open questions"]),
    (Section::General, &["summary", "overview", "output", "files", "patch", "deliverables"]),
    (Section::Cause, &["cause", "diagnosis"]),
    (Section::Check, &["test", "tests", "testing", "verification", "verified", "validation", "result", "results"]),
    (Section::Change, &["fix", "fixes", "solution", "change", "changes", "changed", "implementation", "what i did",
        "what was done"]),
    (Section::Problem, &["problem", "issue", "bug"]),
];

#[rustfmt::skip]
const SMALL_TALK: &[&str] = &[
    "a", "again", "ahead", "all", "and", "awesome", "carry", "cheers", "continue", "cool", "do", "excellent", "fine", "for",
    "go", "going", "good", "great", "hello", "hey", "hi", "is", "it", "keep", "lgtm", "looks", "lot", "much", "nice", "no",
    "now", "ok", "okay", "on", "perfect", "please", "proceed", "s", "so", "sounds", "sure", "thank", "thanks", "that",
    "thx", "try", "very", "works", "y", "yeah", "yep", "yes", "you",
];

#[rustfmt::skip]
const CHANGE_VERBS: &[&str] = &[
    "added", "adds", "changed", "changes", "converted", "corrected", "deleted", "enhanced", "extended", "extracted", "implemented",
    "introduced", "made", "modified", "moved", "overrode", "refactored", "removed", "removes", "renamed", "replaced",
    "replaces", "reverted", "rewrote", "switched", "updated", "wrapped",
];

/// The words of a text, between spaces, so that a phrase is found only whole.
struct Words(String);

impl Words {
    fn of(text: &str) -> Self {
        // What stands in backticks is a name, whatever it spells.
        Self(format!(" {} ", bare(&text.split('`').step_by(2).collect::<Vec<_>>().join(" x "))))
    }

    fn has(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(&format!(" {phrase} ")))
    }

    fn starts_with(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0[1..].strip_prefix(phrase).is_some_and(|rest| rest.starts_with(' ')))
    }
}

pub(super) fn section(heading: &str) -> Option<Section> {
    let words = Words::of(heading);
    SECTIONS.iter().find(|(_, names)| words.has(names)).map(|(section, _)| *section)
}

/// A greeting, a yes or a nudge.
pub(super) fn is_small_talk(text: &str) -> bool {
    text.len() < 80 && bare(text).split_whitespace().all(|word| SMALL_TALK.contains(&word))
}

pub(super) fn is_thanks(text: &str) -> bool {
    is_small_talk(text)
        && Words::of(text).has(&["thanks", "thank", "thx", "cheers", "great", "perfect", "nice", "lgtm"])
}

/// It cheers or announces, and tells nothing.
pub(super) fn is_filler(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let announces = words.starts_with(&["here s", "here is", "here are", "below is"])
        && (sentence.ends_with(':') || words.has(&["summary"]));
    announces || is_small_talk(sentence) || words.has(&["let me know", "feel free"])
}

/// The agent says what it is about to do.
pub(super) fn is_intent(sentence: &str) -> bool {
    let words = Words::of(sentence);
    words.has(&["let me", "let s", "i need to", "i m going to", "i am going to"]) && !words.has(&["let me know"])
        || words.starts_with(&["i ll", "i will", "now i ll", "now i will", "next i ll", "first i ll"])
}

/// It says what was changed.
pub(super) fn is_change(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let subjects = ["i ve ", "i have ", "i ", "we ", "the fix ", "this fix ", "successfully ", "also "];
    let rest = subjects.iter().fold(&words.0[1..], |rest, subject| rest.strip_prefix(subject).unwrap_or(rest));
    rest.split(' ').next().is_some_and(|verb| CHANGE_VERBS.contains(&verb))
        || words.starts_with(&["the fix is to", "the fix was to", "the solution is to", "the solution was to"])
}

/// It is about the tests, imports or patch file that come with a change.
pub(super) fn is_about_chores(sentence: &str) -> bool {
    let opening: Vec<_> = sentence.split(' ').take(5).collect();
    Words::of(&opening.join(" ")).has(&["test", "tests", "import", "imports", "patch"])
        || opening.iter().take(3).any(|word| word.contains("test_"))
}

/// It says where a change or a fault is, and not what it is.
pub(super) fn only_locates(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let is_short = words.0.split_whitespace().count() < 14;
    let places =
        ["was in", "is in", "made in", "applied in", "applied to", "located in", "changes to", "line", "lines", "file"];
    is_short && words.has(&places) && !words.has(&["from", "by", "now", "so", "instead", "when", "only"])
}

/// It needs the sentence before it to make sense.
#[rustfmt::skip]
pub(super) fn leans(sentence: &str) -> bool {
    let words = Words::of(sentence);
    !words.starts_with(&["this fix", "this change", "it would"]) && words.starts_with(&[
        "this", "these", "it", "that", "however", "also", "and", "but", "then", "otherwise", "so", "before", "after",
        "input", "output", "when it",
    ])
}

/// It says that the work is finished.
pub(super) fn is_verdict(sentence: &str) -> bool {
    let words = Words::of(sentence);
    words.has(&["fixed", "resolved", "implemented", "complete", "completed", "done", "finished", "solved"])
}

pub(super) fn is_cause(sentence: &str) -> bool {
    let causes =
        ["because", "root cause", "caused by", "the issue is", "the issue was", "the problem is", "the problem was"];
    Words::of(sentence).has(&causes)
}

/// It says how the tests went.
pub(super) fn is_check(sentence: &str) -> bool {
    let words = Words::of(sentence);
    words.has(&["test", "tests", "suite", "checks"]) && words.has(&["pass", "passes", "passed", "passing", "green"])
}

#[rustfmt::skip]
pub(super) fn is_giving_up(sentence: &str) -> bool {
    Words::of(sentence).has(&[
        "i can t", "i cannot", "i couldn t", "i could not", "i m unable", "i am unable", "i was unable", "i wasn t able",
        "i was not able", "i m blocked", "i am blocked", "i m stuck", "i don t have access", "i need you to",
    ])
}

/// It says that something is left to do.
#[rustfmt::skip]
pub(super) fn is_remainder(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let is_denied = words.has(&["nothing", "none", "no remaining", "unrelated", "pre existing", "preexisting"]);
    !is_denied && words.has(&[
        "still need", "still needs", "still to do", "still fail", "still fails", "still failing", "i haven t",
        "i have not", "not yet done", "not done yet", "not implemented yet", "not yet implemented", "left to do",
        "remains to be", "remain to be", "remaining work", "what remains", "what s left",
    ])
}

/// It suggests a step, which the work may be complete without.
#[rustfmt::skip]
pub(super) fn is_suggestion(sentence: &str) -> bool {
    let words = Words::of(sentence);
    words.has(&["next step", "next steps", "you ll need to", "you will need to", "you may want to", "you might want to"])
        || words.starts_with(&["next", "todo"])
}

pub(super) fn is_question(sentence: &str) -> bool {
    sentence.ends_with(['?', '？'])
}

/// A question that offers more, as opposed to one that the work waits for.
pub(super) fn is_offer(sentence: &str) -> bool {
    Words::of(sentence).has(&["would you like", "want me to", "anything else", "shall i also", "should i also"])
}

/// The person lays down how the work must or must not be done.
pub(super) fn is_constraint(sentence: &str) -> bool {
    let words = Words::of(sentence);
    let openings = ["never", "always", "don t", "do not", "avoid", "make sure", "no don t", "but don t", "but do not"];
    words.starts_with(&openings) || words.has(&["must not", "must stay", "please don t", "please do not", "and never"])
}

/// It stands for the text after it, as in `Fix this bug:`.
pub(super) fn points_ahead(sentence: &str) -> bool {
    Words::of(sentence).has(&["this", "these", "following", "below"])
}

/// The harness says why the agent stopped.
pub(super) fn is_stoppage(notice: &str) -> bool {
    notice.len() < 300 && Words::of(notice).has(&["limit", "error", "overloaded", "too long", "credit", "timed out"])
}
