//! Any bytes in any agent's transcript give well-formed records, which decode the same with a restart halfway.
//!
//! The first byte of an input chooses a recorded file, and the rest replaces its contents.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use recall_agents::transcript::{Reader, Source, reader, tail};
use recall_core::ChatId;
use recall_core::redact::Redactor;
use recall_fuzz::recordings::{Place, Records, assert_is_record, places};

static PLACES: LazyLock<Vec<Place>> = LazyLock::new(places);

fuzz_target!(init: recall_fuzz::seed("transcript", seeds()), |input: &[u8]| {
    let Some((&number, contents)) = input.split_first() else { return };
    let place = &PLACES[usize::from(number) % PLACES.len()];
    let reader = reader(place.agent);
    if place.is_text {
        let kept = read(place, contents).kept;
        for records in kept.chunk_by(|one, other| one.0 == other.0) {
            let texts: Vec<&str> = records.iter().map(|(_, json)| json.as_str()).collect();
            decode(reader, &records[0].0, &texts);
            texts.iter().for_each(|json| assert_is_record(&reader.redact_again(json, &mut Redactor::new(0))));
        }
    } else if let Ok(text) = str::from_utf8(contents) {
        decode(reader, &ChatId::new(place.agent, "fuzzed"), &text.lines().collect::<Vec<_>>());
    }
});

/// A file's first line, which often names the chat, with each few of its other lines.
fn seeds() -> impl Iterator<Item = Vec<u8>> {
    (0..=u8::MAX).zip(PLACES.iter()).flat_map(|(number, place)| {
        let seed = move |lines: &[String]| format!("{}\n{}\n", place.lines[0], lines.join("\n")).into_bytes();
        place.lines.chunks(6).map(move |lines| [vec![number], seed(lines)].concat())
    })
}

/// Reads the file as it grows: half of it, and then the rest. An error is a fair answer to nonsense.
fn read(place: &Place, contents: &[u8]) -> Records {
    let (mut records, mut position) = (Records::default(), None);
    for written in [&contents[..contents.len() / 2], contents] {
        fs::write(&place.source.path, written).unwrap();
        let source = Source { size: written.len() as u64, ..place.source.clone() };
        position = reader(place.agent).read(&source, position.as_deref(), &mut records).ok().map(|read| read.position);
    }
    tail(place.agent, &place.source.path, 2000).ok();
    records
}

fn decode(reader: &dyn Reader, chat: &ChatId, records: &[&str]) {
    let decoded = |restart_at: Option<usize>| {
        let (mut decoder, mut events) = (reader.decoder(chat, None).unwrap(), Vec::new());
        for (position, record) in records.iter().enumerate() {
            if restart_at == Some(position) {
                decoder = reader.decoder(chat, Some(&decoder.save())).unwrap();
            }
            decoder.decode(record, &mut events);
        }
        (decoder.facts(), events)
    };
    assert_eq!(decoded(None), decoded(Some(records.len() / 2)));
}
