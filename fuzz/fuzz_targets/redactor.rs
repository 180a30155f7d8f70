//! Redacting twice equals redacting once, for a whole text and for one that is also trimmed.

#![no_main]

use libfuzzer_sys::fuzz_target;
use recall_core::redact::{Redactor, redact};

fuzz_target!(init: recall_fuzz::seed("redactor", seeds()), |text: &str| {
    let once = redact(text);
    assert_eq!(redact(&once), once, "from {text:?}");

    let trim = |text: &str| Redactor::new(0).redact_and_trim(text, 200).into_owned();
    let once = trim(text);
    assert_eq!(trim(&once), once, "trimmed from {text:?}");

    if let Some((name, value)) = text.split_once('=') {
        let field = |value: &str| Redactor::new(0).redact_field(name, value).into_owned();
        let once = field(value);
        assert_eq!(field(&once), once, "the field {text:?}");
    }
});

/// The samples in the redactor's own tests, with made-up characters in place of their placeholders.
fn seeds() -> Vec<String> {
    let tests = std::fs::read_to_string(recall_fuzz::in_crates("core/src/redact/tests.rs")).unwrap();
    let scrambled = |alphabet: &str, length| alphabet.chars().cycle().step_by(7).take(length).collect::<String>();
    let letters = "aB3cD4eF5gH6iJ7kL8mN9oP0qR1sT2uVwXyZ";
    let samples = tests.lines().filter_map(|line| serde_json::from_str::<String>(line.trim_end_matches(',')).ok());
    let fill = |sample: String| {
        (sample.replace('¦', "").replace('§', &scrambled(letters, 40)).replace('¶', &scrambled(letters, 16)))
            .replace('¤', &scrambled("0123456789abcdef", 32))
            .replace('Ω', &scrambled("ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", 16))
    };
    samples.map(fill).collect()
}
