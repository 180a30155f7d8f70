//! A working copy: where it is, what its HEAD holds, and which other checkouts are of the same repository.
//!
//! Invariant: finding a checkout and noticing that its HEAD moved take a few small reads. libgit2 is opened only for
//! objects, and the git command is run only where libgit2 cannot read the repository.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use git2::{AttrCheckFlags, Commit, ErrorCode, Index, ObjectType, Odb, Oid, Repository, RepositoryOpenFlags, Tree};
use itertools::Itertools;
use recall_core::Environment;
use xxhash_rust::xxh3::xxh3_64;

use crate::disk;
use crate::git::{self, Blob, Git};
use crate::lines::Text;

pub struct Checkout {
    pub root: PathBuf,
    /// Absent for a folder without git.
    folders: Option<GitFolders>,
    repository: OnceCell<Option<Repository>>,
    objects: OnceCell<Option<Repository>>,
}

/// A checkout's HEAD at one moment.
pub(crate) struct Head {
    /// Changes whenever HEAD may have.
    pub stamp: i64,
    pub branch: Option<String>,
    commit: OnceCell<Option<String>>,
    index: OnceCell<Option<Index>>,
    left: OnceCell<Vec<String>>,
}

/// A file's bytes and mode.
pub(crate) type Committed = (Vec<u8>, u32);

struct GitFolders {
    own: PathBuf,
    /// Shared by all worktrees of one repository.
    common: PathBuf,
}

impl Checkout {
    /// The innermost git checkout that holds `path`, whose links must be resolved.
    pub fn around(path: &Path) -> Option<Self> {
        path.ancestors().map(Self::at).find(Self::has_git)
    }

    /// The folder `root`, with or without git.
    pub fn at(root: &Path) -> Self {
        let (repository, objects) = Default::default();
        Self { root: root.to_owned(), folders: GitFolders::of(root), repository, objects }
    }

    pub fn has_git(&self) -> bool {
        self.folders.is_some()
    }

    /// The repository's main checkout, or the folder of a bare one.
    pub fn repo(&self) -> &Path {
        match &self.folders {
            Some(GitFolders { own, common }) if own != common => {
                common.parent().filter(|_| common.ends_with(".git")).unwrap_or(common)
            }
            _ => &self.root,
        }
    }

    pub fn branch(&self, environment: &Environment) -> Option<String> {
        let head = fs::read_to_string(self.folders.as_ref()?.own.join("HEAD")).ok()?;
        match head.trim_end().strip_prefix("ref: refs/heads/")? {
            // A repository that keeps its refs in a reftable has this in the file.
            ".invalid" => self.git(environment).read_line(&["symbolic-ref", "--short", "--quiet", "HEAD"]).ok(),
            branch => Some(branch.to_owned()),
        }
    }

