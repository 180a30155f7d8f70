//! Measures a `recall` binary, beside a peer if one is given, and prints a Markdown table.
//!
//! Invariant: nothing of the product is linked, and a row whose answer is wrong has no figure.

#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the app's row is for Linux alone"))]

mod figure;
mod history;
mod mcp;
mod process;
mod rows;
mod subject;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use clap::builder::PossibleValuesParser;

use crate::figure::Figure;
use crate::rows::{ROWS, Row};
use crate::subject::Subject;

/// Measure a release build of `recall` on a generated history, in a throwaway home under TMPDIR
#[derive(Parser)]
struct Options {
    /// The `recall` binary
    recall: PathBuf,
    /// Another program with the same commands, to measure beside it
    #[arg(long)]
    peer: Option<PathBuf>,
    /// The `recall-app` binary. Without it the app's row is left out
    #[arg(long)]
    app: Option<PathBuf>,
    /// The number of chats in the history, at about 390 kB each
    #[arg(long, default_value_t = 2800, value_parser = clap::value_parser!(u32).range(4..))]
    chats: u32,
    /// Only these rows, separated by commas
    #[arg(long, value_delimiter = ',', value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.name)))]
    only: Vec<String>,
    /// Timed runs of each row, after one to warm up. The median is shown
    #[arg(long, default_value_t = 9, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The same seed gives the same chats
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

fn main() -> Result<ExitCode> {
    let options = Options::parse();
    ensure!(cfg!(target_os = "linux"), "the benchmark reads /proc, so it runs only on Linux");
    let rows = chosen_rows(&options)?;
    let find = |program: &PathBuf| {
        let found = which::which(program).with_context(|| format!("{} is not a program", program.display()))?;
        anyhow::Ok(std::path::absolute(found)?)
    };
    let (recall, peer, app) = (find(&options.recall)?, options.peer.as_ref().map(find), options.app.as_ref().map(find));
    let (peer, app) = (peer.transpose()?, app.transpose()?);

    eprintln!("Writing {} chats…", options.chats);
    let subject = |program, app| Subject::new(program, app, options.chats, options.seed, options.runs);
    let ours = subject(recall, app)?;
    let peer = peer.map(|peer| subject(peer, None)).transpose()?;
    println!("{}\n{}\n", ours.history, process::machine()?);
    println!("{}", figure::heading(peer.is_some()));

    let mut all_right = true;
    for row in rows {
        let figures = measured(row, &ours, "Recall");
        let theirs = peer.as_ref().map(|peer| row.compared.then(|| measured(row, peer, "the peer")).flatten());
        all_right &= figures.is_some();
        print!("{}", figure::lines(row.name, figures.as_deref(), theirs.map(Option::unwrap_or_default).as_deref()));
    }
    Ok(if all_right { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn chosen_rows(options: &Options) -> Result<Vec<&'static Row>> {
    let is_named = |name: &str| options.only.iter().any(|only| only == name);
    ensure!(options.app.is_some() || !is_named(rows::APP), "the row `{}` needs --app", rows::APP);
    let is_possible = |row: &&Row| row.name != rows::APP || options.app.is_some();
    Ok(ROWS.iter().filter(is_possible).filter(|row| options.only.is_empty() || is_named(row.name)).collect())
}

fn measured(row: &Row, subject: &Subject, who: &str) -> Option<Vec<Figure>> {
    (row.measure)(subject).inspect_err(|error| eprintln!("{} failed for {who}: {error:#}", row.name)).ok()
}
