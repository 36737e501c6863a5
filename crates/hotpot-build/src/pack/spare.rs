//! Keeping the last pack as a spare, where the system can tell when it is safe to write over.
//!
//! Only Linux can, and only on file systems where a mapping counts as an open file. Those that share
//! blocks between files, such as Btrfs and XFS, have no need: copying from the last pack is cheap there.

#[cfg(target_os = "linux")]
pub use linux::{is_unused, swap};

#[cfg(not(target_os = "linux"))]
pub fn is_unused(_: &std::fs::File) -> bool {
    false
}

#[cfg(not(target_os = "linux"))]
pub fn swap(_: &std::fs::File, _: &std::path::Path, _: &std::path::Path) -> bool {
    false
}

#[cfg(target_os = "linux")]
mod linux {
    use std::fs::File;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::MetadataExt;
    use std::path::Path;

    use rustix::fs::{CWD, RenameFlags, fstatfs, renameat_with};

    /// A smaller pack is copied so quickly that a spare is not worth its space.
    const LEAST_SIZE: u64 = 1 << 20;

    /// Whether `spare` has no other name, and nothing else has it open or mapped.
    #[allow(unsafe_code)]
    pub fn is_unused(spare: &File) -> bool {
        /// From `asm-generic/fcntl.h`.
        const F_SETSIG: libc::c_int = 10;
        // SAFETY: the descriptor is open, and these commands take a number.
        let control =
            |command, value: libc::c_int| unsafe { libc::fcntl(spare.as_raw_fd(), command, value) == 0 };
        // The kernel grants a write lease only to a file's sole user. It signals the holder if anyone then
        // opens the file, and unlike the usual SIGIO, SIGURG does not kill.
        counts_mappings(spare)
            && spare.metadata().is_ok_and(|metadata| metadata.nlink() == 1)
            && control(F_SETSIG, libc::SIGURG)
            && control(libc::F_SETLEASE, libc::F_WRLCK)
            && control(libc::F_SETLEASE, libc::F_UNLCK)
    }

    /// Exchanges the two names at once if `last`, which is at `pack`, is worth keeping. Says whether it did.
    pub fn swap(last: &File, pack: &Path, spare: &Path) -> bool {
        counts_mappings(last)
            && last.metadata().is_ok_and(|metadata| metadata.len() >= LEAST_SIZE)
            && pack.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
            && renameat_with(CWD, spare, CWD, pack, RenameFlags::EXCHANGE).is_ok()
    }

    fn counts_mappings(file: &File) -> bool {
        let known = [libc::EXT4_SUPER_MAGIC, libc::TMPFS_MAGIC].map(|magic| magic as u32);
        fstatfs(file).is_ok_and(|system| known.contains(&(system.f_type as u32)))
    }
}
