//! From the config to a model that can be called: its address, its key and its price.
//!
//! Invariant: the address and key under `[model]` serve only the provider that is named there.

use recall_core::config::{Batching, KeySource, LocalServer, ModelSettings, Provider};
use recall_core::prices::{Price, Rates};
use recall_core::{Config, Environment, Error, ErrorKind, Places, Result};
use serde::Serialize;
use ts_rs::TS;
use url::Url;

use crate::keys::{Keys, Secret};
use crate::{Spec, http};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The model that reads chats.
    Main,
    /// The model that writes the notes: the main one, unless a second is set.
    Consolidate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "ModelBilling")]
pub enum Billing {
    /// By the token. A run is capped in dollars.
    Tokens,
    /// Out of a subscription. A run is capped in calls.
    Plan,
    /// A run is capped in calls.
    Free,
}

/// The models of a run, and what it takes to reach any other.
#[derive(Clone)]
pub struct Models {
    pub main: Spec,
    pub consolidate: Option<Spec>,
    pub fallback: Option<Spec>,
    pub batches: bool,
    config: Config,
    environment: Environment,
    places: Places,
    given_key: Option<Secret>,
}

#[derive(Clone, Debug)]
pub struct Model {
    pub spec: Spec,
    pub billing: Billing,
    /// Where requests go. A plan's program makes them itself.
    pub base_url: Url,
    pub price: Option<Price>,
    pub(crate) transport: Transport,
    pub(crate) key: Option<Secret>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transport {
    ClaudeProgram,
    CodexProgram,
    Messages,
    Responses,
    Completions,
    Ollama,
}

impl Models {
    /// The configured models, or those of `instead`, which is `A` or `A+B`.
    pub fn choose(config: &Config, instead: Option<&str>, environment: &Environment, places: &Places) -> Result<Self> {
        let settings = &config.model;
        let (main, consolidate) = match (instead, configured(settings)?) {
            (Some(specs), _) => Spec::parse_pair(specs)?,
            (None, Some(main)) => {
                let second = settings.consolidate.as_deref().map(|text| main.parse_beside(text)).transpose()?;
                (main, second)
            }
            (None, None) => {
                return Err(Error::not_found("no model is chosen")
                    .hint("run `recall model` to choose one; everything else in Recall works without"));
            }
        };
        let beside = configured(settings)?.unwrap_or_else(|| main.clone());
        Ok(Self {
            fallback: settings.fallback.as_deref().map(|text| beside.parse_beside(text)).transpose()?,
            main,
            consolidate,
            batches: settings.batch != Some(Batching::Off),
            config: config.clone(),
            environment: environment.clone(),
            places: places.clone(),
            given_key: None,
        })
    }

    /// Uses a key for the main provider that is not stored yet.
    #[must_use]
    pub fn with_key(self, key: Option<Secret>) -> Self {
        Self { given_key: key, ..self }
    }

    #[must_use]
    pub fn without_fallback(self) -> Self {
        Self { fallback: None, ..self }
    }

