//! Reads and saves `config.toml`. It is read afresh for each request, so edits by hand apply at once.

use std::io::ErrorKind;
use std::path::Path;

use recall_core::{Config, Context, Error, Result};
use recall_store::private;
use toml_edit::{DocumentMut, Item, Table, Value};

use crate::Api;

impl Api {
    /// The config, or the first thing that is wrong with it.
    pub fn config(&self) -> Result<Config> {
        let (config, problems) = self.config_and_problems();
        problems.into_iter().next().map_or(Ok(config), Err)
    }

    /// For callers that must carry on: wrong keys keep their defaults.
    pub fn config_and_problems(&self) -> (Config, Vec<Error>) {
        match self.text_of(&self.places.config()) {
            Ok(text) => Config::parse(&text),
            Err(error) => (Config::default(), vec![error]),
        }
    }

    /// Sets `key` in the table at `tables`, and keeps the person's comments and other keys.
    pub fn set_config(&self, tables: &[&str], key: &str, value: impl Into<Value>) -> Result<()> {
        self.set_config_keys(tables, [(key, Some(value.into()))])
    }

    /// Sets several keys of one table in one write. `None` removes a key.
    pub(crate) fn set_config_keys<'key>(
        &self,
        tables: &[&str],
        keys: impl IntoIterator<Item = (&'key str, Option<Value>)>,
    ) -> Result<()> {
        let before = self.text_of(&self.places.config())?;
        let mut document: DocumentMut = before
            .parse::<DocumentMut>()
            .context("cannot change config.toml")
            .hint("the file is unchanged; correct it and try again")?;
        let mut table: &mut dyn toml_edit::TableLike = document.as_table_mut();
        for name in tables {
            let mut fresh = Table::new();
            fresh.set_implicit(true);
            table = table.entry(name).or_insert(Item::Table(fresh)).as_table_like_mut().ok_or_else(|| {
                Error::failed(format!("`{name}` in config.toml is not a table")).hint("remove that line and try again")
            })?;
        }
        for (key, value) in keys {
            let Some(mut value) = value else {
                table.remove(key);
                continue;
            };
            let slot = table.entry(key).or_insert(Item::None);
            if let Some(old) = slot.as_value() {
                *value.decor_mut() = old.decor().clone();
            }
            *slot = Item::Value(value);
        }
        let after = document.to_string();
        if after == before { Ok(()) } else { private::write(&self.places.config(), after.as_bytes()) }
    }

    /// The text of a file that the person edits. A missing one is empty.
    pub(crate) fn text_of(&self, path: &Path) -> Result<String> {
        match std::fs::read(path) {
            Ok(bytes) => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
            Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
        }
    }
}
