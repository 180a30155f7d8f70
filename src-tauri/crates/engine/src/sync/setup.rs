//! Starting a store, joining one and leaving it, and where its keys are kept.
//!
//! Invariant: the config changes only once the store has answered and the key has opened it.

use recall_core::config::{KeySource, SyncSettings};
use recall_core::{Context, Error, Result};
use recall_llm::keys::{Keys, Secret};
use recall_store::archive::Archive;
use recall_store::private;

use super::remote::{Location, Remote};
use super::vault::{Key, Marker, Vault, account_of};
use crate::Api;

const CHAT_KEYS: [&str; 6] = ["store", "key", "endpoint", "region", "access_key_id", "secret_access_key"];

/// A store as the person names it.
#[derive(Clone, Default)]
pub struct SyncChoice {
    /// A key with no place goes into the keyring, or failing that into a private file.
    pub settings: SyncSettings,
    /// The bucket's secret, unless the settings name a variable that holds it.
    pub secret_access_key: Option<String>,
}

impl SyncChoice {
    pub fn is_bucket(&self) -> bool {
        self.settings.store.as_deref().is_some_and(|store| store.contains("://"))
    }
}

impl Api {
    /// Starts a store under a new key, or under the one in the variable that the choice names. Gives the key's place.
    pub fn set_up_sync(&self, choice: &SyncChoice) -> Result<KeySource> {
        self.refuse_an_agent("setting up sync")?;
        if let Some(store) = self.config()?.sync.store {
            return Err(Error::refused(format!("sync is set up already, with {store}"))
                .hint("to leave that store for a new one, run `recall sync off` first"));
        }
        if let Location::Folder(folder) = Location::of(&choice.settings, &self.environment)? {
            private::create_folder(&folder)?;
        }
        let remote = self.remote_of(choice)?;
        if Marker::read(&remote)?.is_some() {
            return Err(Error::refused("that store is set up already").hint("join it with `recall sync join`"));
        }
        let key = self.key_in_variable(&choice.settings).unwrap_or_else(Key::generate)?;
        let marker = Marker::new(&key)?;
        // The key is kept first, so that there is never a store which nobody can open.
        let place = self.keep(choice.settings.key.as_ref(), &marker.account(), key.secret())?;
        marker.write(&remote)?;
        self.save_choice(choice, &marker, place)
    }

    /// Joins a store with the key that `ask` gives, unless the choice names a variable. Gives the key's place.
    pub fn join_sync(&self, choice: &SyncChoice, ask: impl FnOnce() -> Result<String>) -> Result<KeySource> {
        self.refuse_an_agent("joining a store")?;
        let marker = Marker::expect(&self.remote_of(choice)?)?;
        let key = self.key_in_variable(&choice.settings).unwrap_or_else(|| Key::parse(&ask()?))?;
        marker.check(&key)?;
        let place = self.keep(choice.settings.key.as_ref(), &marker.account(), key.secret())?;
        self.save_choice(choice, &marker, place)
    }

    /// Stops syncing chats and notes. What was received stays, and so do the store and the key.
    pub fn leave_sync(&self) -> Result<()> {
        self.set_config_keys(&["sync"], CHAT_KEYS.into_iter().chain(["notes"]).map(|key| (key, None)))
    }

    /// The key, for the person to take to another machine.
    pub fn sync_key(&self) -> Result<Secret> {
        self.refuse_an_agent("showing the sync key")?;
        let settings = self.config()?.sync;
        if settings.store.is_none() {
            return Err(super::not_set_up());
        }
        Ok(self.kept_key(&settings, &self.joined_store()?)?.secret().clone())
    }

    /// Only the person decides where their history goes.
    pub(super) fn refuse_an_agent(&self, action: &str) -> Result<()> {
        if self.is_called_by_agent() {
            return Err(Error::refused(format!("{action} is refused inside a chat")).hint("run this in a terminal"));
        }
        Ok(())
    }

    pub(super) fn open_vault(&self, settings: &SyncSettings) -> Result<Vault> {
        let secret = || {
            let source = settings.secret_access_key.as_ref().unwrap_or(&KeySource::Keychain);
            self.kept_keys().read(source, &bucket_account(settings))
        };
        let remote = Remote::open(Location::of(settings, &self.environment)?, secret)?;
        let marker = Marker::expect(&remote)?;
        let key = self.kept_key(settings, &marker.id)?;
        Vault::unlock(remote, marker, &key)
    }