    /// All that can be said of a model without its key.
    pub fn describe(&self, spec: &Spec) -> Result<Model> {
        let own = self.settings_for(spec.provider);
        let (transport, variable, default) = match (spec.provider, own.server) {
            (Provider::Claude, _) => (Transport::ClaudeProgram, "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
            (Provider::ChatGpt, _) => (Transport::CodexProgram, "", "https://chatgpt.com"),
            (Provider::Anthropic, _) => (Transport::Messages, "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
            (Provider::OpenAi, _) => (Transport::Responses, "OPENAI_BASE_URL", "https://api.openai.com"),
            (Provider::OpenRouter, _) => (Transport::Completions, "", "https://openrouter.ai/api/v1"),
            (Provider::Local, Some(LocalServer::OpenAi)) => (Transport::Completions, "", "http://127.0.0.1:8080"),
            (Provider::Local, _) => (Transport::Ollama, "", "http://127.0.0.1:11434"),
            (Provider::Custom, _) => (Transport::Completions, "", ""),
        };
        let is_plan = matches!(spec.provider, Provider::Claude | Provider::ChatGpt);
        let from_variable = self.environment.variable(variable).and_then(|value| value.to_str());
        let address = own.base_url.as_deref().filter(|_| !is_plan).or(from_variable).unwrap_or(default);
        let base_url = base_url(address, transport)?;

        let own_price = own.price.filter(|_| configured(&own).ok().flatten().is_some_and(|own| own.name == spec.name));
        let mut prices = self.config.prices.clone();
        prices.extend(own_price.map(|(input, output)| {
            (spec.name.clone(), Rates { input, output, cache_read: None, cache_write: None, cache_write_long: None })
        }));
        let price = Price::of(&spec.name, &prices);
        let is_free = own_price.is_some_and(|(input, output)| input.dollars() + output.dollars() == 0.0);
        let billing = match spec.provider {
            _ if is_plan => Billing::Plan,
            Provider::Local => Billing::Free,
            // A proxy on this machine may well forward to a paid model, and then it has a key or a price.
            Provider::Custom if http::is_loopback(&base_url) && price.is_none() && own.api_key.is_none() => {
                Billing::Free
            }
            _ if is_free => Billing::Free,
            _ => Billing::Tokens,
        };
        Ok(Model { spec: spec.clone(), billing, base_url, price, transport, key: None })
    }

    /// A model that is ready to be called.
    pub fn connect(&self, spec: &Spec) -> Result<Model> {
        let model = self.describe(spec)?;
        if model.billing == Billing::Tokens && model.price.is_none() {
            return Err(Error::refused(format!("the price of {spec} is not known, so no budget can be kept")).hint(
                "set `price = [input, output]` under [model], in dollars for a million tokens; [0, 0] if it is free",
            ));
        }
        Ok(Model { key: self.key(spec.provider)?, ..model })
    }

    /// The price of a model that answered in place of the chosen one.
    pub(crate) fn price_of(&self, name: &str) -> Option<Price> {
        Price::of(name, &self.config.prices)
    }

    pub(crate) fn environment(&self) -> &Environment {
        &self.environment
    }

    fn settings_for(&self, provider: Provider) -> ModelSettings {
        Some(self.config.model.clone()).filter(|settings| settings.provider == Some(provider)).unwrap_or_default()
    }

    fn key(&self, provider: Provider) -> Result<Option<Secret>> {
        if matches!(provider, Provider::Claude | Provider::ChatGpt) {
            return Ok(None);
        }
        if self.given_key.is_some() && provider == self.main.provider {
            return Ok(self.given_key.clone());
        }
        let (keys, account) = (Keys::new(&self.environment, &self.places), provider.name());
        let source = match (self.settings_for(provider).api_key, key_variable(provider)) {
            (Some(source), _) => source,
            (None, None) => return Ok(None),
            (None, Some(name)) if self.environment.variable(name).is_some() => KeySource::Variable(name.to_owned()),
            (None, Some(_)) if keys.file(account).exists() => KeySource::File,
            (None, Some(_)) => KeySource::Keychain,
        };
        keys.read(&source, account).map(Some).map_err(|error| match error.kind {
            ErrorKind::NotFound => error.hint(format!("give it with `recall model key {account}`")),
            _ => error,
        })
    }
}

impl Model {
    /// The host that chat text goes to.
    pub fn host(&self) -> &str {
        if self.is_in_ollamas_cloud() { "ollama.com" } else { self.base_url.host_str().unwrap_or_default() }
    }

    /// A `custom` server on this machine may be a proxy, so only a `local` one counts.
    pub fn is_on_this_machine(&self) -> bool {
        self.spec.provider == Provider::Local && http::is_loopback(&self.base_url) && !self.is_in_ollamas_cloud()
    }

    /// Ollama passes these models' calls on to its own servers.
    fn is_in_ollamas_cloud(&self) -> bool {
        let name = self.spec.name.to_lowercase();
        self.spec.provider == Provider::Local && (name.ends_with(":cloud") || name.ends_with("-cloud"))
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}/{path}", self.base_url.as_str().trim_end_matches('/'))
    }
}

/// The variable in which a provider's own tools look for its key.
pub fn key_variable(provider: Provider) -> Option<&'static str> {
    match provider {
        Provider::Anthropic => Some("ANTHROPIC_API_KEY"),
        Provider::OpenAi => Some("OPENAI_API_KEY"),
        Provider::OpenRouter => Some("OPENROUTER_API_KEY"),
        Provider::Claude | Provider::ChatGpt | Provider::Local | Provider::Custom => None,
    }
}

fn configured(settings: &ModelSettings) -> Result<Option<Spec>> {
    let spec = |provider: Provider| {
        let spec: Spec = format!("{}:{}", provider.name(), settings.name.as_deref().unwrap_or_default()).parse()?;
        Ok(Spec { effort: spec.effort.or(settings.effort), ..spec })
    };
    settings.provider.map(spec).transpose()
}

/// People write an address with its `/v1` and without.
fn base_url(address: &str, transport: Transport) -> Result<Url> {
    let url = Url::parse(address.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let mut url = url.filter(|url| url.password().is_none() && url.query().is_none()).ok_or_else(|| {
        Error::invalid("the model's server has no usable address")
            .hint("give --base-url, or `base_url` under [model], like http://127.0.0.1:8080/v1 and with no key in it")
    })?;
    let path = url.path().trim_end_matches('/').to_owned();
    let unversioned = path.trim_end_matches("/v1");
    url.set_path(&match transport {
        Transport::Ollama => unversioned.to_owned(),
        Transport::Responses | Transport::Completions if !path.is_empty() => path.clone(),
        _ => format!("{unversioned}/v1"),
    });
    Ok(url)
}
