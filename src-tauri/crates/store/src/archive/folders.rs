//! The repository that each folder was in when it was last seen, which nothing else tells once the folder is gone.

use std::collections::HashMap;

use recall_core::Result;
use recall_core::project::ProjectKey;

use super::Archive;
use crate::columns::Parsed;

impl Archive {
    pub fn folder_keys(&self) -> Result<HashMap<String, ProjectKey>> {
        let read = |row: &rusqlite::Row<'_>| Ok((row.get(0)?, row.get::<_, Parsed<ProjectKey>>(1)?.0));
        Ok(self.rows("SELECT path, project FROM folders", [], read)?.into_iter().collect())
    }

    /// Takes another archive's word for a folder that was never seen here.
    pub fn suggest_folder(&self, path: &str, key: &ProjectKey) -> Result<()> {
        self.change("INSERT OR IGNORE INTO folders VALUES (?1, ?2)", (path, key.to_string()))
    }

    pub fn remember_folder(&self, path: &str, key: &ProjectKey) -> Result<()> {
        self.change("INSERT OR REPLACE INTO folders VALUES (?1, ?2)", (path, key.to_string()))
    }
}