    /// `path` relative to the root, with forward slashes.
    pub fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.root).unwrap_or(path).iter().map(|part| part.to_string_lossy()).join("/")
    }

    /// The same as bytes, which is how git wants it.
    pub(crate) fn git_name(&self, path: &Path) -> Vec<u8> {
        bstr::join("/", path.strip_prefix(&self.root).unwrap_or(path).iter().map(|part| part.as_encoded_bytes()))
    }

    pub fn git<'a>(&self, environment: &'a Environment) -> Git<'a> {
        Git::new(&self.root, environment)
    }

    /// The roots of the repository's worktrees, this one included.
    pub(crate) fn worktrees(&self) -> Vec<PathBuf> {
        let Some(GitFolders { common, .. }) = &self.folders else { return Vec::new() };
        let root_of = |entry: fs::DirEntry| {
            let link = fs::read_to_string(entry.path().join("gitdir")).ok()?;
            Some(disk::resolve(entry.path().join(link.trim()).parent()?))
        };
        let linked = common.join("worktrees").read_dir().into_iter().flatten().flatten().filter_map(root_of);
        linked.chain([self.repo().to_owned()]).collect()
    }

    /// A file in this checkout's own git folder.
    pub(crate) fn git_file(&self, name: &str) -> Option<PathBuf> {
        Some(self.folders.as_ref()?.own.join(name))
    }

    /// The git folder that all worktrees of the repository share.
    pub(crate) fn common_folder(&self) -> Option<&Path> {
        Some(&self.folders.as_ref()?.common)
    }

    /// The roots of the submodules that are checked out, and of theirs.
    pub(crate) fn submodules(&self) -> Vec<PathBuf> {
        let folders = settings(&self.root.join(".gitmodules"), r"^submodule\..*\.path$").into_iter();
        let inner = folders.map(|(_, folder)| Self::at(&disk::resolve(&self.root.join(folder))));
        let inner =
            inner.filter(|inner| inner.has_git() && inner.root != self.root && inner.root.starts_with(&self.root));
        inner.flat_map(|inner| [inner.root.clone()].into_iter().chain(inner.submodules())).collect()
    }

    /// Changes whenever HEAD, the index, the stashes or what is ignored may have.
    pub(crate) fn git_stamp(&self) -> i64 {
        let Some(GitFolders { own, common }) = &self.folders else { return 0 };
        let shared = ["logs/refs/stash", "reftable/tables.list", "info/exclude"].map(|name| common.join(name));
        let stamps = shared.iter().chain([&own.join("index")]).map(|file| disk::exact_stamp(file)).join(" ");
        xxh3_64(format!("{} {stamps}", self.head_stamp()).as_bytes()) as i64
    }

    /// When the merge, rebase, cherry-pick or revert that is under way last stopped, on the file system's clock.
    pub(crate) fn merging_since(&self) -> Option<i64> {
        let marks = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD", "rebase-merge", "rebase-apply"];
        let marks = marks.into_iter().filter_map(|name| self.git_file(name)).filter(|mark| mark.exists()).collect_vec();
        // Git can leave this one behind when the rebase is over.
        let is_under_way = marks.iter().any(|mark| !mark.ends_with("REBASE_HEAD"));
        marks.iter().filter(|_| is_under_way).map(|mark| disk::changed_at(mark)).max()
    }

    /// Whether it has commits that no remote is known to have.
    pub(crate) fn has_own_history(&self, environment: &Environment) -> bool {
        let unpushed = ["rev-list", "-n", "1", "--branches", "--not", "--remotes", "--"];
        self.git(environment).read(&unpushed).is_ok_and(|commit| !commit.is_empty())
    }

    pub(crate) fn may_have_stashes(&self) -> bool {
        self.common_folder()
            .is_some_and(|common| ["logs/refs/stash", "reftable"].iter().any(|name| common.join(name).exists()))
    }

    pub(crate) fn head(&self, environment: &Environment) -> Head {
        Head {
            stamp: self.head_stamp(),
            branch: self.branch(environment),
            commit: OnceCell::new(),
            index: OnceCell::new(),
            left: OnceCell::new(),
        }
    }

    /// Changes whenever HEAD may have.
    pub(crate) fn head_stamp(&self) -> i64 {
        let Some(folders @ GitFolders { own, common }) = &self.folders else { return 0 };
        let (head, loose) = folders.head();
        let target = loose.unwrap_or_else(|| {
            let lists =
                [common.join("packed-refs"), common.join("reftable/tables.list"), own.join("reftable/tables.list")];
            lists.iter().map(|list| disk::exact_stamp(list)).join(" ")
        });
        // It may have gone to another branch and come back.
        let moves = disk::exact_stamp(&own.join("logs/HEAD"));
        xxh3_64(format!("{head}{target}{moves}").as_bytes()) as i64
    }

    /// The file at `path` as `head` has it.
    pub(crate) fn committed(&self, head: &Head, path: &Path, environment: &Environment) -> Option<Committed> {
        let folders = self.folders.as_ref()?;
        let commit = head.commit.get_or_init(|| folders.loose_head().or_else(|| self.commit_id("HEAD", environment)));
        self.file_at(commit.as_ref()?, &self.git_name(path), environment)
    }

    /// HEAD's commit and the objects that it is among, if libgit2 can read them.
    pub(crate) fn head_commit(&self) -> Option<(&Repository, Commit<'_>)> {
        let folders = self.folders.as_ref()?;
        let by_id = || {
            let id = folders.loose_head().filter(|id| id.len() == 40)?.parse().ok()?;
            let objects = self.objects.get_or_init(|| folders.objects()).as_ref()?;
            Some((objects, objects.find_commit(id).ok()?))
        };
        by_id().or_else(|| self.repository().and_then(|it| Some((it, it.head().ok()?.peel_to_commit().ok()?))))
    }

    /// The branches that HEAD has lately left right after a commit, the last one first.
    pub(crate) fn branches_left<'h>(&self, head: &'h Head, environment: &Environment) -> &'h [String] {
        head.left.get_or_init(|| {
            let moves = self.git(environment).read_line(&["log", "-g", "-n", "12", "--format=%gs", "HEAD", "--"]);
            let left = |(step, before): (&str, &str)| {
                let (branch, _) = step.strip_prefix("checkout: moving from ")?.split_once(' ')?;
                before.starts_with("commit").then(|| branch.to_owned())
            };
            moves.unwrap_or_default().lines().tuple_windows().filter_map(left).collect()
        })
    }

    /// The file `name` as of `revision`. It is absent if either is.
    pub(crate) fn version(&self, revision: &str, name: impl AsRef<[u8]>, environment: &Environment) -> Text {
        Text::new(self.file_at(revision, name.as_ref(), environment).map(|(bytes, _)| bytes))
    }

    /// The files and folders directly in `folder`, as of `revision`.
    pub(crate) fn names_in(&self, revision: &str, folder: &str, environment: &Environment) -> Vec<String> {
        let tree = format!("{revision}:{folder}");
        let Some(repository) = self.repository() else {
            let listing = self.git(environment).read_line(&["ls-tree", "-z", "--name-only", &tree]).unwrap_or_default();
            return listing.split_terminator('\0').map(str::to_owned).collect();
        };
        let tree = repository.revparse_single(&tree).and_then(|found| found.peel_to_tree());
        tree.iter().flatten().map(|entry| entry.name_bytes().to_str_lossy().into_owned()).collect()
    }

    fn file_at(&self, revision: &str, name: &[u8], environment: &Environment) -> Option<Committed> {
        let (folders, name) = (self.folders.as_ref()?, name.to_path_lossy());
        let by_id = || {
            let commit = revision.parse().ok().filter(|_| revision.len() == 40)?;
            let objects = self.objects.get_or_init(|| folders.objects()).as_ref()?;
            file_in(objects, &objects.find_commit(commit).ok()?.tree().ok()?, &name)
        };
        let in_process = |repository: &Repository| match repository.revparse_single(revision) {
            Err(error) if matches!(error.code(), ErrorCode::NotFound | ErrorCode::UnbornBranch) => Some(None),
            found => file_in(repository, &found.ok()?.peel_to_tree().ok()?, &name),
        };
        let by_command = || {
            let git = self.git(environment);
            let entry = git::run(git.reader(&["ls-tree", "-z", revision, "--"]).arg(&*name), b"").ok()?;
            let (mode, _, id) = entry.fields().next_tuple()?;
            let blob = Blob::parse(mode, id)?;
            Some((git.objects(&[&blob.id]).ok()?.pop()??, blob.mode))
        };
        by_id().or_else(|| in_process(self.repository()?)).unwrap_or_else(by_command)
    }

    /// Whether git turns the file into something else when it stores it, as LFS and git-crypt have it do.
    pub(crate) fn is_filtered(&self, path: &Path, environment: &Environment) -> bool {
        const ATTRIBUTES: [&str; 3] = ["filter", "working-tree-encoding", "ident"];
        let name = self.git_name(path).to_path_lossy().into_owned();
        let Some(repository) = self.repository() else {
            let mut command = self.git(environment).reader(&[&["check-attr", "-z"], &ATTRIBUTES[..], &["--"]].concat());
            let answer = self.has_git().then(|| git::run(command.arg(&name), b"").ok()).flatten().unwrap_or_default();
            return answer.split_str("\0").tuples().any(|(_, _, value)| value != b"unspecified" && value != b"unset");
        };
        let value = |attribute| repository.get_attr_bytes(&name, attribute, AttrCheckFlags::default()).ok().flatten();
        let is_set = |value| {
            !matches!(git2::AttrValue::always_bytes(value), git2::AttrValue::Unspecified | git2::AttrValue::False)
        };
        ATTRIBUTES.into_iter().map(value).any(is_set)
    }

    /// Whether git's index has `committed` for the file, which has not been written since.
    pub(crate) fn is_clean_by_index(&self, head: &Head, path: &Path, committed: &[u8]) -> bool {
        let is_clean = || {
            let index = head.index.get_or_init(|| Index::open(&self.git_file("index")?).ok()).as_ref()?;
            let (entry, metadata) = (index.get_path(&self.git_name(path).to_path_lossy(), 0)?, path.metadata().ok()?);
            let modified = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            let is_untouched = entry.mtime.seconds() as u64 == modified.as_secs()
                && [0, modified.subsec_nanos()].contains(&entry.mtime.nanoseconds())
                && u64::from(entry.file_size) == metadata.len();
            Some(is_untouched && entry.id == Oid::hash_object(ObjectType::Blob, committed).ok()?)
        };
        is_clean().unwrap_or(false)
    }

    pub(crate) fn commit_id(&self, revision: &str, environment: &Environment) -> Option<String> {
        match self.repository() {
            Some(repository) => Some(repository.revparse_single(revision).ok()?.id().to_string()),
            None => self.git(environment).read_line(&["rev-parse", "--verify", "--quiet", revision]).ok(),
        }
    }

    /// The last commit that `ours` here and `theirs` in `other` share. A clone's commits are read where they lie.
    pub(crate) fn merge_base(
        &self,
        ours: &str,
        other: &Self,
        theirs: &str,
        environment: &Environment,
    ) -> Option<String> {
        if ours == theirs {
            return Some(ours.to_owned());
        }
        let objects = other.folders.as_ref()?.common.join("objects");
        let in_process = |repository: &Repository| {
            repository.odb().ok()?.add_disk_alternate(objects.to_str()?).ok()?;
            Some(repository.merge_base(ours.parse().ok()?, theirs.parse().ok()?).ok()?.to_string())
        };
        self.repository().and_then(in_process).or_else(|| {
            let mut command = self.git(environment).reader(&["merge-base", ours, theirs]);
            let base = git::run(command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", &objects), b"").ok()?;
            Some(String::from_utf8_lossy(base.trim_ascii_end()).into_owned())
        })
    }

    /// Whether the two are worktrees of one repository, clones of one remote, or one a clone of the other.
    pub fn is_related_to(&self, other: &Self) -> bool {
        let (Some(ours), Some(theirs)) = (&self.folders, &other.folders) else { return self.root == other.root };
        ours.common == theirs.common || {
            let names = self.names();
            other.names().iter().any(|name| names.contains(name))
        }
    }

    /// The URL of `origin`, or else of the first remote.
    pub fn remote_url(&self) -> Option<String> {
        self.remotes().into_iter().min_by_key(|(key, _)| key != "remote.origin.url").map(|(_, url)| url)
    }

    /// What the repository goes by: its own git folder and each of its remotes.
    fn names(&self) -> Vec<String> {
        let own = self.folders.iter().map(|folders| folders.common.display().to_string());
        own.chain(self.remotes().iter().map(|(_, url)| remote_name(url, self.repo()))).collect()
    }

    /// Each remote's key in the config, with its URL.
    fn remotes(&self) -> Vec<(String, String)> {
        self.common_folder().map(|common| settings(&common.join("config"), r"^remote\..*\.url$")).unwrap_or_default()
    }

    pub(crate) fn repository(&self) -> Option<&Repository> {
        let no_ceilings: [&Path; 0] = [];
        let open =
            || Repository::open_ext(&self.folders.as_ref()?.own, RepositoryOpenFlags::NO_SEARCH, no_ceilings).ok();
        self.repository.get_or_init(open).as_ref()
    }
}

