//! Input that was saved again, renamed or repacked gives what the clean file gives, or a refusal with the cause.

use serde_json::json;

use super::{export, files, import, zipped};
use crate::home;
use crate::stores::said;

/// The start of the file in which macOS keeps another's attributes.
const ATTRIBUTES: &str = "\0\x05\x16\x07\0\x02\0\0Mac OS X";
const MEMORY: &str = "# Shop\n\nThe café opens\nat nine.\n\n## C#\n\n- Run lint\n- Use tabs\n";

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let home = home();
    home.write(name, bytes);
    let refusal = home.recall(&["import", name, "--yes"]).fails(1);
    assert!(refusal.contains(cause), "{cause} is not in {refusal}");
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn memory_files() {
    let notes = |name: &str, bytes: Vec<u8>| {
        let home = home();
        import(&home, &home.write(name, bytes));
        let notes = home.recall(&["memory", "list", "--json"]).json();
        let rules = |note: &serde_json::Value| {
            let rules = note["rules"].as_array().unwrap().iter();
            Vec::from_iter(rules.map(|rule| format!("{} {}", note["title"], rule["text"])))
        };
        Vec::from_iter(notes.as_array().unwrap().iter().flat_map(rules))
    };
    let clean = notes("CLAUDE.md", MEMORY.into());
    assert_eq!((clean.len(), &*clean[2]), (3, r#""Shop: C#" "Use tabs""#));
    let littered = [
        ("shop/CLAUDE.md", MEMORY),
        ("shop/._CLAUDE.md", ATTRIBUTES),
        ("shop/__MACOSX/._CLAUDE.md", ATTRIBUTES),
        ("shop/.recall/summary.md", "A summary."),
        ("shop/node_modules/left/README.md", "Install me."),
    ];
    for (name, bytes) in [
        ("claude.MD ", MEMORY.into()),
        ("returns.md", MEMORY.replace('\n', "\r").into()),
        ("tabs.md", MEMORY.replace("- ", "-\t").replace("# ", "#\t").into()),
        ("closed.md", MEMORY.replace("C#", "C# ##").into()),
        ("shop.zip", zipped(littered)),
    ] {
        assert_eq!(notes(name, bytes), clean, "{name}");
    }
    assert_refused("ansi.md", latin1(MEMORY), "not UTF-8");
    assert_refused("unmarked.md", Vec::from_iter("Tabs".encode_utf16().flat_map(u16::to_le_bytes)), "not UTF-8");
    assert_refused("CLAUDE.md.txt", MEMORY, "end in .md");
}

#[test]
fn conversations() {
    let text = json!([{"uuid": "c1", "chat_messages": [{"sender": "human", "text": "The café?"}]}]).to_string();
    for (name, bytes) in [
        ("blank.json", (" \r\n".repeat(40) + &text).into()),
        ("export.ZIP", zipped([("Export/Conversations.JSON ", &*text), ("Export/upload.md", "An upload.")])),
    ] {
        let home = home();
        import(&home, &home.write(name, bytes));
        assert_eq!(said(&home, "claude-ai:c1"), ["The café?"], "{name}");
    }
    assert_refused("ansi.json", latin1(&text), "not UTF-8");
    assert_refused("cut.json", &text.as_bytes()[..=text.find('é').unwrap()], "cut off");
    assert_refused("edited.json", text.replace(',', ""), "not valid JSON");
    assert_refused("empty.json", "", "it is empty");
    assert_refused("twice.zip", zipped([("a.zip", zipped([("conversations.json", text)]))]), "holds a zip, \"a.zip\"");
}

#[test]
fn bundles() {
    let source = home();
    let chat = source.claude("code/shop").turn("One", "Yes.").id();
    let good = files(&export(&source, "backup", &[]));
    let repacked = |change: &dyn Fn(&str, &str) -> (String, String)| {
        let changed = good.iter().map(|(name, bytes)| change(name, str::from_utf8(bytes).unwrap()));
        zipped(changed.chain([("._policies.jsonl".to_owned(), ATTRIBUTES.to_owned())]))
    };
    let marked = |ending: &str| {
        repacked(&|name, text| (name.into(), if name.ends_with(ending) { "\u{feff}" } else { "" }.to_owned() + text))
    };
    for bytes in [repacked(&|name, text| (format!("Users/dana/backup/{name}"), text.into())), marked(".json")] {
        let home = home();
        import(&home, &home.write("in.zip", bytes));
        assert_eq!(said(&home, &chat), ["One", "Yes."]);
    }
    assert_refused("in.zip", marked(".jsonl"), "byte order mark");
    assert_refused("in.zip", repacked(&|name, text| (name.into(), text.replace('\n', "\r\n"))), "CRLF");
    assert_refused("in.zip", repacked(&|name, text| (name.to_uppercase(), text.into())), "to \"MANIFEST.JSON\"");
}