    fn kept_keys(&self) -> Keys<'_> {
        Keys::new(&self.environment, &self.places)
    }

    fn joined_store(&self) -> Result<String> {
        let store = Archive::open(&self.places)?.sync_state()?.store;
        store.ok_or_else(|| Error::not_found("this archive has not synced yet").hint("run `recall sync` first"))
    }

    fn kept_key(&self, settings: &SyncSettings, store: &str) -> Result<Key> {
        let secret = self.kept_keys().read(settings.key.as_ref().unwrap_or(&KeySource::Keychain), &account_of(store));
        let secret = secret.map_err(|error| match error.hint {
            None => error.hint("give it again with `recall sync join`"),
            Some(_) => error,
        })?;
        Key::parse(secret.expose()).context("the sync key is wrong")
    }

    fn key_in_variable(&self, settings: &SyncSettings) -> Option<Result<Key>> {
        let source = settings.key.as_ref().filter(|source| matches!(source, KeySource::Variable(_)))?;
        Some(self.kept_keys().read(source, "sync").and_then(|secret| Key::parse(secret.expose())))
    }

    fn remote_of(&self, choice: &SyncChoice) -> Result<Remote> {
        Remote::open(Location::of(&choice.settings, &self.environment)?, || self.secret_of(choice))
    }

    fn secret_of(&self, choice: &SyncChoice) -> Result<Secret> {
        match (&choice.settings.secret_access_key, &choice.secret_access_key) {
            (Some(source @ KeySource::Variable(_)), _) => self.kept_keys().read(source, "the bucket"),
            (_, Some(secret)) => Secret::new(secret),
            (_, None) => Err(Error::invalid("a bucket needs the secret of its access key")
                .hint("set AWS_SECRET_ACCESS_KEY, or run this in a terminal")),
        }
    }

    fn keep(&self, place: Option<&KeySource>, account: &str, secret: &Secret) -> Result<KeySource> {
        let write = |place: &KeySource| self.kept_keys().write(place, account, secret).map(|()| place.clone());
        match place {
            Some(variable @ KeySource::Variable(_)) => Ok(variable.clone()),
            Some(place) => write(place),
            None => write(&KeySource::Keychain).or_else(|_| write(&KeySource::File)),
        }
    }

    fn save_choice(&self, choice: &SyncChoice, marker: &Marker, key: KeySource) -> Result<KeySource> {
        let _lock = self.wait_for_sync()?;
        let settings = choice.settings.clone();
        let values = match Location::of(&settings, &self.environment)? {
            Location::Folder(folder) => {
                [Some(self.environment.abbreviate(&folder)), Some(key.to_string()), None, None, None, None]
            }
            Location::Bucket(_) => {
                // Where the keyring has just failed, or was not wanted, it is not tried again.
                let place = settings.secret_access_key.as_ref().or((key == KeySource::File).then_some(&key));
                let place = self.keep(place, &bucket_account(&settings), &self.secret_of(choice)?)?;
                let SyncSettings { store, endpoint, region, access_key_id, .. } = settings;
                [store, Some(key.to_string()), endpoint, region, access_key_id, Some(place.to_string())]
            }
        };
        let archive = Archive::open(&self.places)?;
        if archive.sync_state()?.store.as_ref() != Some(&marker.id) {
            archive.begin_store(&marker.id)?;
        }
        archive.set_sync_problem(None)?;
        archive.commit()?;
        let name = choice.settings.name.clone().or(self.config()?.sync.name);
        let name = self.machine_name(&SyncSettings { name, ..SyncSettings::default() });
        let keys = CHAT_KEYS.into_iter().zip(values).chain([("name", Some(name))]);
        self.set_config_keys(&["sync"], keys.map(|(key, value)| (key, value.map(Into::into))))?;
        Ok(key)
    }
}

fn bucket_account(settings: &SyncSettings) -> String {
    let id = settings.access_key_id.as_deref().unwrap_or_default().trim();
    format!("bucket-{}", &super::vault::hash(id.as_bytes())[..16])
}