impl GitFolders {
    fn of(root: &Path) -> Option<Self> {
        let entry = root.join(".git");
        let own = if entry.metadata().ok()?.is_dir() {
            entry
        } else {
            disk::resolve(&root.join(fs::read_to_string(entry).ok()?.strip_prefix("gitdir:")?.trim()))
        };
        let common = fs::read_to_string(own.join("commondir")).map(|common| disk::resolve(&own.join(common.trim())));
        own.join("HEAD").exists().then(|| Self { common: common.unwrap_or_else(|_| own.clone()), own })
    }

    /// What HEAD's file says, and what its branch's says if that ref is loose.
    fn head(&self) -> (String, Option<String>) {
        let head = fs::read_to_string(self.own.join("HEAD")).unwrap_or_default();
        let loose = head.trim_end().strip_prefix("ref: ").and_then(|it| fs::read_to_string(self.common.join(it)).ok());
        (head, loose)
    }

    /// The id in the loose ref of HEAD's branch.
    fn loose_head(&self) -> Option<String> {
        Some(self.head().1?.trim_end().to_owned()).filter(|id| !id.starts_with("ref:"))
    }

    /// The objects alone. A hook is spared the config files and refs that opening the repository reads.
    fn objects(&self) -> Option<Repository> {
        let objects = Odb::new().ok()?;
        objects.add_disk_alternate(self.common.join("objects").to_str()?).ok()?;
        Repository::from_odb(objects).ok()
    }
}

