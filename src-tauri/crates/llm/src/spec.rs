//! How a model is named: `provider:name[@effort]`.

use std::fmt;
use std::str::FromStr;

use recall_core::config::{Effort, Provider};
use recall_core::{Error, Result};

/// The short names of Claude's models. They are pinned, so that a new release changes nobody's bill unasked.
const CLAUDE_MODELS: [(&str, &str); 3] =
    [("haiku", "claude-haiku-5-5"), ("sonnet", "claude-sonnet-5-5"), ("opus", "claude-opus-5-5")];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spec {
    pub provider: Provider,
    /// The provider's full id. It is empty for the ChatGPT plan's default model.
    pub name: String,
    pub effort: Option<Effort>,
}

impl Spec {
    /// An empty `name` is the provider's cheapest model, where Recall knows one.
    pub fn new(provider: Provider, name: &str, effort: Option<Effort>) -> Result<Self> {
        let name = match (provider, name.trim()) {
            (Provider::Claude | Provider::Anthropic, name) => {
                let short = if name.is_empty() { "haiku" } else { name };
                CLAUDE_MODELS.iter().find(|(known, _)| known.eq_ignore_ascii_case(short)).map_or(name, |model| model.1)
            }
            (Provider::OpenAi, "") => "gpt-6-luna",
            (Provider::OpenRouter | Provider::Local | Provider::Custom, "") => {
                let provider = provider.name();
                return Err(Error::invalid(format!("`{provider}` needs the name of a model"))
                    .hint(format!("write it as {provider}:NAME")));
            }
            (_, name) => name,
        };
        if name.starts_with('-') || name.contains(char::is_control) {
            return Err(Error::invalid(format!("`{name}` is not the name of a model")));
        }
        Ok(Self { provider, name: name.to_owned(), effort })
    }

    /// Reads `A` or `A+B`.
    pub fn parse_pair(text: &str) -> Result<(Self, Option<Self>)> {
        let Some((first, second)) = text.split_once('+') else { return Ok((text.parse()?, None)) };
        let first: Self = first.parse()?;
        let second = first.parse_beside(second)?;
        Ok((first, Some(second)))
    }

    /// Reads a second spec, which has this one's provider unless it names another.
    pub fn parse_beside(&self, text: &str) -> Result<Self> {
        let names_provider = text.split([':', '@']).next().is_some_and(|first| first.parse::<Provider>().is_ok());
        if names_provider { text.parse() } else { format!("{}:{text}", self.provider.name()).parse() }
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // Some gateways put a date after an `@` in a model's id.
        let (model, effort) = match text.trim().rsplit_once('@') {
            Some((model, effort)) if effort.chars().all(char::is_alphabetic) => (model, Some(effort.parse()?)),
            _ => (text, None),
        };
        let (provider, name) = model.split_once(':').unwrap_or((model, ""));
        Self::new(provider.parse()?, name, effort)
    }
}

impl fmt::Display for Spec {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.provider.name())?;
        if !self.name.is_empty() {
            write!(formatter, ":{}", self.name)?;
        }
        self.effort.map_or(Ok(()), |effort| write!(formatter, "@{}", effort.name()))
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("Claude:Haiku", "claude:claude-haiku-5-5", None)]
    #[case("anthropic:claude-opus-5-6@xhigh", "anthropic:claude-opus-5-6@xhigh", None)]
    #[case("local:qwen3:4b", "local:qwen3:4b", None)]
    #[case("custom:model@20260101", "custom:model@20260101", None)]
    #[case("chatgpt@low", "chatgpt@low", None)]
    #[case("anthropic+sonnet@high", "anthropic:claude-haiku-5-5", Some("anthropic:claude-sonnet-5-5@high"))]
    #[case("local:a+openai", "local:a", Some("openai:gpt-6-luna"))]
    fn reads_specs(#[case] text: &str, #[case] first: &str, #[case] second: Option<&str>) {
        let pair = Spec::parse_pair(text).unwrap();
        assert_eq!((pair.0.to_string().as_str(), pair.1.map(|spec| spec.to_string()).as_deref()), (first, second));
    }

    #[rstest]
    #[case("gemini:pro", "`gemini` is not a provider")]
    #[case("claude:haiku@hard", "`hard` is not a level of effort")]
    #[case("local", "`local` needs the name of a model")]
    #[case("claude:--help", "`--help` is not the name of a model")]
    fn refuses_wrong_specs(#[case] text: &str, #[case] message: &str) {
        assert_eq!(text.parse::<Spec>().unwrap_err().message, message);
    }
}
