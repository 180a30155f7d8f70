//! Exact copies of agents' files, from before each change. They may hold keys, so they are private and never searched.
//!
//! Invariant: the first copy of a file is never replaced or removed.

use std::fs;
use std::path::{Component, Path, PathBuf};

use recall_core::{Places, Result};
use recall_store::private;

/// How many copies are kept beside the first.
const RECENT_COPIES: usize = 5;

/// The copies of one file: `backups/<its path>/1`, `2` and so on.
pub(super) struct Backups(PathBuf);

impl Backups {
    pub fn of(places: &Places, file: &Path) -> Self {
        let names = file.components().filter(|component| matches!(component, Component::Normal(_)));
        Self(places.backups().components().chain(names).collect())
    }

    pub fn keep(&self, text: &str) -> Result<()> {
        if self.newest_first().next().is_some_and(|newest| newest == text) {
            return Ok(());
        }
        let numbers = self.numbers();
        private::write(&self.copy(numbers.last().map_or(1, |last| last + 1)), text.as_bytes())?;
        for &number in numbers.iter().skip(1).rev().skip(RECENT_COPIES - 1) {
            fs::remove_file(self.copy(number))?;
        }
        Ok(())
    }

    pub fn newest_first(&self) -> impl Iterator<Item = String> {
        self.numbers().into_iter().rev().filter_map(|number| fs::read_to_string(self.copy(number)).ok())
    }

    fn copy(&self, number: u64) -> PathBuf {
        self.0.join(number.to_string())
    }

    fn numbers(&self) -> Vec<u64> {
        let copies = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut numbers: Vec<u64> = copies.filter_map(|copy| copy.file_name().to_str()?.parse().ok()).collect();
        numbers.sort_unstable();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use recall_core::Environment;

    use super::*;

    #[test]
    fn the_original_outlives_any_number_of_later_copies() {
        let home = tempfile::tempdir().unwrap();
        let backups = Backups::of(&Places::new(&Environment::in_home(home.path())), Path::new("/a/settings.json"));
        for text in ["original", "1", "2", "3", "4", "5", "6", "6", "7"] {
            backups.keep(text).unwrap();
        }
        assert_eq!(backups.newest_first().collect::<Vec<_>>(), ["7", "6", "5", "4", "3", "original"]);
    }
}