/// `Some(None)` means that the tree has no such file, and `None` that libgit2 cannot tell.
fn file_in(repository: &Repository, tree: &Tree<'_>, name: &Path) -> Option<Option<Committed>> {
    let entry = match tree.get_path(name) {
        Err(error) if error.code() == ErrorCode::NotFound => return Some(None),
        entry => entry.ok()?,
    };
    let Some(mode) = git::file_mode(entry.filemode()) else { return Some(None) };
    Some(Some((repository.find_blob(entry.id()).ok()?.content().to_vec(), mode)))
}

/// The keys in one of git's config files that match `pattern`, with their values.
fn settings(file: &Path, pattern: &str) -> Vec<(String, String)> {
    let mut settings = Vec::new();
    if let Ok(config) = git2::Config::open(file)
        && let Ok(mut entries) = config.entries(Some(pattern))
    {
        while let Some(Ok(entry)) = entries.next() {
            if entry.has_value()
                && let (Ok(key), Ok(value)) = (entry.name(), entry.value())
            {
                settings.push((key.to_owned(), value.to_owned()));
            }
        }
    }
    settings
}

/// One name for all spellings of a remote: `host/path`, or the git folder of a local one.
fn remote_name(url: &str, repo: &Path) -> String {
    let address = match (url.strip_prefix("file://"), url.split_once("://"), url.split_once(':')) {
        (None, Some((_, address)), _) => address.split_once('/'),
        (None, None, Some((host, path))) if host.len() > 1 && !host.contains('/') => Some((host, path)),
        _ => None,
    };
    let Some((host, path)) = address else {
        let folder = disk::resolve(&repo.join(url.strip_prefix("file://").unwrap_or(url)));
        return GitFolders::of(&folder).map_or(folder, |folders| folders.common).display().to_string();
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or(host);
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase()
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    #[rstest]
    #[case("git@example.com:acme/shop.git")]
    #[case("https://dev@example.com/Acme/shop/")]
    #[case("ssh://git@example.com:2222/acme/shop.git")]
    fn spellings_of_a_remote_have_one_name(#[case] url: &str) {
        assert_eq!(remote_name(url, Path::new("/code")), "example.com/acme/shop");
    }
}
