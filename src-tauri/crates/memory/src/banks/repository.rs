//! Which of a repository's files a bank may be drafted from, going by their names alone.

use std::collections::BTreeSet;

use crate::banks::Focus;
use crate::wording;

const SECRET_NAMES: [&str; 9] =
    [".npmrc", ".netrc", ".pypirc", ".pgpass", ".htpasswd", ".git-credentials", "kubeconfig", "auth.json", ".envrc"];
const SECRET_STARTS: [&str; 6] = [".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", "service-account"];
const SECRET_STEMS: [&str; 4] = ["secret", "secrets", "credential", "credentials"];
const SECRET_FOLDERS: [&str; 5] = ["secrets", ".secrets", ".ssh", ".aws", ".gnupg"];
const SECRET_EXTENSIONS: &str = "env pem key p12 pfx p8 ppk jks keystore kdbx tfvars tfstate gpg asc age";

const BINARY_EXTENSIONS: &str = "png jpg jpeg gif webp ico icns svg pdf zip gz zst xz bz2 7z tar jar wasm exe dll so dylib \
                                 a o bin db sqlite woff woff2 ttf otf mp3 mp4 mov wav pyc class";
const GENERATED_ENDINGS: [&str; 7] = [".lock", "-lock.json", "-lock.yaml", ".min.js", ".min.css", ".map", "go.sum"];
const GENERATED_FOLDERS: [&str; 4] = ["node_modules", "vendor", "third_party", "dist"];

const GUIDES: [&str; 6] = ["readme", "agents", "claude", "contributing", "architecture", "design"];
const MANIFESTS: [&str; 7] =
    ["cargo.toml", "package.json", "pyproject.toml", "go.mod", "makefile", "pom.xml", "gemfile"];
const BOILERPLATE: [&str; 5] = ["license", "licence", "copying", "code_of_conduct", "changelog"];

/// Why a file is not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    Secret,
    /// A link, a submodule or a file that is gone.
    Link,
    Binary,
    Generated,
    OverLimit,
}

impl Omission {
    pub fn in_words(self) -> &'static str {
        match self {
            Self::Secret => "may hold secrets",
            Self::Link => "linked or missing",
            Self::Binary => "binary",
            Self::Generated => "generated, vendored or boilerplate",
            Self::OverLimit => "over the limit",
        }
    }
}

/// `name` is a path as git lists it.
pub fn omission(name: &str) -> Option<Omission> {
    let name = name.to_lowercase();
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", &name));
    let has_extension = |list: &str| file.rsplit_once('.').is_some_and(|(_, own)| list.split(' ').any(|it| it == own));
    let is_in = |names: &[&str]| folders.split('/').any(|folder| names.contains(&folder));
    if SECRET_NAMES.contains(&file)
        || SECRET_STARTS.iter().any(|start| file.starts_with(start))
        || SECRET_STEMS.contains(&stem(file))
        || has_extension(SECRET_EXTENSIONS)
        || is_in(&SECRET_FOLDERS)
    {
        Some(Omission::Secret)
    } else if has_extension(BINARY_EXTENSIONS) {
        Some(Omission::Binary)
    } else {
        let is_generated = GENERATED_ENDINGS.iter().any(|end| file.ends_with(end)) || is_in(&GENERATED_FOLDERS);
        (is_generated || BOILERPLATE.contains(&stem(file))).then_some(Omission::Generated)
    }
}

/// Puts first the files that say most about the focus and the project: guides, manifests, documents, then shallow code.
pub fn sort(names: &mut [String], focus: &Focus) {
    let wanted = if let Focus::Own(text) = focus { wording::terms(text) } else { BTreeSet::new() };
    names.sort_by_cached_key(|name| {
        let (lower, depth) = (name.to_lowercase(), name.matches('/').count());
        let rank = match () {
            () if depth == 0 && is_prose(name) && GUIDES.contains(&stem(&lower)) => 0,
            () if !wanted.is_empty() && !wanted.is_disjoint(&wording::terms(name)) => 1,
            () if MANIFESTS.contains(&lower.as_str()) => 2,
            () if lower.starts_with('.') || lower.contains("test") || lower.contains("fixture") => 5,
            () if is_prose(name) => 3,
            () => 4,
        };
        (rank, !lower.starts_with("readme"), depth, lower)
    });
}

pub(super) fn is_prose(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "readme" || [".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc"].iter().any(|end| name.ends_with(end))
}

fn stem(file: &str) -> &str {
    file.trim_start_matches('.').split('.').next().unwrap_or_default()
}
