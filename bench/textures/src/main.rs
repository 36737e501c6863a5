//! Times whole texture commands beside ctt on two threads, and measures what `rdo` saves.
//!
//! `bench-textures [ROW…]` runs the rows `bc1`, `bc7`, `folder` and `rdo`, or those named. It takes
//! the programs from `$HOTPOT` and `$CTT`, and images from `$HOTPOT_CORPUS`.
//! `bench-textures sweep SIDE [TEXT]…` times every feature, or the rows that hold any of the texts.

mod commands;
mod images;
mod process;
mod rdo;
mod sweep;

use std::path::{Path, PathBuf};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// The programs, the images, and a folder to work in.
struct Bench {
    hotpot: PathBuf,
    ctt: PathBuf,
    corpus: PathBuf,
    scratch: tempfile::TempDir,
}

fn main() -> Result<()> {
    const ROWS: [&str; 4] = ["bc1", "bc7", "folder", "rdo"];
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    if arguments.first().is_some_and(|first| first == process::LAUNCH) {
        return process::launch(&arguments[1..]);
    }
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let setting = |name: &str, default: PathBuf| std::env::var_os(name).map_or(default, PathBuf::from);
    let bench = Bench {
        hotpot: std::path::absolute(setting("HOTPOT", repository.join("target/release/hotpot")))?,
        ctt: setting("CTT", "ctt".into()),
        corpus: setting("HOTPOT_CORPUS", repository.join("../shared/corpus")),
        scratch: tempfile::tempdir()?,
    };
    if let [first, side, texts @ ..] = &arguments[..]
        && first == "sweep"
    {
        return sweep::sweep(&bench, side.parse()?, texts);
    }
    if let Some(unknown) = arguments.iter().find(|name| !ROWS.contains(&name.as_str())) {
        return Err(format!("there is no row named {unknown}: choose from {}", ROWS.join(", ")).into());
    }
    let wanted = |name: &str| arguments.is_empty() || arguments.iter().any(|argument| argument == name);

    if wanted("bc1") || wanted("bc7") || wanted("folder") {
        println!("{}", commands::HEADER);
    }
    if wanted("bc1") || wanted("bc7") {
        let mosaic = commands::Mosaic::new(&bench)?;
        if wanted("bc1") {
            mosaic.bc1()?;
        }
        if wanted("bc7") {
            mosaic.bc7()?;
        }
    }
    if wanted("folder") {
        commands::folder(&bench)?;
    }
    if wanted("rdo") {
        rdo::curve(&bench)?;
    }
    Ok(())
}
