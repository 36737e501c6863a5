//! What a generated ID stands for.

/// The ID of the asset at `path`, or of the sprite of that name: the 64-bit XXH3 hash of its UTF-8.
///
/// A path is that of the cooked file within its platform's folder, with forward slashes:
/// `ui/button.dds`. Since an ID depends on nothing else, it means the same asset in every pack, patch
/// and loose folder, and one whose asset is gone finds nothing, never a neighbour.
///
/// ```
/// assert_eq!(hotpot_runtime::id_of("ui/button.dds"), 0xf49a_9b81_6a70_8884);
/// ```
#[inline]
pub fn id_of(path: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(path.as_bytes())
}
