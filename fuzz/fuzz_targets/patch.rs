//! Any text gives an error or edits with absolute paths, and the same again with Windows line endings.

#![no_main]

use std::path::Path;

use libfuzzer_sys::fuzz_target;
use recall_agents::patch;

fuzz_target!(init: recall_fuzz::seed("patch", seeds()), |text: &str| {
    let parse = |text: &str| patch::parse(text, Path::new("/shop")).ok();
    let edits = parse(text);
    assert!(edits.iter().flatten().all(|edit| edit.path.is_absolute()), "{edits:?}");
    if !text.contains('\r') {
        assert_eq!(parse(&text.replace('\n', "\r\n")), edits);
    }
});

fn seeds() -> impl Iterator<Item = String> {
    let payloads = recall_fuzz::hook_payloads().into_iter();
    let commands = payloads.filter_map(|payload| payload["tool_input"]["command"].as_str().map(str::to_owned));
    commands.filter(|command| command.contains("*** Begin Patch"))
}
