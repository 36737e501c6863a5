//! Mapped files, and the virtual file system.

use std::ffi::{CString, c_char, c_void};

use hotpot_runtime::id_of;
use hotpot_runtime::vfs::{Asset, ChangeKind, Vfs};

use crate::arguments::{Held, Out, give, hotpot_internal, null, text};
use crate::status::{Failure, Result, guard, hotpot_status};

/// The bytes of a cooked file. They stay valid until `hotpot_asset_release`, whatever is reloaded,
/// unmounted or freed.
#[repr(C)]
pub struct hotpot_asset {
    /// The first byte.
    pub data: *const c_void,
    /// The number of bytes.
    pub size: usize,
    internal: hotpot_internal,
}

/// Packs and folders seen as one tree, in which later mounts hide earlier ones. Calls that take it as
/// `const` may run on several threads at once.
pub struct hotpot_vfs(Vfs);

/// What happened to an asset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum hotpot_change {
    /// No layer had it.
    HOTPOT_ADDED = 0,
    /// It has other contents, was written again, or comes from another layer.
    HOTPOT_MODIFIED = 1,
    /// No layer has it now.
    HOTPOT_REMOVED = 2,
}

/// Hears of one changed asset. `path` is valid during the call. It may load from the file system.
pub type hotpot_on_change =
    Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, id: u64, change: hotpot_change)>;

/// Hears of one asset. `path` is valid during the call. It may load from the file system.
pub type hotpot_on_path = Option<unsafe extern "C" fn(user: *mut c_void, path: *const c_char, id: u64)>;

impl Held for Asset {
    const TAG: [u8; 8] = *b"hp-asset";
    const NAME: &str = "asset";
}

impl From<Asset> for hotpot_asset {
    #[inline]
    fn from(asset: Asset) -> Self {
        Self { data: asset.as_ptr().cast(), size: asset.len(), internal: hotpot_internal::new(asset) }
    }
}

/// The ID of the asset at this path, or of the sprite of this name, as in the generated ID files.
/// NULL, or text that is not UTF-8, gives 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_id_of(path: *const c_char) -> u64 {
    // SAFETY: the header's contract.
    unsafe { text(path) }.map_or(0, id_of)
}

/// Maps a file into memory, so that only the parts which are used are read. The file may be replaced or
/// deleted meanwhile, but must not be rewritten in place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_asset_map(path: *const c_char, asset: Out<hotpot_asset>) -> hotpot_status {
    // SAFETY: the header's contract.
    give(asset, || Ok(Asset::map(unsafe { text(path) }?)?.into()))
}

/// Lets go of an asset's bytes. NULL, an asset that failed to load, and one already released are ignored.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_asset_release(asset: Option<&mut hotpot_asset>) {
    if let Some(asset) = asset {
        (asset.data, asset.size) = (std::ptr::null(), 0);
        drop(asset.internal.take::<Asset>());
    }
}

/// A file system with nothing in it.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_vfs_new() -> Box<hotpot_vfs> {
    Box::new(hotpot_vfs(Vfs::new()))
}

/// Frees a file system. NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_vfs_free(vfs: Option<Box<hotpot_vfs>>) {
    drop(vfs);
}

/// Whether to check every pack entry against its checksum as it is loaded. Compressed ones always are.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_vfs_set_verify(vfs: Option<&mut hotpot_vfs>, verify: bool) {
    if let Some(vfs) = vfs {
        vfs.0.set_verify(verify);
    }
}

/// Lays a pack or a folder over what is mounted. A pack is mapped, as by `hotpot_asset_map`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_vfs_mount(
    vfs: Option<&mut hotpot_vfs>,
    path: *const c_char,
) -> hotpot_status {
    // SAFETY: the header's contract.
    guard(|| Ok(present(vfs)?.0.mount(unsafe { text(path) }?)?))
}

/// Removes what was mounted from `path`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_vfs_unmount(
    vfs: Option<&mut hotpot_vfs>,
    path: *const c_char,
) -> hotpot_status {
    guard(|| {
        // SAFETY: the header's contract.
        let path = unsafe { text(path) }?;
        let was_mounted = present(vfs)?.0.unmount(path);
        was_mounted.then_some(()).ok_or_else(|| Failure::not_found(format_args!("{path} is not mounted")))
    })
}

/// Loads the asset that has this ID. From an uncompressed pack, nothing is copied or allocated.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_vfs_get(
    vfs: Option<&hotpot_vfs>,
    id: u64,
    asset: Out<hotpot_asset>,
) -> hotpot_status {
    give(asset, || Ok(present(vfs)?.0.get(id)?.into()))
}

/// Loads the asset at this path, such as "ui/button.dds".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_vfs_find(
    vfs: Option<&hotpot_vfs>,
    path: *const c_char,
    asset: Out<hotpot_asset>,
) -> hotpot_status {
    // SAFETY: the header's contract.
    give(asset, || Ok(present(vfs)?.0.find(unsafe { text(path) }?)?.into()))
}

/// Whether any layer has the asset with this ID.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_vfs_contains(vfs: Option<&hotpot_vfs>, id: u64) -> bool {
    vfs.is_some_and(|vfs| vfs.0.contains(id))
}

/// Calls `on_path` for every asset, in the order of their paths.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_vfs_list(
    vfs: Option<&hotpot_vfs>,
    on_path: hotpot_on_path,
    user: *mut c_void,
) -> hotpot_status {
    guard(|| {
        let on_path = on_path.ok_or_else(|| null("the callback"))?;
        for path in present(vfs)?.0.paths() {
            // SAFETY: the header's contract.
            unsafe { on_path(user, CString::new(path).unwrap_or_default().as_ptr(), id_of(path)) };
        }
        Ok(())
    })
}

/// Looks at every layer again, and calls `on_change`, unless it is NULL, for each asset that now loads
/// differently. It costs one `stat` for an unchanged pack and one for each loose file. After an error,
/// nothing has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_vfs_reload(
    vfs: *mut hotpot_vfs,
    on_change: hotpot_on_change,
    user: *mut c_void,
) -> hotpot_status {
    guard(|| {
        // SAFETY: the header's contract. The borrow ends here, so that the callback may use `vfs`.
        let changes = present(unsafe { vfs.as_mut() })?.0.reload()?;
        let Some(on_change) = on_change else { return Ok(()) };
        for change in changes {
            let kind = match change.kind {
                ChangeKind::Added => hotpot_change::HOTPOT_ADDED,
                ChangeKind::Modified => hotpot_change::HOTPOT_MODIFIED,
                ChangeKind::Removed => hotpot_change::HOTPOT_REMOVED,
            };
            // SAFETY: the header's contract.
            unsafe {
                on_change(user, CString::new(change.path).unwrap_or_default().as_ptr(), change.id, kind)
            };
        }
        Ok(())
    })
}

#[inline]
fn present<T>(vfs: Option<T>) -> Result<T> {
    vfs.ok_or_else(|| null("the file system"))
}
