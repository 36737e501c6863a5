//! `hotpot build --cargo`: speaking for a build script.

use std::path::{Path, PathBuf};

use hotpot_build::{Event, Options, Session};

use crate::console::{Console, Failure};

/// Puts the assets in `assets` beside the executable, and the rest in `hotpot/<package>` there.
pub fn choose_folders(options: &mut Options) -> Result<(), Failure> {
    let variable = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .ok_or_else(|| Failure::Usage(format!("--cargo is for a build.rs, where Cargo sets {name}")))
    };
    let own = variable("OUT_DIR")?;
    // Cargo does not say where the executable goes, but OUT_DIR is under `build` in that folder.
    let profile = own
        .ancestors()
        .skip(2)
        .find(|folder| folder.ends_with("build"))
        .and_then(Path::parent)
        .unwrap_or(&own);
    options.out.get_or_insert(profile.join("hotpot").join(variable("CARGO_PKG_NAME")?));
    options.platform_dir.get_or_insert(profile.join("assets"));
    Ok(())
}

/// Cargo hides the standard error of a build script that succeeds.
pub fn pass_on(event: Event, console: &Console) {
    if let Event::Warning(message) = event {
        console.print(format_args!("cargo::warning={}", message.replace(['\n', '\r'], " ")));
    }
}

/// Tells Cargo when to run the script again, and the package where its assets and IDs are.
pub fn instruct(session: &Session, console: &Console) -> Result<(), Failure> {
    let tell = |instruction: &str, path: &Path| {
        // After Windows's `\\?\`, a `/` that the package adds with `concat!` would not separate names.
        let line = dunce::simplified(path).to_str().filter(|path| !path.contains(['\n', '\r']));
        let refusal = || Failure::in_file(path, "Cargo cannot take a path that is not one line of Unicode");
        console.print(format_args!("cargo::{instruction}={}", line.ok_or_else(refusal)?));
        Ok::<_, Failure>(())
    };
    let layout = session.layout()?;
    for input in session.inputs().into_iter().chain(std::env::current_exe()) {
        tell("rerun-if-changed", &input)?;
    }
    for platform in session.platforms() {
        tell("rustc-env=HOTPOT_ASSETS", &layout.platform_folder(platform)?)?;
        tell("rustc-env=HOTPOT_PACK", &layout.out.join(format!("{platform}.hpak")))?;
        tell("rustc-env=HOTPOT_IDS", &layout.out.join(format!("{platform}.rs")))?;
    }
    Ok(())
}
