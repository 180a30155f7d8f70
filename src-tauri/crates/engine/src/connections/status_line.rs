//! The offer of Recall's status line.

use super::Part;
use super::editor::Editor;
use super::program::Standing;
use crate::Api;

pub(super) const KEPT: &str = "your own status line stays; to add Recall's, have it run `recall statusline`";

impl Api {
    /// The roots that can have a status line and have none.
    pub fn status_line_offers(&self) -> Vec<String> {
        let (config, _) = self.config_and_problems();
        let Ok(editor) = Editor::open(self, true) else { return Vec::new() };
        let writable = self.sites().into_iter().filter(|site| self.passed_over(site, &config).is_none());
        let vacant = writable.filter(|site| {
            let entry = site.entries().into_iter().find(|entry| entry.part == Part::StatusLine);
            entry.is_some_and(|entry| matches!(editor.standing(&entry), Ok(Standing::Missing)))
        });
        vacant.map(|site| site.root.name).collect()
    }
}
