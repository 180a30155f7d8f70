//! The identity of a project that needs no set-up.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::outline::last_part;
use crate::{Error, Result};

/// Written `git:github.com/acme/shop` or `path:/home/dev/shop`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum ProjectKey {
    /// A remote's host and path, the same by whichever protocol and account it is reached.
    Remote(String),
    Folder(PathBuf),
}

impl ProjectKey {
    /// The key of a remote on another machine. A remote that is a folder has none.
    pub fn of_remote(url: &str) -> Option<Self> {
        let url = url.trim().to_lowercase();
        let (authority, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/')?,
            None => url.split_once(':').filter(|(host, _)| host.len() > 1 && !host.contains('/'))?,
        };
        let host = authority.rsplit('@').next()?.split(':').next()?;
        let path = path.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
        (!host.is_empty() && !path.is_empty()).then(|| Self::Remote(format!("{host}/{path}")))
    }

    /// The last part of the remote or the folder.
    pub fn name(&self) -> &str {
        last_part(match self {
            Self::Remote(remote) => remote,
            Self::Folder(folder) => folder.to_str().unwrap_or_default(),
        })
    }
}

impl fmt::Display for ProjectKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Remote(remote) => write!(formatter, "git:{remote}"),
            Self::Folder(folder) => write!(formatter, "path:{}", folder.display()),
        }
    }
}

impl FromStr for ProjectKey {
    type Err = Error;

    fn from_str(key: &str) -> Result<Self> {
        match key.trim().split_once(':') {
            Some(("git", remote)) => Ok(Self::Remote(remote.to_lowercase())),
            Some(("path", folder)) => Ok(Self::Folder(folder.into())),
            _ => Err(Error::invalid(format!("`{key}` is not a project key"))
                .hint("write git:HOST/OWNER/NAME or path:FOLDER")),
        }
    }
}

impl TryFrom<String> for ProjectKey {
    type Error = Error;

    fn try_from(key: String) -> Result<Self> {
        key.parse()
    }
}

impl From<ProjectKey> for String {
    fn from(key: ProjectKey) -> Self {
        key.to_string()
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("https://example.com/acme/shop")]
    #[case("https://ci:pw@Example.com/Acme/Shop.git/")]
    #[case("git@example.com:acme/shop.git")]
    #[case("ssh://git@example.com:2222/acme/shop.git")]
    fn every_spelling_of_a_remote_is_one_key(#[case] url: &str) {
        assert_eq!(ProjectKey::of_remote(url).unwrap().to_string(), "git:example.com/acme/shop");
    }

    #[rstest]
    #[case("/srv/git/shop.git")]
    #[case("../shop")]
    #[case("file:///srv/git/shop")]
    #[case("C:\\code\\shop")]
    fn a_folder_is_no_remote(#[case] url: &str) {
        assert_eq!(ProjectKey::of_remote(url), None);
    }
}
