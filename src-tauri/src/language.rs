//! Chooses the app's language, and words the tray and the notifications in it.
//!
//! Invariant: it is chosen once and the windows are told, so they and the tray never differ.

use std::sync::OnceLock;

use fluent_bundle::concurrent::FluentBundle;
use fluent_bundle::{FluentArgs, FluentResource};
use unic_langid::LanguageIdentifier;

/// A message of `ui/locales`, as in `t!("menu-more", count = 3)`. A test of the UI's checks each id and variable.
macro_rules! t {
    ($id:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::language::message($id, &FromIterator::from_iter::<Vec<(&str, fluent_bundle::FluentValue)>>(
            vec![$((stringify!($name), $value.into())),*],
        ))
    };
}
pub(crate) use t;

pub struct Language {
    /// Its folder in `ui/locales`.
    pub tag: &'static str,
    messages: [&'static str; 2],
}

macro_rules! language {
    ($tag:literal) => {
        Language {
            tag: $tag,
            messages: [
                include_str!(concat!("../../ui/locales/", $tag, "/shared.ftl")),
                include_str!(concat!("../../ui/locales/", $tag, "/tray.ftl")),
            ],
        }
    };
}

static ENGLISH: Language = language!("en");
static CHINESE: Language = language!("zh-CN");

static CHOSEN: OnceLock<&Language> = OnceLock::new();

pub fn follow_system() {
    CHOSEN.get_or_init(|| choose(sys_locale::get_locales()));
}

pub fn chosen() -> &'static Language {
    CHOSEN.get_or_init(|| &ENGLISH)
}

/// The first of the person's locales that Recall has. Traditional Chinese is not taken for Simplified.
fn choose(wanted: impl IntoIterator<Item = impl AsRef<str>>) -> &'static Language {
    let known = |tag: &str| {
        if ["C", "POSIX"].contains(&tag) {
            return Some(&ENGLISH);
        }
        let LanguageIdentifier { language, script, region, .. } = tag.parse().ok()?;
        match (language.as_str(), script.as_ref().map(|it| it.as_str()), region.as_ref().map(|it| it.as_str())) {
            ("en", ..) => Some(&ENGLISH),
            ("zh", None, Some("TW" | "HK" | "MO")) => None,
            ("zh", None | Some("Hans"), _) => Some(&CHINESE),
            _ => None,
        }
    };
    wanted.into_iter().find_map(|tag| known(tag.as_ref())).unwrap_or(&ENGLISH)
}

pub fn message(id: &str, variables: &FluentArgs) -> String {
    static BUNDLE: OnceLock<FluentBundle<FluentResource>> = OnceLock::new();
    let bundle = BUNDLE.get_or_init(|| bundle(chosen()));
    let Some(pattern) = bundle.get_message(id).and_then(|message| message.value()) else { return id.to_owned() };
    bundle.format_pattern(pattern, Some(variables), &mut Vec::new()).into_owned()
}

fn bundle(language: &Language) -> FluentBundle<FluentResource> {
    let mut bundle = FluentBundle::new_concurrent(vec![language.tag.parse().unwrap_or_default()]);
    // No language here runs right to left, and some menus draw the isolation marks as boxes.
    bundle.set_use_isolating(false);
    for text in language.messages {
        bundle.add_resource_overriding(FluentResource::try_new(text.to_owned()).unwrap_or_else(|(sound, _)| sound));
    }
    bundle
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case(&["zh-CN"], "zh-CN")]
    #[case(&["zh-SG"], "zh-CN")]
    #[case(&["zh-Hans-HK"], "zh-CN")]
    #[case(&["fr-FR", "zh", "en"], "zh-CN")]
    #[case(&["zh-TW", "zh-CN"], "zh-CN")]
    #[case(&["zh-TW"], "en")]
    #[case(&["zh-Hant-CN"], "en")]
    #[case(&["en-GB", "zh-CN"], "en")]
    #[case(&["C", "zh-CN"], "en")]
    #[case(&["", "no such locale"], "en")]
    fn the_first_locale_that_recall_has_is_chosen(#[case] wanted: &[&str], #[case] expected: &str) {
        assert_eq!(choose(wanted).tag, expected);
    }
}
