//! A platform's pack, as the last step of its build.

use std::path::{Path, PathBuf};

use super::policy::warn_if_obstructed;
use super::{Reporter, Target};
use crate::error::{At, Result};
use crate::manifest::Platform;
use crate::pack::{Asset, Packer};
use crate::state::{FOLDER, Ledger, Policy};

/// Packs `outputs` if the platform has a pack, and gives that file's path within the output folder.
pub fn update(
    platform: &Platform,
    outputs: &Ledger,
    target: Target,
    policy: Policy,
    reporter: &Reporter,
) -> Result<Option<String>> {
    let (name, out) = (format!("{}.hpak", platform.name), &target.ledger.root);
    match platform.pack {
        Some(_) if reporter.options.dry_run => warn_if_obstructed(target, &name, reporter),
        None if reporter.options.dry_run => {}
        None => forget(out, &platform.name)?,
        Some(compression) => {
            let (pack, state) = (out.join(&name), state_folder(out, &platform.name));
            let packer = Packer { pack, folder: outputs.root.clone(), state, compression };
            let assets = outputs
                .outputs()
                .into_iter()
                .map(|output| Asset { path: output.path, digest: output.digest });
            let reserve = |new: &Path| target.ledger.reserve_pack(&name, new, policy);
            let updated = reporter.time("pack", || packer.update_if(assets.collect(), reserve));
            if let Err(error) = updated.and_then(|_| target.ledger.record_pack(&name)) {
                reporter.refuse(&platform.name, &name, &format!("cannot write {name}: {error}"));
            }
        }
    }
    Ok(platform.pack.map(|_| name))
}

/// Removes what was kept to make the platform's next pack quickly.
pub fn forget(out: &Path, platform: &str) -> Result<()> {
    let folder = state_folder(out, platform);
    if folder.exists() { std::fs::remove_dir_all(&folder).at(&folder) } else { Ok(()) }
}

fn state_folder(out: &Path, platform: &str) -> PathBuf {
    out.join(FOLDER).join("packs").join(platform)
}
