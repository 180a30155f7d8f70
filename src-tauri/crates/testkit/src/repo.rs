//! A real git repository inside a throwaway home.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Ran;
use crate::home::sealed;

#[derive(Clone)]
pub struct Repo {
    home: PathBuf,
    path: PathBuf,
}

impl Repo {
    /// Makes the repository and commits `files`, if there are any, on `main`.
    pub fn init(home: &Path, path: &Path, files: &[(&str, &str)]) -> Self {
        fs::create_dir_all(path).unwrap();
        let repo = Self::at(home, path);
        repo.git(&["init", "--quiet", "--initial-branch=main"]);
        for (name, contents) in files {
            repo.write(name, contents);
        }
        if !files.is_empty() {
            repo.commit("Start");
        }
        repo
    }

    /// A checkout that already exists, such as a worktree or a clone.
    pub fn at(home: &Path, path: &Path) -> Self {
        Self { home: home.to_owned(), path: path.to_owned() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn join(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.path.join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.join(relative)).unwrap()
    }

    /// Runs git, asserts that it succeeded, and gives its output.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        Ran::of(sealed("git", &self.home).current_dir(&self.path).args(arguments), b"").ok()
    }

    /// Commits everything and gives the new commit's id.
    #[track_caller]
    pub fn commit(&self, subject: &str) -> String {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", subject]);
        self.git(&["rev-parse", "HEAD"]).trim().to_owned()
    }
}
