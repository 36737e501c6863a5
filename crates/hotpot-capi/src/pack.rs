//! Packs that the caller holds in memory.

use std::ffi::{c_char, c_void};

use hotpot_runtime::pack::{Entry, Pack};

use crate::arguments::{Held, Out, buffer, bytes, give, hotpot_internal, in_place, out_of_range, text};
use crate::status::{Failure, Result, guard, hotpot_status};

/// A view of a `.hpak` file.
#[repr(C)]
pub struct hotpot_pack {
    /// The number of assets.
    pub entry_count: u32,
    internal: hotpot_internal,
}

/// One asset in a pack.
#[repr(C)]
pub struct hotpot_entry {
    /// Its path within the platform's folder.
    pub path: *const c_char,
    /// Its ID.
    pub id: u64,
    /// The asset in place, or NULL if it is compressed: then use `hotpot_entry_read`.
    pub data: *const c_void,
    /// The size of the asset, decompressed.
    pub size: usize,
    internal: hotpot_internal,
}

impl Held for Pack<'static> {
    const TAG: [u8; 8] = *b"hp--pack";
    const NAME: &'static str = "pack";
}

impl Held for Entry<'static> {
    const TAG: [u8; 8] = *b"hp-entry";
    const NAME: &'static str = "entry";
}

impl From<Entry<'static>> for hotpot_entry {
    #[inline]
    fn from(entry: Entry<'static>) -> Self {
        Self {
            path: in_place(entry.path_bytes()),
            id: entry.record().id.get(),
            data: entry.bytes().map_or(std::ptr::null(), |bytes| bytes.as_ptr().cast()),
            size: entry.size(),
            internal: hotpot_internal::new(entry),
        }
    }
}

#[inline]
fn view(pack: Option<&hotpot_pack>) -> Result<&Pack<'static>> {
    hotpot_internal::of(pack.map(|pack| &pack.internal))
}

fn entry_view(entry: Option<&hotpot_entry>) -> Result<&Entry<'static>> {
    hotpot_internal::of(entry.map(|entry| &entry.internal))
}

/// Opens a pack, checking its index but reading none of its assets.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_pack_open(
    data: *const c_void,
    size: usize,
    pack: Out<hotpot_pack>,
) -> hotpot_status {
    give(pack, || {
        // SAFETY: the header's contract.
        let pack = Pack::open(unsafe { bytes(data, size) }?)?;
        Ok(hotpot_pack { entry_count: pack.entries().len() as u32, internal: hotpot_internal::new(pack) })
    })
}

/// The entry that has this ID, in constant time.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_pack_get(
    pack: Option<&hotpot_pack>,
    id: u64,
    entry: Out<hotpot_entry>,
) -> hotpot_status {
    give(entry, || {
        let missing = || Failure::not_found(format_args!("the pack has no asset with the ID {id:#018x}"));
        Ok(view(pack)?.get(id).ok_or_else(missing)?.into())
    })
}

/// The entry at this path, in constant time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_pack_find(
    pack: Option<&hotpot_pack>,
    path: *const c_char,
    entry: Out<hotpot_entry>,
) -> hotpot_status {
    give(entry, || {
        // SAFETY: the header's contract.
        let path = unsafe { text(path) }?;
        let missing = || Failure::not_found(format_args!("{path}: the pack has no such asset"));
        Ok(view(pack)?.find(path).ok_or_else(missing)?.into())
    })
}

/// An entry by its index. They are sorted by path.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_pack_entry(
    pack: Option<&hotpot_pack>,
    index: u32,
    entry: Out<hotpot_entry>,
) -> hotpot_status {
    give(entry, || Ok(view(pack)?.entry(index as usize).ok_or_else(|| out_of_range("entry", index))?.into()))
}

/// Decompresses or copies an entry into `out`, which has room for `capacity` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_entry_read(
    entry: Option<&hotpot_entry>,
    out: *mut c_void,
    capacity: usize,
) -> hotpot_status {
    guard(|| {
        let entry = entry_view(entry)?;
        // SAFETY: the header's contract.
        entry.read_into(unsafe { buffer(out.cast(), capacity.min(entry.size()), 0) }?)?;
        Ok(())
    })
}

/// Reads all of an entry's stored bytes and compares them with their checksum.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_entry_verify(entry: Option<&hotpot_entry>) -> hotpot_status {
    guard(|| Ok(entry_view(entry)?.verify()?))
}
