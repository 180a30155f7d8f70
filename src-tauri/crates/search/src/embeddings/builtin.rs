//! The built-in model, which the program `recall-embed` runs for as long as a [`Builtin`] lives.

use std::cell::RefCell;
use std::env::consts::EXE_SUFFIX;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use recall_core::{Context, Error, Result, child};

use super::{Download, Embedder, hub};

const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

pub struct Builtin {
    folder: PathBuf,
    running: RefCell<Child>,
}

impl Builtin {
    /// Where `recall-embed` is installed, given one of Recall's other programs.
    pub fn program_beside(other: &Path) -> PathBuf {
        other.with_file_name(format!("recall-embed{EXE_SUFFIX}"))
    }

    /// Has `program` run the BERT sentence model in `folder`.
    pub fn start(program: &Path, folder: &Path, download: Option<Download<'_>>) -> Result<Self> {
        if !program.is_file() {
            return Err(Error::failed(format!("the built-in embedding model needs {}", program.display())).hint(
                "run `make embeddings` in Recall's source, or `cargo install` the package recall-embed as you did \
                 recall-cli, or set provider = \"ollama\" under [embeddings] in config.toml",
            ));
        }
        if let Some(download) = download {
            hub::fetch_missing(download, &FILES, folder)?;
        }
        let mut command = child::command(program);
        command.arg(folder).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let running = command.spawn().with_context(|| format!("cannot run {}", program.display()))?;
        Ok(Self { folder: folder.to_owned(), running: running.into() })
    }
}

impl Embedder for Builtin {
    fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
        let running = &mut *self.running.borrow_mut();
        exchange(running, texts).map_err(|broken| {
            let _ = running.kill();
            let said = running.stderr.take().and_then(|said| io::read_to_string(said).ok()).filter(|it| !it.is_empty());
            Error::failed(format!("cannot run the embedding model in {}", self.folder.display()))
                .cause(said.unwrap_or_else(|| broken.to_string()).trim())
                .hint("`recall embed` fetches the files that a model from the hub lacks, so delete a damaged one and run that")
        })
    }
}

fn exchange(running: &mut Child, texts: &[&str]) -> Result<Vec<Vec<f32>>> {
    let (Some(input), Some(output)) = (&mut running.stdin, &mut running.stdout) else { unreachable!("both are piped") };
    writeln!(input, "{}", serde_json::to_string(texts)?)?;
    let answer = BufReader::new(output).lines().next().ok_or_else(|| Error::failed("it ended without an answer"))?;
    Ok(serde_json::from_str(&answer?)?)
}

impl Drop for Builtin {
    /// Waiting closes its input, at which it ends.
    fn drop(&mut self) {
        let _ = self.running.get_mut().wait();
    }
}
