//! `projects.yaml`, in which the person names, merges and splits projects.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

use super::{Project, ProjectKey};
use crate::{Environment, Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    entries: BTreeMap<String, Entry>,
    /// Each place that an entry lists, with the entry's id, in the entry's order.
    places: Vec<(ProjectKey, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    pub name: Option<String>,
    #[serde(deserialize_with = "in_any_case", skip_serializing_if = "Option::is_none")]
    pub kind: Option<ProjectKind>,
    #[serde(deserialize_with = "in_any_case")]
    pub status: Option<ProjectStatus>,
    /// The project that this one grew out of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// Remotes as `host/owner/name`, and folders with everything inside them.
    #[serde(deserialize_with = "one_or_many")]
    pub paths: Vec<String>,
    /// A chat that belongs to no project joins this one if it opens with one of these.
    #[serde(deserialize_with = "one_or_many", skip_serializing_if = "Vec::is_empty")]
    pub words: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ProjectKind {
    Work,
    Personal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ProjectStatus {
    Active,
    Paused,
    Done,
    Dropped,
}

impl fmt::Display for ProjectKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for ProjectStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Catalog {
    pub fn parse(text: &str, environment: &Environment) -> Result<Self> {
        let listed: Option<BTreeMap<String, Option<Entry>>> = serde_saphyr::from_str(text).map_err(|error| {
            let cause = error.to_string();
            Error::failed("projects.yaml is wrong")
                .cause(cause.lines().next().unwrap_or_default().trim_start_matches("error: "))
                .hint("correct that line; the file is unchanged")
        })?;
        let entries: BTreeMap<_, _> =
            listed.into_iter().flatten().map(|(id, entry)| (id, entry.unwrap_or_default())).collect();
        let places = entries
            .iter()
            .flat_map(|(id, entry)| entry.paths.iter().map(|path| (place(path, environment), id.clone())));
        Ok(Self { places: places.collect(), entries })
    }

    /// The YAML to append for new entries.
    pub fn draft(entries: &BTreeMap<String, Entry>) -> Result<String> {
        Ok(serde_saphyr::to_string(entries)?)
    }

    pub fn entries(&self) -> &BTreeMap<String, Entry> {
        &self.entries
    }

    pub fn project(&self, id: &str) -> Project {
        let name = self.entries.get(id).and_then(|entry| entry.name.as_deref()).unwrap_or(id).trim().to_owned();
        let key = self.places.iter().find(|(_, owner)| owner == id).map(|(key, _)| key.clone());
        Project { id: id.to_owned(), name, key }
    }

    /// The entry that claims `folder`, which lies in the checkout at `top` of the repository `key`.
    ///
    /// The narrowest claim wins: a folder inside the checkout, then the repository, then a folder around it.
    pub fn claiming(&self, folder: &Path, top: &Path, key: &ProjectKey) -> Option<Project> {
        let narrowness = |place: &ProjectKey| match (place, key) {
            (ProjectKey::Folder(own), _) if folder.starts_with(own) => {
                Some((if own.starts_with(top) { 2 } else { 0 }, own.components().count()))
            }
            _ if place == key => Some((1, 0)),
            (ProjectKey::Folder(own), ProjectKey::Folder(main)) if main.starts_with(own) => Some((0, 0)),
            _ => None,
        };
        let claims = self.places.iter().filter_map(|(place, id)| Some((narrowness(place)?, id)));
        claims.max_by_key(|(narrowness, _)| *narrowness).map(|(_, id)| self.project(id))
    }

    /// The one entry whose words `opening` uses most. A tie claims nothing.
    pub fn named_in(&self, opening: &str) -> Option<Project> {
        let opening = opening.to_lowercase();
        let uses =
            |entry: &Entry| entry.words.iter().filter(|word| has_word(&opening, &word.trim().to_lowercase())).count();
        let most = self.entries.values().map(uses).max().filter(|&most| most > 0)?;
        let mut best = self.entries.iter().filter(|(_, entry)| uses(entry) == most);
        let (id, _) = best.next()?;
        best.next().is_none().then(|| self.project(id))
    }
}

fn place(written: &str, environment: &Environment) -> ProjectKey {
    let written = written.trim();
    let written = written.strip_prefix("path:").unwrap_or(written);
    let written = written.strip_prefix("git:").filter(|rest| !rest.starts_with("//")).unwrap_or(written);
    let folder = || ProjectKey::Folder(Environment::in_home(&environment.home).expand(written));
    if written.starts_with(['~', '/', '.']) || Path::new(written).is_absolute() {
        return folder();
    }
    ProjectKey::of_remote(written)
        .or_else(|| ProjectKey::of_remote(&format!("https://{written}")))
        .unwrap_or_else(folder)
}

fn has_word(text: &str, word: &str) -> bool {
    let is_inside = |neighbour: Option<char>| neighbour.is_some_and(|neighbour| neighbour.is_ascii_alphanumeric());
    let stands_alone =
        |at: usize| !is_inside(text[..at].chars().next_back()) && !is_inside(text[at + word.len()..].chars().next());
    !word.is_empty() && text.match_indices(word).any(|(at, _)| stands_alone(at))
}

fn in_any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Option<T>, D::Error> {
    let word = Option::<String>::deserialize(deserializer)?;
    word.map(|word| T::deserialize(word.trim().to_lowercase().into_deserializer())).transpose()
}

fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let text = |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    Ok(match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::Null => Vec::new(),
        serde_json::Value::Array(many) => many.into_iter().map(text).collect(),
        one => vec![text(one)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = "\
shop:
  name: The shop
  kind: Work
  paths: [example.com/acme/shop, ~/scratch/shop]
  words: [checkout, cart]
billing:
  kind:     # work or personal
  paths: ~/code/shop/billing
  words: invoice
everything:
  paths: [~/code]
empty:
";

    fn catalog() -> Catalog {
        Catalog::parse(FILE, &Environment::in_home("/home/dev")).unwrap()
    }

    fn claim(folder: &str, top: &str, key: &str) -> Option<String> {
        catalog().claiming(Path::new(folder), Path::new(top), &key.parse().unwrap()).map(|project| project.id)
    }

    #[test]
    fn the_narrowest_claim_wins() {
        let (top, key) = ("/home/dev/code/shop", "git:example.com/acme/shop");
        assert_eq!(claim("/home/dev/code/shop/billing/src", top, key).unwrap(), "billing");
        assert_eq!(claim("/home/dev/code/shop/src", top, key).unwrap(), "shop");
        assert_eq!(
            claim("/home/dev/code/blog", "/home/dev/code/blog", "git:example.com/me/blog").unwrap(),
            "everything"
        );
        assert_eq!(claim("/tmp/tree", "/tmp/tree", "path:/home/dev/scratch/shop").unwrap(), "shop");
        assert_eq!(claim("/tmp/other", "/tmp/other", "path:/tmp/other"), None);
    }

    #[test]
    fn a_folder_reads_back_as_it_is_abbreviated() {
        let environment = Environment::in_home("/home/dev");
        for folder in [environment.home.clone(), environment.home.join("code").join("shop")] {
            assert_eq!(place(&environment.abbreviate(&folder), &environment), ProjectKey::Folder(folder));
        }
    }

    #[test]
    fn whole_words_claim_a_chat_unless_they_tie() {
        let named = |opening| catalog().named_in(opening).map(|project| project.name);
        assert_eq!(named("Ideas for the Cart page").unwrap(), "The shop");
        assert_eq!(named("Draw a cartoon"), None);
        assert_eq!(named("An invoice for each cart"), None);
    }

    #[test]
    fn a_wrong_value_names_its_line() {
        let error = Catalog::parse("shop:\n  status: busy\n", &Environment::in_home("/home/dev")).unwrap_err();
        let cause = error.cause.unwrap();
        assert!(cause.contains("busy") && cause.contains("line 2"), "{cause}");
    }

    #[test]
    fn a_file_of_comments_is_empty() {
        assert!(Catalog::parse("# Nothing yet\n", &Environment::in_home("/home/dev")).unwrap().entries().is_empty());
    }
}
