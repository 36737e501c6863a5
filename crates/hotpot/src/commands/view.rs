//! `hotpot view`, which starts the viewer: a program of its own, so that building needs no window system.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::Command;

use crate::console::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// A cooked file, a folder or a pack
    pub file: PathBuf,
    /// Draw one frame to this PNG file instead of opening a window; this needs no display
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
    /// What to show at first; `hotpot-view --help` lists these options
    #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "VIEWER OPTIONS")]
    options: Vec<OsString>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let name = format!("hotpot-view{EXE_SUFFIX}");
    let beside = std::env::current_exe().ok().map(|this| this.with_file_name(&name));
    let mut viewer = Command::new(beside.filter(|path| path.is_file()).unwrap_or(name.into()));
    if let Some(path) = args.screenshot {
        viewer.arg("--screenshot").arg(path);
    }
    let status = viewer.args(args.options).arg("--").arg(&args.file).status().map_err(|error| {
        Failure::Fault(match error.kind() {
            ErrorKind::NotFound => {
                "the viewer, hotpot-view, is neither beside hotpot nor on the path. It is a package of \
                its own: `cargo install` it from where hotpot came, such as with `--git URL hotpot-view` or \
                `--path crates/hotpot-view`"
                    .into()
            }
            _ => format!("cannot start hotpot-view: {error}"),
        })
    })?;
    match status.code() {
        Some(0) => Ok(()),
        Some(1) => Err(Failure::Reported),
        Some(2) => Err(Failure::Usage("the viewer does not take those options".into())),
        _ => Err(Failure::in_file(&args.file, format_args!("the viewer stopped: {status}"))),
    }
}
