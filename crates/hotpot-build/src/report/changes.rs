//! What differs between two reports.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Analysis;

/// An asset that was added or removed, or whose size changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    /// The platform's name.
    pub platform: String,
    /// The asset's path.
    pub path: String,
    /// `added`, `removed` or `changed`.
    pub change: String,
    /// The growth in GPU memory.
    pub gpu_bytes: i64,
    /// The growth in file size.
    pub file_bytes: i64,
}

impl Analysis {
    /// Fills in [`changes`](Self::changes), for the platforms of this report.
    pub fn compare_with(&mut self, old: &Self) {
        let mut sizes: BTreeMap<_, [Option<[i64; 2]>; 2]> = BTreeMap::new();
        for (side, analysis) in [old, &*self].into_iter().enumerate() {
            let platforms =
                analysis.platforms.iter().filter(|it| self.platforms.iter().any(|own| own.name == it.name));
            for (platform, asset) in
                platforms.flat_map(|it| it.assets.iter().map(move |asset| (&it.name, asset)))
            {
                let bytes = [asset.gpu_bytes, asset.file_bytes].map(|bytes| bytes.min(1 << 50) as i64);
                sizes.entry((platform.clone(), asset.path.clone())).or_default()[side] = Some(bytes);
            }
        }
        let changed = sizes.into_iter().filter(|(_, [old, new])| old != new);
        let changes = changed.map(|((platform, path), [old, new])| {
            let change = match (old, new) {
                (None, _) => "added",
                (_, None) => "removed",
                _ => "changed",
            };
            let [gpu_bytes, file_bytes] =
                [0, 1].map(|at| new.unwrap_or_default()[at] - old.unwrap_or_default()[at]);
            Change { platform, path, change: change.into(), gpu_bytes, file_bytes }
        });
        let mut changes: Vec<_> = changes.collect();
        changes.sort_by_key(|change| std::cmp::Reverse((change.gpu_bytes, change.file_bytes)));
        self.changes = Some(changes);
    }
}
