//! `hotpot compare`.

use std::path::PathBuf;

use hotpot_cook::texture::compare::{Comparison, Subject};
use hotpot_cook::texture::decode::to_png;
use hotpot_runtime::texture::Content;
use serde_json::{Value, json};

use crate::console::{Console, Failure};
use crate::files;

/// JSON has no infinity, so identical images get this PSNR there.
const IDENTICAL: f64 = 999.0;

#[derive(clap::Args)]
pub struct Args {
    /// An image or texture
    pub a: PathBuf,
    /// Another of the same size
    pub b: PathBuf,
    /// Write the differences, 8 times as bright, to this PNG file
    #[arg(short = 'o', long, aliases = ["out", "output"], value_name = "PNG")]
    diff: Option<PathBuf>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, console: &Console) -> Result<(), Failure> {
    let (a, b) = (files::read(&args.a)?, files::read(&args.b)?);
    let (a, b) = console.time("decode", || rayon::join(|| Subject::open(&a), || Subject::open(&b)));
    let a = a.map_err(|error| Failure::in_file(&args.a, error))?;
    let b = b.map_err(|error| Failure::in_file(&args.b, error))?;
    let mismatch = |error| Failure::Fault(format!("{} and {}: {error}", args.a.display(), args.b.display()));
    let comparison = console.time("compare", || a.compare(&b)).map_err(mismatch)?;

    if args.json || console.is_json() {
        console.print(as_json(&comparison));
    } else {
        let channels = comparison.channels.iter().map(|(letter, psnr)| format!("{letter} {psnr:.2}"));
        let channels = channels.collect::<Vec<_>>().join(", ");
        console
            .print(format_args!("PSNR {:.2} dB ({channels})\nSSIM {:.5}", comparison.psnr, comparison.ssim));
    }
    let Some(path) = &args.diff else { return Ok(()) };
    let difference = a.difference(&b).map_err(mismatch)?;
    let png = to_png(difference.into(), Content::Data).map_err(|error| Failure::in_file(path, error))?;
    files::write(path, &png, &[&args.a, &args.b])
}

fn as_json(comparison: &Comparison) -> Value {
    let mut psnr = json!({"rgb": comparison.psnr.min(IDENTICAL)});
    for (letter, value) in &comparison.channels {
        psnr[letter.to_string()] = value.min(IDENTICAL).into();
    }
    let [width, height] = comparison.size;
    json!({"width": width, "height": height, "psnr": psnr, "ssim": comparison.ssim})
}
