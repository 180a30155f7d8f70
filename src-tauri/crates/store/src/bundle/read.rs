//! Reads a bundle.
//!
//! Invariant: a [`Bundle`] exists only once each of its files has matched the manifest.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Read};

use recall_core::text::quoted;
use recall_core::{Context, Error, Result};
use serde::Deserialize;
use sha2::{Digest, Sha256};

use super::package::{leads_outside, points_outside};
use super::{FORMAT, Listed, MANIFEST, Manifest, NOTES, Origin, POLICIES, Package};
use crate::portable::{FORMAT_VERSION, Item};

const LARGEST_MANIFEST: u64 = 256 << 20;
/// A chunk can end with a record of 64 MiB, each byte of which may need an escape.
const LONGEST_LINE: u64 = 130 << 20;
const LARGEST_NOTE: u64 = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Bundle {
    package: Package,
    /// Where in the package it lies, since people zip the folder itself as often as its content.
    prefix: String,
    manifest: Manifest,
}

impl Bundle {
    /// Where in `package` a bundle lies, if there is one, whole or not.
    pub fn find(package: &mut Package) -> Result<Option<String>> {
        let prefixes = |file: &str| -> Vec<String> {
            let folders = package.names().filter_map(|name| {
                let (folder, own) = name.split_at(name.rfind('/').map_or(0, |slash| slash + 1));
                own.eq_ignore_ascii_case(file).then_some(folder)
            });
            folders.map(str::to_owned).collect()
        };
        let (mut found, with_manifest) = (prefixes(POLICIES), prefixes(MANIFEST));
        // Further down, a file of that name is as likely another program's.
        found.retain(|prefix| prefix.matches('/').count() <= 1);
        for prefix in with_manifest {
            let mut start = Vec::new();
            let read = package.open(&format!("{prefix}{MANIFEST}")).map(|it| it.take(4096).read_to_end(&mut start));
            if read.is_ok() && String::from_utf8_lossy(&start).contains(FORMAT) {
                found.push(prefix);
            }
        }
        found.sort();
        found.dedup();
        match &found[..] {
            [first, _, ..] if !first.is_empty() => Err(Error::refused("it holds several bundles").hint("name one")),
            _ => Ok(found.into_iter().next()),
        }
    }

    /// Reads all of it, to check it.
    pub fn open(mut package: Package, prefix: String) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u64,
        }
        let text = package.read(&format!("{prefix}{MANIFEST}"), LARGEST_MANIFEST).map_err(altered)?;
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text);
        let unreadable = |cause| altered(Error::failed(format!("{MANIFEST} cannot be read")).cause(cause));
        let Versioned { version } = serde_json::from_slice(text).map_err(unreadable)?;
        if version > u64::from(FORMAT_VERSION) {
            return Err(Error::refused("the bundle was written by a newer release of Recall")
                .cause(format!("its format has version {version}, and this release reads up to {FORMAT_VERSION}"))
                .hint("update Recall to import it"));
        }
        let manifest: Manifest = serde_json::from_slice(text).map_err(unreadable)?;
        if let Some(file) = manifest.files.iter().find(|file| leads_outside(&file.path)) {
            return Err(points_outside(&file.path));
        }
        let mut bundle = Self { package, prefix, manifest };
        bundle.check().map_err(altered)?;
        Ok(bundle)
    }

    pub fn origin(&self) -> &Origin {
        &self.manifest.origin
    }

    pub fn each_item(&mut self, mut take: impl FnMut(Item) -> Result<()>) -> Result<()> {
        let mut line = Vec::new();
        for Listed { path, .. } in self.manifest.files.iter().filter(|file| holds_items(&file.path)) {
            let mut file = BufReader::new(self.package.open(&format!("{}{path}", self.prefix))?);
            for number in 1.. {
                line.clear();
                if file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)? == 0 {
                    break;
                }
                let item = match line.len() as u64 {
                    LONGEST_LINE => Err(Error::refused(format!("it is longer than {} MiB", LONGEST_LINE >> 20))),
                    _ => serde_json::from_slice(&line).map_err(Error::from),
                };
                take(item.with_context(|| format!("line {number} of {} cannot be read", quoted(path)))?)?;
            }
        }
        Ok(())
    }

    /// The text of each file of the notes folder, by its path in there.
    pub fn notes(&mut self) -> Result<Vec<(String, String)>> {
        let mut notes = Vec::new();
        for Listed { path, .. } in &self.manifest.files {
            if let Some(name) = path.strip_prefix(NOTES) {
                let bytes = self.package.read(&format!("{}{path}", self.prefix), LARGEST_NOTE)?;
                notes.push((name.to_owned(), String::from_utf8_lossy(&bytes).into_owned()));
            }
        }
        Ok(notes)
    }

    fn check(&mut self) -> Result<()> {
        let mut listed = HashSet::new();
        for Listed { path, bytes, sha256 } in &self.manifest.files {
            let (name, fault) = (format!("{}{path}", self.prefix), |what| format!("{} {what}", quoted(path)));
            if !listed.insert(path.as_str()) {
                return Err(Error::failed(fault("is listed twice")));
            }
            if self.package.size_of(&name).is_some_and(|size| size != *bytes) {
                let mut error = Error::failed(fault("has another size than the manifest says"));
                error.cause = sign_of_conversion(self.package.open(&name)?).map(str::to_owned);
                return Err(error);
            }
            if hash(self.package.open(&name)?).with_context(|| fault("cannot be read"))? != *sha256 {
                return Err(Error::failed(fault("does not match its hash")));
            }
        }
        let is_data = |name: &&str| holds_items(name) || (name.starts_with(NOTES) && name.ends_with(".md"));
        let present = self.package.names().filter_map(|name| name.strip_prefix(&self.prefix)).filter(is_data);
        match present.chain([POLICIES]).find(|name| !listed.contains(name)) {
            Some(name) => Err(Error::failed(format!("{} is not in the manifest", quoted(name)))),
            None => Ok(()),
        }
    }
}

fn holds_items(path: &str) -> bool {
    path.ends_with(".jsonl") && !path.starts_with(NOTES)
}

/// What an editor, or git on Windows, does to a text file unasked.
fn sign_of_conversion(file: impl Read) -> Option<&'static str> {
    let mut line = Vec::new();
    BufReader::new(file).take(LONGEST_LINE).read_until(b'\n', &mut line).ok()?;
    let mark = line.starts_with(BYTE_ORDER_MARK).then_some("it starts with a byte order mark");
    mark.or(line.ends_with(b"\r\n").then_some("it has CRLF line ends, as git gives it on Windows"))
}

fn hash(file: impl Read) -> Result<String> {
    let (mut file, mut hash) = (BufReader::new(file), Sha256::new());
    loop {
        let length = match file.fill_buf()? {
            [] => return Ok(hex::encode(hash.finalize())),
            bytes => {
                hash.update(bytes);
                bytes.len()
            }
        };
        file.consume(length);
    }
}

fn altered(cause: Error) -> Error {
    Error::refused("the bundle is cut off or was altered").cause(cause).hint("copy it again, or export a new one")
}
