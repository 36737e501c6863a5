//! `hotpot view`: a window on what was cooked, drawn through the runtime's own upload path.

#![allow(unsafe_code, reason = "every call into OpenGL is unsafe")]

mod app;
mod gpu;
mod library;
mod mesh;
mod texture;
mod widgets;

use std::io::ErrorKind;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

/// Shows a cooked texture, mesh or atlas, or a folder or pack of them.
#[derive(Parser)]
#[command(name = "hotpot-view", bin_name = "hotpot view", version)]
struct Args {
    /// A cooked file, a folder or a pack
    file: PathBuf,
    /// The asset to show first, by its path within the folder or pack
    #[arg(long, value_name = "PATH")]
    select: Option<String>,
    /// The image, or the folder of sources, to compare textures with [default: the project's]
    #[arg(long, value_name = "PATH")]
    source: Option<PathBuf>,
    /// Show the asset alone, with no panels
    #[arg(long)]
    bare: bool,
    #[command(flatten)]
    output: hotpot_window::Output,
    #[command(flatten)]
    texture: texture::Look,
    #[command(flatten)]
    mesh: mesh::Look,
}

fn fail(message: impl std::fmt::Display) -> ExitCode {
    eprintln!("error: {message}");
    ExitCode::FAILURE
}

fn main() -> ExitCode {
    let args = match Args::try_parse() {
        Ok(args) => args,
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => {
            return match help.print() {
                Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                    fail(format_args!("cannot write to standard output: {error}"))
                }
                _ => ExitCode::SUCCESS,
            };
        }
    };
    if let Some(screenshot) = &args.output.screenshot
        && let Ok(real) = screenshot.canonicalize()
        && args
            .source
            .iter()
            .chain([&args.file])
            .any(|shown| shown.canonicalize().is_ok_and(|shown| shown == real))
    {
        return fail(format_args!(
            "{}: the screenshot would replace a file that is being shown: choose another output",
            screenshot.display()
        ));
    }
    let title = format!("{} – hotpot", args.file.display());
    hotpot_window::run(&title, &args.output, |gl| app::Viewer::open(gl, &args))
}
