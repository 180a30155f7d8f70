//! Memory that an agent keeps as Markdown: `MEMORY.md`, `CLAUDE.md`, `AGENTS.md` and their like.

use std::path::Path;

use recall_core::text::one_line;

use crate::instructions::markdown;

/// What stands under one heading.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub title: String,
    /// Each bullet or paragraph on one line, with the code and the deeper bullets that follow it.
    pub rules: Vec<String>,
}

pub fn is_memory_file(path: &str) -> bool {
    path.trim_end()
        .rsplit_once('.')
        .is_some_and(|(_, ending)| ["md", "mdc", "markdown"].contains(&&*ending.to_lowercase()))
}

/// Whether `file` is in the memory that Claude Code keeps for the chats of `folder`.
pub fn is_kept_for(file: &Path, folder: &str) -> bool {
    let name = folder.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    file.ancestors().any(|ancestor| ancestor.ends_with(Path::new("projects").join(&name).join("memory")))
}

/// `name` is the title of a file that gives itself none.
pub fn sections(text: &str, name: &str) -> Vec<Section> {
    let text = markdown::without_block(text);
    let named = ["title", "name"].iter().find_map(|key| markdown::setting(&text, key));
    let mut title = named.filter(|title| !title.is_empty()).map(str::to_owned);
    let mut sections = vec![Section { title: title.clone().unwrap_or_else(|| name.to_owned()), rules: Vec::new() }];
    let (mut rules, mut is_open, mut in_comment) = (Vec::<String>::new(), false, false);
    for (line, is_code) in markdown::body(&text) {
        let (words, is_indented) = (line.trim(), line.starts_with([' ', '\t']));
        let bullet = bullet(words).filter(|_| !is_code);
        let is_fence = words.starts_with("```") || words.starts_with("~~~");
        if !is_code && (in_comment || words.starts_with("<!--")) {
            in_comment = !words.contains("-->");
        } else if let Some(heading) = heading(words).filter(|_| !is_code) {
            let is_the_title = title.is_none() && rules.is_empty() && sections.len() == 1 && !words.starts_with("##");
            sections.last_mut().into_iter().for_each(|section| section.rules = std::mem::take(&mut rules));
            let whole = title.as_ref().filter(|title| *title != heading).map(|title| format!("{title}: {heading}"));
            sections.push(Section { title: whole.unwrap_or_else(|| heading.to_owned()), rules: Vec::new() });
            title = title.or(is_the_title.then(|| heading.to_owned()));
        } else if is_fence || !words.contains(char::is_alphanumeric) || bullet.is_some_and(is_link_to_note) {
            is_open = false;
        } else {
            let words = if is_code { format!("`{words}`") } else { bullet.unwrap_or(words).to_owned() };
            match rules.last_mut().filter(|_| is_code || is_indented || (is_open && bullet.is_none())) {
                Some(rule) => *rule = one_line(&format!("{rule} {words}")),
                None => rules.push(one_line(&words)),
            }
            is_open = true;
        }
    }
    sections.last_mut().into_iter().for_each(|section| section.rules = std::mem::take(&mut rules));
    sections.retain(|section| !section.rules.is_empty());
    sections
}

fn heading(line: &str) -> Option<&str> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix([' ', '\t'])?;
    Some(title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title).trim())
}

fn bullet(line: &str) -> Option<&str> {
    let numbered = line.trim_start_matches(|next: char| next.is_ascii_digit());
    let marks: &[char] = if numbered.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
    numbered.strip_prefix(marks)?.strip_prefix([' ', '\t']).map(str::trim)
}

/// A line of an index, whose target is imported by itself.
fn is_link_to_note(bullet: &str) -> bool {
    let target = bullet.strip_prefix('[').and_then(|rest| rest.split_once("](")?.1.split_once(')'));
    target.is_some_and(|(target, _)| is_memory_file(target) && !target.contains("://"))
}
