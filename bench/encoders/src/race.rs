//! Runs a row's contestants in turn on each image, and keeps each one's best time.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use hotpot_codec::{Level, Options, Surface, Texels};
use image::DynamicImage;

use crate::corpus::Image;
use crate::row::{Job, Row};

/// Contestants take turns on an image until they have all had this long together.
const TIME_PER_IMAGE: Duration = Duration::from_millis(60);
/// They take at least this many turns, unless the first took longer than [`LONG_TURN`].
const LEAST_TURNS: u32 = 3;
const LONG_TURN: Duration = Duration::from_millis(500);

/// One encoder's results over a folder.
#[derive(Clone, Copy, Default)]
pub struct Score {
    /// Millions of texels a second, with the best instructions that this machine has.
    pub native: f64,
    /// The same held to AVX2.
    pub avx2: f64,
    /// The mean over the images, in dB.
    pub quality: Option<f64>,
}

pub struct Results {
    pub ours: Score,
    pub peers: Vec<Score>,
    /// Whether this machine has AVX2.
    pub has_avx2: bool,
}

pub fn run(row: &Row, sources: &[DynamicImage]) -> Result<Results, Box<dyn Error>> {
    let mut totals = vec![Score::default(); 1 + row.peers.len()];
    let mut megatexels = 0.0;
    for source in sources {
        let image = Image::new(source, row.crop, hotpot_codec::takes_floats(row.format));
        megatexels += image.texels.len() as f64 / 1e6;
        let mut jobs =
            vec![[Some(ours(row, &image, Level::new())), avx2().map(|level| ours(row, &image, level))]];
        for peer in &row.peers {
            jobs.push(
                [Some(peer.prepare), avx2().and(peer.avx2)].map(|prepare| Some(prepare?(&image, row.format))),
            );
        }
        let size = row.format.image_bytes(image.width as u32, image.height as u32) as usize;
        let mut outputs = vec![[vec![0; size], vec![0; size]]; jobs.len()];
        let times = best_times(jobs.as_flattened_mut(), outputs.as_flattened_mut());
        if avx2().is_some() && outputs[0][0] != outputs[0][1] {
            return Err(format!("{}: the bytes depend on the instruction set", row.name()).into());
        }
        for (i, total) in totals.iter_mut().enumerate() {
            total.native += times[2 * i];
            total.avx2 += times[2 * i + usize::from(jobs[i][1].is_some())];
            if i == 0 || row.peers[i - 1].encodes {
                *total.quality.get_or_insert(0.0) += (row.measure)(&image, row.format, &outputs[i][0]);
            }
        }
    }
    let mut scores = totals.into_iter().map(|total| Score {
        native: megatexels / total.native,
        avx2: megatexels / total.avx2,
        quality: total.quality.map(|sum| sum / sources.len() as f64),
    });
    Ok(Results {
        ours: scores.next().unwrap_or_default(),
        peers: scores.collect(),
        has_avx2: avx2().is_some(),
    })
}

/// In seconds.
fn best_times(jobs: &mut [Option<Job<'_>>], outputs: &mut [Vec<u8>]) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; jobs.len()];
    let start = Instant::now();
    for turns in 1.. {
        for ((job, out), best) in jobs.iter_mut().zip(&mut *outputs).zip(&mut best) {
            if let Some(job) = job {
                let start = Instant::now();
                job(black_box(out));
                *best = best.min(start.elapsed().as_secs_f64());
            }
        }
        if start.elapsed() > if turns < LEAST_TURNS { turns * LONG_TURN } else { TIME_PER_IMAGE } {
            break;
        }
    }
    best
}

fn ours<'a>(row: &Row, image: &'a Image, level: Level) -> Job<'a> {
    let (format, options) = (row.format, Options { effort: row.effort, level, ..Options::default() });
    let Image { width, height, .. } = *image;
    let texels = match hotpot_codec::takes_floats(format) {
        true => Texels::Floats(Surface { texels: &image.floats, width, height }),
        false => Texels::Bytes(Surface { texels: &image.texels, width, height }),
    };
    Box::new(move |out| {
        hotpot_codec::encode(format, texels, &options, out).expect("an encoder for the format")
    })
}

pub fn avx2() -> Option<Level> {
    #[cfg(target_arch = "x86_64")]
    return Level::new().as_avx2().map(Level::Avx2);
    #[cfg(not(target_arch = "x86_64"))]
    None
}
