//! How much smaller `rdo` makes a texture after zstd, for each loss.

use std::process::Command;

use crate::process::{processor_time, run};
use crate::{Bench, Result, images};

const LOSSES: [&str; 4] = ["0.5", "1", "1.5", "3"];
/// The level of `zstd = true`, and the one for a release.
const LEVELS: [i32; 2] = [6, 19];

pub fn curve(bench: &Bench) -> Result<()> {
    println!("\nThe mean saving at zstd levels {LEVELS:?}, the mean loss, and Mpx/s of processor time.\n");
    println!("| Format | Images | `rdo` {} | Speed |", LOSSES.join(" | `rdo` "));
    println!("|---|---|{}", "---|".repeat(LOSSES.len() + 1));
    let out = bench.scratch.path().join("rdo.dds");
    for (format, folder) in
        ["bc1", "bc3", "bc7"].into_iter().flat_map(|format| [(format, "photo"), (format, "game")])
    {
        let paths = images::list(&bench.corpus.join(folder))?;
        let mut sums = [[0.0; 3]; LOSSES.len()];
        let (mut megatexels, mut seconds) = (0.0, 0.0);
        for path in &paths {
            let source = image::open(path)?.to_rgb8();
            let cook = |loss: &str| -> Result<[f64; 3]> {
                // As data, the texels are encoded just as they are.
                let settings = ["--format", format, "--usage", "data", "--mips", "none", "--rdo", loss];
                run(Command::new(&bench.hotpot).arg("texture").arg(path).arg("-o").arg(&out).args(settings))?;
                let dds = std::fs::read(&out)?;
                let size = |level| zstd::bulk::compress(&dds, level).map(|packed| packed.len() as f64);
                Ok([size(LEVELS[0])?, size(LEVELS[1])?, images::psnr(&source, format, &dds)])
            };
            let plain = cook("0")?;
            let start = processor_time()?;
            for (loss, sums) in LOSSES.into_iter().zip(&mut sums) {
                let traded = cook(loss)?;
                if plain[2] - traded[2] > loss.parse()? {
                    return Err(format!("{}: {format} lost more than {loss} dB", path.display()).into());
                }
                sums[0] += 100.0 * (1.0 - traded[0] / plain[0]);
                sums[1] += 100.0 * (1.0 - traded[1] / plain[1]);
                sums[2] += plain[2] - traded[2];
            }
            seconds += processor_time()? - start;
            megatexels += f64::from(source.width() * source.height()) * LOSSES.len() as f64 / 1e6;
        }
        let means = sums.map(|sums| sums.map(|sum| sum / paths.len() as f64));
        let cells = means.map(|[quick, small, loss]| format!("{quick:.1}%, {small:.1}% at {loss:.2} dB"));
        println!("| {format} | {folder} | {} | {:.1} |", cells.join(" | "), megatexels / seconds);
    }
    Ok(())
}
