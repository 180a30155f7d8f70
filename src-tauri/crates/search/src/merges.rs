//! Which segments merge.
//!
//! A merge maps all of its segments into memory, so large ones are left as they are. Memory then does not grow with the
//! history.

use std::path::PathBuf;

use tantivy::index::{SegmentComponent, SegmentMeta};
use tantivy::indexer::{LogMergePolicy, MergeCandidate, MergePolicy};

const LARGEST_MERGED_SEGMENT: u64 = 8 << 20;

#[derive(Debug)]
pub struct SmallMerges {
    folder: PathBuf,
    by_size: LogMergePolicy,
}

impl SmallMerges {
    pub fn new(folder: PathBuf) -> Self {
        // Segments merge only with others of their size, so that the commit of one turn never rewrites a large one.
        let mut by_size = LogMergePolicy::default();
        by_size.set_min_layer_size(4);
        by_size.set_level_log_size(2.0);
        by_size.set_del_docs_ratio_before_merge(0.5);
        Self { folder, by_size }
    }

    fn is_small(&self, segment: &SegmentMeta) -> bool {
        let parts = [SegmentComponent::Postings, SegmentComponent::Terms, SegmentComponent::Store];
        let files = parts.into_iter().filter_map(|part| self.folder.join(segment.relative_path(part)).metadata().ok());
        files.map(|file| file.len()).sum::<u64>() <= LARGEST_MERGED_SEGMENT
    }
}

impl MergePolicy for SmallMerges {
    fn compute_merge_candidates(&self, segments: &[SegmentMeta]) -> Vec<MergeCandidate> {
        let small: Vec<_> = segments.iter().filter(|segment| self.is_small(segment)).cloned().collect();
        self.by_size.compute_merge_candidates(&small)
    }
}

#[cfg(test)]
mod tests {
    use tantivy::Index;
    use tantivy::index::SegmentId;
    use tantivy::schema::Schema;

    use super::*;

    #[test]
    fn a_large_segment_is_left_out_of_merges() {
        let (folder, index) = (tempfile::TempDir::new().unwrap(), Index::create_in_ram(Schema::builder().build()));
        let segments: Vec<_> = (0..9).map(|_| index.new_segment_meta(SegmentId::generate_random(), 100)).collect();
        let large = folder.path().join(segments[0].relative_path(SegmentComponent::Store));
        std::fs::File::create(large).unwrap().set_len(LARGEST_MERGED_SEGMENT + 1).unwrap();

        let merges = SmallMerges::new(folder.path().to_owned()).compute_merge_candidates(&segments);
        assert_eq!((merges.len(), merges[0].0.len()), (1, 8));
        assert!(!merges[0].0.contains(&segments[0].id()));
    }
}
