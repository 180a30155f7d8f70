//! How commands talk to the person: results on stdout, everything else on stderr.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use recall_core::{ChatId, Error, Result, text, time};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ACCENT: Style = AnsiColor::Cyan.on_default();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();

/// Standard output. Styles are dropped in a pipe and under `NO_COLOR`.
pub fn stdout() -> AutoStream<io::StdoutLock<'static>> {
    anstream::stdout().lock()
}

/// `text` in a style, with anything in it that could steer the terminal removed.
pub fn paint(style: Style, text: impl std::fmt::Display) -> String {
    let text = text.to_string();
    if text.is_empty() { text } else { format!("{style}{}{style:#}", text::printable(&text)) }
}

/// As much of an id as tells it from the others. Some agents start their ids with the time, so those share a long start.
pub fn short_id<'a>(id: &ChatId, among: impl Iterator<Item = &'a ChatId>) -> String {
    let shared = |other: &ChatId| id.native().chars().zip(other.native().chars()).take_while(|(a, b)| a == b).count();
    let longest_shared = among.filter(|other| *other != id).map(shared).max().unwrap_or(0);
    let native: String = id.native().chars().take(id.telling_length().max(longest_shared + 2)).collect();
    format!("{}:{}", id.agent(), text::one_line(native.strip_suffix('-').unwrap_or(&native)))
}

/// How long ago a time of a view was. Views count in Unix seconds.
pub fn ago(seconds: i64, now: Timestamp) -> String {
    time::ago(Timestamp::from_second(seconds).unwrap_or(now), now)
}

/// The local day of a time of a view.
pub fn day(seconds: Option<i64>) -> Option<Date> {
    Some(TimeZone::system().to_datetime(Timestamp::from_second(seconds?).ok()?).date())
}

pub fn print_diff(diff: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    let is_terminal = out.is_terminal();
    for line in diff.split_terminator('\n') {
        match is_terminal {
            true => writeln!(stdout(), "{}", diff_line(line))?,
            // A patch for a CRLF file applies only with its carriage returns.
            false => writeln!(out, "{}{}", text::printable(line), if line.ends_with('\r') { "\r" } else { "" })?,
        }
    }
    Ok(())
}

pub fn diff_line(line: &str) -> String {
    let style = match line.as_bytes() {
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] => BOLD,
        [b'+', ..] => GOOD,
        [b'-', ..] => BAD,
        [b'@', ..] => ACCENT,
        _ => Style::new(),
    };
    paint(style, line)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value)?;
    // JSON escapes the 7-bit controls but not the 8-bit ones, which some terminals also obey.
    let mut safe = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => safe.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => safe.push(character),
        }
    }
    Ok(writeln!(io::stdout(), "{safe}")?)
}

#[derive(Clone, Copy)]
pub enum Align {
    Left,
    Right,
}

/// Prints rows in columns. Cells may be painted; those past the end of `alignments` are left-aligned.
pub fn print_table(alignments: &[Align], rows: &[Vec<String>]) -> Result<()> {
    let width = |cell: &String| anstream::adapter::strip_str(cell).to_string().width();
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0);
    let widest = |column| rows.iter().filter_map(|row| row.get(column).map(width)).max().unwrap_or(0);
    let widths: Vec<usize> = (0..columns).map(widest).collect();
    let mut out = stdout();
    for row in rows {
        let cells = row.iter().enumerate().map(|(column, cell)| {
            let gap = " ".repeat(widths[column] - width(cell));
            match alignments.get(column) {
                Some(Align::Right) => format!("{gap}{cell}"),
                _ => format!("{cell}{gap}"),
            }
        });
        writeln!(out, "{}", cells.collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// Says something that is not a result.
pub fn notice(message: impl std::fmt::Display) {
    // With stderr gone there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{}", text::printable(&message.to_string()));
}

pub fn warn(warning: impl std::fmt::Display) {
    notice(format!("warning: {warning}"));
}

/// It shows only in a terminal, and clears itself when it is dropped.
pub fn spinner(doing: &'static str) -> ProgressBar {
    let spinner = ProgressBar::new_spinner().with_message(doing).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner
}

/// Like [`spinner`], for work of a known length. `figures` is a template of indicatif's.
pub fn progress_bar(doing: &str, figures: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{doing} {{bar:32.cyan/dim}} {figures}"));
    let style = style.expect("the templates are fixed").progress_chars("━━─");
    ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn report(error: &Error) {
    let lines = [("error:", Some(&error.message)), ("cause:", error.cause.as_ref()), ("hint: ", error.hint.as_ref())];
    for ((label, line), style) in lines.into_iter().zip([BAD.bold(), BOLD, ACCENT]) {
        if let Some(line) = line {
            let _ = writeln!(anstream::stderr(), "{} {}", paint(style, label), text::printable(line));
        }
    }
}

/// Whether a person is there to answer questions.
pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// Asks before something is destroyed or merged. With no terminal it refuses rather than wait.
pub fn confirm(question: &str, yes: bool) -> Result<()> {
    if !yes && !is_interactive() {
        return Err(Error::refused("nothing was changed").cause("there is no terminal to ask in").hint("add --yes"));
    }
    if yes || offer(question, false)? { Ok(()) } else { Err(Error::refused("nothing was changed")) }
}

/// Offers something optional. With no terminal the answer is no.
pub fn offer(question: &str, default: bool) -> Result<bool> {
    Ok(is_interactive() && dialoguer::Confirm::new().with_prompt(question).default(default).interact()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_id_has_more_than_what_every_chat_starts_with() {
        let short = |id: &str| short_id(&id.parse().unwrap(), std::iter::empty());
        assert_eq!(short("kimi:session_0fbc3926-cec7-4c33"), "kimi:session_0fbc3926");
        assert_eq!(short("claude:0fbc3926-cec7-4c33"), "claude:0fbc3926");
    }
}
