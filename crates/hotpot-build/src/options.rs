//! What a caller may choose about a build.

use std::path::PathBuf;

use crate::Cache;

/// Options for a build. By default it builds every platform of the manifest, with no cache.
#[derive(Debug, Default)]
pub struct Options {
    /// The platforms to build: names in the manifest, or presets. Empty for all in the manifest, or
    /// for `desktop` if it has none.
    pub platforms: Vec<String>,
    /// The output folder, in place of the manifest's.
    pub out: Option<PathBuf>,
    /// Where the one platform's assets go, in place of its folder in the output folder.
    pub platform_dir: Option<PathBuf>,
    /// The local cache.
    pub cache: Option<Cache>,
    /// The remote cache and the farm.
    pub remote: crate::remote::RemoteOptions,
    /// Roughly the most memory that running jobs may take together; a job that needs more runs alone.
    /// By default 256 MiB a thread, and at least 2 GiB.
    pub memory_limit: Option<u64>,
    /// Report what would be done, and write nothing.
    pub dry_run: bool,
    /// Overwrite files that hotpot did not write, where outputs are to go. Sources are never overwritten.
    pub force: bool,
    /// Report the jobs that are up to date as well.
    pub explain: bool,
    /// Text added to the version in every job's key, so that builds with different salts share nothing.
    pub salt: String,
}
