//! The agents' home folders.

use recall_core::Root;

use crate::Api;

impl Api {
    /// Every root, the default ones first. A default root is listed even if its folder does not exist yet.
    pub fn roots(&self) -> Vec<Root> {
        recall_agents::roots::discover(&self.environment)
    }
}
