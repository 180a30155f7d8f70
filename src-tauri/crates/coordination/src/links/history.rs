//! Reads commits, their files and blame through the git command, which is right about every kind of repository.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use itertools::Itertools;
use jiff::Timestamp;
use recall_core::{Environment, Error, Result};

use super::FileChange;
use crate::git::{self, Git};

/// Larger files are generated or data, and are left unattributed.
const LARGEST_FILE: usize = 4 << 20;

/// The history of one checkout.
pub struct History<'a> {
    top: PathBuf,
    git: Git<'a>,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub sha: String,
    pub author: String,
    pub subject: String,
    pub authored: Timestamp,
    pub committed: Timestamp,
    /// Empty for a merge.
    pub files: Vec<ChangedFile>,
}

#[derive(Clone, Debug)]
pub struct ChangedFile {
    /// From the top of the checkout.
    pub path: String,
    pub renamed_from: Option<String>,
    /// Blob ids. The first is absent for a new file, and the second for a deleted one.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Blame {
    pub lines: Vec<BlamedLine>,
    /// The commits that the lines name, newest first.
    pub commits: Vec<Commit>,
}

/// Where a line of the working file comes from.
#[derive(Clone, Debug)]
pub struct BlamedLine {
    /// Counted from 1.
    pub line: u32,
    /// Absent if the line is not committed.
    pub sha: Option<String>,
    /// The file's path and the line's number in that commit.
    pub path_then: String,
    pub line_then: u32,
}

impl Commit {
    /// The files that `file` may have been before this commit. Git sees a rename with many changes as a deletion and a
    /// new file.
    fn forerunners<'a>(&'a self, file: &'a ChangedFile) -> impl Iterator<Item = &'a ChangedFile> {
        const MOST_DELETED_FILES: usize = 8;
        let is_forerunner =
            move |old: &&ChangedFile| if file.before.is_some() { old.path == file.path } else { old.after.is_none() };
        self.files.iter().filter(is_forerunner).take(MOST_DELETED_FILES)
    }
}

impl<'a> History<'a> {
    pub fn of(top: &Path, environment: &'a Environment) -> Self {
        Self { top: top.to_owned(), git: Git::new(top, environment) }
    }

    pub fn top(&self) -> &Path {
        &self.top
    }

