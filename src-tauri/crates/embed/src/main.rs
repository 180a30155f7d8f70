//! `recall-embed FOLDER` runs the sentence model in that folder. Each line that it reads is a JSON array of texts, and it
//! answers with a line that holds their vectors.
//!
//! It is a program of its own so that a hook does not load it, the app gives a model's memory back, and only those who
//! search by meaning wait for it to compile.

mod model;

use std::io::{Write, stdin, stdout};
use std::process::ExitCode;

use anyhow::{Context, Result};

use self::model::Model;

fn main() -> ExitCode {
    let Err(error) = serve() else { return ExitCode::SUCCESS };
    eprintln!("{error:#}");
    ExitCode::FAILURE
}

fn serve() -> Result<()> {
    let folder = std::env::args_os().nth(1).context("recall starts this program itself; run `recall embed`")?;
    let model = Model::load(folder.as_ref())?;
    for line in stdin().lines() {
        let texts: Vec<String> = serde_json::from_str(&line?)?;
        let vectors = texts.iter().map(|text| model.embed(text)).collect::<Result<Vec<_>>>()?;
        writeln!(stdout(), "{}", serde_json::to_string(&vectors)?)?;
    }
    Ok(())
}
