//! Which project a chat belongs to.
//!
//! With no set-up, a project is a git remote, or a folder where there is none. `projects.yaml` refines that.

mod catalog;
mod key;

use std::path::Path;

pub use self::catalog::{Catalog, Entry, ProjectKind, ProjectStatus};
pub use self::key::ProjectKey;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Project {
    /// The id of its entry in `projects.yaml`, or else its key as text.
    pub id: String,
    pub name: String,
    /// What notes name it by. An entry that lists no place has none.
    pub key: Option<ProjectKey>,
}

impl Project {
    /// The project of a place that no entry claims.
    pub fn unlisted(key: ProjectKey) -> Self {
        Self { id: key.to_string(), name: key.name().to_owned(), key: Some(key) }
    }
}

/// The key of a folder that was gone before Recall first saw it. If exactly one known repository has its name, it is
/// taken to be an earlier home of that one.
pub fn key_of_vanished<'known>(folder: &Path, known: impl IntoIterator<Item = &'known ProjectKey>) -> ProjectKey {
    let own = ProjectKey::Folder(folder.to_owned());
    let mut namesakes = known
        .into_iter()
        .filter(|key| matches!(key, ProjectKey::Remote(_)) && key.name().eq_ignore_ascii_case(own.name()));
    match namesakes.next() {
        Some(first) if namesakes.all(|other| other == first) => first.clone(),
        _ => own,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vanished_folder_joins_its_only_namesake() {
        let [ours, theirs] =
            ["git:example.com/acme/shop", "git:example.com/other/shop"].map(|key| key.parse().unwrap());
        let folder = Path::new("/old/shop");
        assert_eq!(key_of_vanished(folder, [&ours, &ours]), ours);
        assert_eq!(key_of_vanished(folder, [&ours, &theirs]), ProjectKey::Folder(folder.into()));
    }
}