    /// The full id of the commit that git knows as `name`.
    pub fn resolve(&self, name: &str) -> Option<String> {
        let found =
            self.git(&["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{name}^{{commit}}")], b"");
        found.ok().map(|sha| sha.trim().to_str_lossy().into_owned())
    }

    pub fn is_tracked(&self, path: &str) -> Result<bool> {
        Ok(!self.git(&["ls-files", "--cached", "--", path], b"")?.is_empty())
    }

    /// The commits of every branch since a time, newest first, without merges.
    pub fn commits_since(&self, since: Timestamp) -> Result<Vec<Commit>> {
        let since = format!("--max-age={}", since.as_second().max(0));
        self.log(&["--no-merges", "--branches", "--remotes", &since, "--ignore-missing", "HEAD", "--"], b"")
    }

    /// These commits, newest first.
    pub fn commits<'sha>(&self, shas: impl IntoIterator<Item = &'sha str>) -> Result<Vec<Commit>> {
        let list: String = shas.into_iter().flat_map(|sha| [sha, "\n"]).collect();
        if list.is_empty() { Ok(Vec::new()) } else { self.log(&["--no-walk", "--stdin"], list.as_bytes()) }
    }

    /// The texts of objects, by the names asked for. What is missing, binary or huge is left out.
    pub fn texts<'name>(&self, names: &[&'name str]) -> Result<HashMap<&'name str, String>> {
        if names.is_empty() {
            return Ok(HashMap::new());
        }
        let output = self.git(&["cat-file", "--batch"], (names.join("\n") + "\n").as_bytes())?;
        let (mut rest, mut texts) = (output.as_slice(), HashMap::new());
        for &name in names {
            let Some((header, after)) = rest.split_once_str("\n") else { break };
            let size = header.rsplit_str(" ").next().and_then(|size| size.to_str().ok()?.parse::<usize>().ok());
            let (content, after) = size.and_then(|size| after.split_at_checked(size + 1)).unwrap_or((b"", after));
            if let Some((_, content)) =
                content.split_last().filter(|_| content.len() <= LARGEST_FILE && !content.contains(&0))
            {
                texts.insert(name, content.to_str_lossy().into_owned());
            }
            rest = after;
        }
        Ok(texts)
    }

    /// Blames the file as `contents` has it. Spacing, a move within the file and a formatter's commit all leave a line
    /// with the commit that wrote it.
    pub fn blame(&self, path: &str, contents: &[u8], lines: &RangeInclusive<u32>) -> Result<Blame> {
        let range = format!("-L{},{}", lines.start(), lines.end());
        let mut blame = Blame::default();
        let mut pending = self.run_blame(&[&range, "--contents", "-"], path, contents)?;
        while !pending.is_empty() {
            let known = |sha: &&str| blame.commits.iter().any(|commit| commit.sha == *sha);
            let new: BTreeSet<&str> =
                pending.iter().filter_map(|line| line.sha.as_deref()).filter(|sha| !known(sha)).collect();
            blame.commits.extend(self.commits(new)?);
            let groups = pending.drain(..).into_group_map_by(|line| (line.sha.clone(), line.path_then.clone()));
            let change = |(sha, path): &(Option<String>, String)| {
                let commit = blame.commits.iter().find(|commit| Some(&commit.sha) == sha.as_ref())?;
                Some((commit, commit.files.iter().find(|file| file.path == *path)?))
            };
            let changes = groups.keys().filter_map(change);
            let blobs =
                changes.flat_map(|(commit, file)| commit.forerunners(file).flat_map(|old| [&old.before, &file.after]));
            let texts = self.texts(&blobs.flatten().map(String::as_str).unique().collect::<Vec<_>>())?;
            for (group, lines) in groups {
                let survived = change(&group).and_then(|(commit, file)| {
                    let text = |blob: &Option<String>| texts.get(blob.as_deref()?);
                    let origins =
                        |old: &ChangedFile| Some(FileChange::new(text(&old.before)?, text(&file.after)?).origins());
                    let forerunners = commit.forerunners(file).filter_map(|old| Some((commit, old, origins(old)?)));
                    forerunners.max_by_key(|(.., origins)| origins.iter().flatten().count())
                });
                let Some((commit, file, origins)) = survived else {
                    blame.lines.extend(lines);
                    continue;
                };
                let mut older = Vec::new();
                for line in lines {
                    match origins.get(line.line_then as usize - 1).copied().flatten() {
                        Some(origin) => older.push((line.line, origin as u32 + 1)),
                        None => blame.lines.push(line),
                    }
                }
                pending.extend(self.blame_before(commit, file, &older)?);
            }
        }
        blame.lines.sort_by_key(|blamed| blamed.line);
        blame.commits.retain(|commit| blame.lines.iter().any(|line| line.sha.as_ref() == Some(&commit.sha)));
        blame.commits.sort_by_key(|commit| std::cmp::Reverse(commit.committed));
        Ok(blame)
    }

    /// Blames lines in the parent of `commit`. Each is given by its number now and its number there.
    fn blame_before(&self, commit: &Commit, file: &ChangedFile, lines: &[(u32, u32)]) -> Result<Vec<BlamedLine>> {
        let Some((first, last)) = lines.iter().map(|&(_, then)| then).minmax().into_option() else {
            return Ok(Vec::new());
        };
        let selection: [&str; 2] = [&format!("-L{first},{last}"), &format!("{}^", commit.sha)];
        let earlier = self.run_blame(&selection, file.renamed_from.as_ref().unwrap_or(&file.path), b"")?;
        let earlier: HashMap<u32, BlamedLine> = earlier.into_iter().map(|blamed| (blamed.line, blamed)).collect();
        Ok(lines.iter().filter_map(|&(line, then)| Some(BlamedLine { line, ..earlier.get(&then)?.clone() })).collect())
    }

    fn run_blame(&self, selection: &[&str], path: &str, input: &[u8]) -> Result<Vec<BlamedLine>> {
        let blame = |extra: &[&str]| {
            self.git(&[&["blame", "--incremental", "-w", "-M"], extra, selection, &["--", path]].concat(), input)
        };
        // Git gives up if `blame.ignoreRevsFile`, which is often set globally, names a file that this checkout lacks.
        let output = blame(&[]).or_else(|_| blame(&["--no-ignore-revs-file"]))?;
        let mut blamed = Vec::new();
        let mut group = None;
        for line in output.to_str_lossy().lines() {
            if group.is_none() {
                group = Some(blame_group(line).ok_or_else(|| Error::failed("cannot read the output of git blame"))?);
            } else if let Some(path_then) = line.strip_prefix("filename ")
                && let Some((sha, [then, now, count])) = group.take()
            {
                // Git quotes a name with control characters or quotes in it. Such a file is followed only unrenamed.
                let path_then = if path_then.starts_with('"') { path } else { path_then };
                blamed.extend((0..count).map(|offset| BlamedLine {
                    line: now + offset,
                    sha: object(&sha),
                    path_then: path_then.to_owned(),
                    line_then: then + offset,
                }));
            }
        }
        Ok(blamed)
    }

    fn log(&self, selection: &[&str], input: &[u8]) -> Result<Vec<Commit>> {
        const OPTIONS: &[&str] = &[
            "log",
            "-z",
            "--raw",
            "--root",
            "--no-abbrev",
            "--find-renames",
            "--no-show-signature",
            "--no-notes",
            "--no-color",
            "--no-relative",
            "--encoding=UTF-8",
            "--format=%H%x00%at%x00%ct%x00%an%x00%s",
        ];
        let output = self.git(&[OPTIONS, selection].concat(), input)?;
        let output = output.to_str_lossy();
        let mut fields = output.split('\0');
        let mut commits: Vec<Commit> = Vec::new();
        while let Some(field) = fields.next().map(str::trim_start) {
            match (field.strip_prefix(':'), commits.last_mut()) {
                (Some(change), Some(commit)) => commit.files.extend(changed_file(change, &mut fields)),
                _ if field.is_empty() => {}
                _ => commits.extend(commit(field, &mut fields)),
            }
        }
        Ok(commits)
    }

    fn git(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        git::run(&mut self.git.reader(arguments), input)
    }
}

