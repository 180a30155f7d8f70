//! Fetches a model's files from the Hugging Face hub.
//!
//! Invariant: a file has its name only once it is whole.

use std::path::Path;

use recall_core::{Context, Error, Result};
use recall_store::private;

use super::Download;

const MOST_REDIRECTS: u32 = 5;

pub fn fetch_missing(download: Download<'_>, files: &[&str], folder: &Path) -> Result<()> {
    let missing: Vec<_> = files.iter().filter(|name| !folder.join(name).exists()).collect();
    if !missing.is_empty() {
        (download.on_start)();
    }
    for name in missing {
        let url = format!("{}/{}/resolve/main/{name}", download.hub.trim_end_matches('/'), download.name);
        fetch(&url, folder, name)
            .with_context(|| format!("cannot download {url}"))
            .hint("try again, or set `name` under [embeddings] in config.toml to a folder that holds the model")?;
    }
    Ok(())
}

fn fetch(url: &str, folder: &Path, name: &str) -> Result<()> {
    let request =
        recall_llm::http::agent(&url.parse()?).get(url).config().max_redirects(MOST_REDIRECTS).timeout_global(None);
    let mut response = request.build().call()?;
    if !response.status().is_success() {
        return Err(Error::failed(format!("the hub answered {}", response.status())));
    }
    private::create_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    std::io::copy(&mut response.body_mut().as_reader(), &mut draft)?;
    draft.persist(folder.join(name))?;
    Ok(())
}
