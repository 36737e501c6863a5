//! A pack's description.

use std::collections::HashSet;

use hotpot_runtime::pack::Pack;
use serde_json::{Value, json};

/// Its entries, each of which is checked against its checksum.
pub fn pack(pack: &Pack<'_>) -> Result<Value, String> {
    let (mut seen, mut stored_bytes) = (HashSet::new(), 0);
    for entry in pack.entries() {
        let blob = entry.record().blob;
        if seen.insert([blob.offset, blob.stored_size, blob.checksum]) {
            entry.verify().map_err(|error| format!("{}: {error}", entry.path()))?;
            stored_bytes += blob.stored_size.get();
        }
    }
    let entries = pack.entries().map(|entry| {
        json!({
            "path": entry.path(),
            "id": format!("{:#018x}", entry.record().id),
            "offset": entry.record().blob.offset.get(),
            "size": entry.size(),
            "stored_size": entry.stored().len(),
            "compression": entry.compression().name(),
        })
    });
    Ok(json!({
        "kind": "pack",
        "bytes": pack.entries().fold(0, |sum: u64, entry| sum.saturating_add(entry.size() as u64)),
        "stored_bytes": stored_bytes,
        "entries": Value::from_iter(entries),
    }))
}