fn commit<'a>(sha: &str, fields: &mut impl Iterator<Item = &'a str>) -> Option<Commit> {
    let mut time =
        || Some(fields.next()?.parse().ok().and_then(|second| Timestamp::from_second(second).ok()).unwrap_or_default());
    let (authored, committed) = (time()?, time()?);
    let (author, subject) = (fields.next()?.to_owned(), fields.next()?.to_owned());
    Some(Commit { sha: sha.to_owned(), author, subject, authored, committed, files: Vec::new() })
}

/// `change` is `<old mode> <new mode> <old blob> <new blob> <status>`, and one or two paths follow it.
fn changed_file<'a>(change: &str, fields: &mut impl Iterator<Item = &'a str>) -> Option<ChangedFile> {
    let [_, _, before, after, status] = change.split(' ').collect::<Vec<_>>().try_into().ok()?;
    let renamed_from = if status.starts_with(['R', 'C']) { Some(fields.next()?.to_owned()) } else { None };
    Some(ChangedFile { path: fields.next()?.to_owned(), renamed_from, before: object(before), after: object(after) })
}

/// `<sha> <line then> <line now> <count>`
fn blame_group(line: &str) -> Option<(String, [u32; 3])> {
    let (sha, numbers) = line.split_once(' ')?;
    let numbers: Vec<u32> = numbers.split(' ').map(|number| number.parse().ok()).collect::<Option<_>>()?;
    Some((sha.to_owned(), numbers.try_into().ok()?))
}

/// Git writes zeros for no object.
fn object(id: &str) -> Option<String> {
    id.contains(|digit| digit != '0').then(|| id.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blame_does_without_a_missing_list_of_commits_to_ignore() {
        let home = tempfile::tempdir().unwrap();
        let environment = Environment::in_home(home.path()).with("PATH", std::env::var_os("PATH").unwrap());
        let config = "[user]\nname = Dev\nemail = dev@example.com\n[blame]\nignoreRevsFile = .git-blame-ignore-revs\n";
        std::fs::write(home.path().join(".gitconfig"), config).unwrap();
        std::fs::write(home.path().join("cart.py"), "SHIPPING = 6\n").unwrap();
        let history = History::of(home.path(), &environment);
        for command in ["init", "add cart.py", "commit -m Ship"] {
            git::run(history.git.plain().args(command.split(' ')), b"").unwrap();
        }
        assert_eq!(history.blame("cart.py", b"SHIPPING = 6\n", &(1..=1)).unwrap().commits[0].subject, "Ship");
    }
}
