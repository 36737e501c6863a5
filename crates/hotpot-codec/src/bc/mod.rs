//! BC1 to BC5, which are made of two kinds of half block: [`color`] and [`ramp`].

mod color;
pub mod decode;
mod pairs;
mod plans;
mod ramp;

use fearless_simd::{dispatch, prelude::*};
use hotpot_runtime::PixelFormat::{self, *};

use self::color::ColorEncoder;
use self::ramp::RampEncoder;
use crate::lanes::{Grid, each, scatter};
use crate::{Metric, Options, Surface};

/// Each step of a search is one long chain of dependent instructions. Taking this many batches
/// through it together lets the CPU overlap them.
const GROUP: usize = 6;

/// Encodes BC1, BC1a, BC2, BC3, BC4 or BC5.
pub fn encode(format: PixelFormat, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
    let encoder = Encoder {
        format,
        color: ColorEncoder {
            plan: &plans::COLORS[options.effort as usize],
            weights: weights(options.metric),
            three_colors: matches!(format, Bc1 | Bc1a),
            alpha_threshold: if format == Bc1a { options.alpha_threshold } else { 0 },
        },
        ramp: RampEncoder { plan: &plans::RAMPS[options.effort as usize], exact_extremes: format == Bc3 },
    };
    dispatch!(options.level, simd => encoder.run(simd, Grid::new(surface, 4, 4), out));
}

/// What each channel's squared error counts for.
fn weights(metric: Metric) -> [f32; 3] {
    match metric {
        Metric::Rgb => [1.0; 3],
        Metric::Perceptual => [2.0, 4.0, 1.0],
    }
}

struct Encoder {
    format: PixelFormat,
    color: ColorEncoder,
    ramp: RampEncoder,
}

impl Encoder {
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, grid: Grid<'_>, out: &mut [u8]) {
        let format = self.format;
        let batch_bytes = format.info().block_bytes as usize * S::u32s::LEN;
        let mut colors = [color::Batch::new(simd); GROUP];
        let mut ramps = [ramp::Batch::new(simd); 2 * GROUP];
        for (group, out) in out.chunks_mut(GROUP * batch_bytes).enumerate() {
            let count = out.len().div_ceil(batch_bytes);
            for i in 0..count {
                let batch = group * GROUP + i;
                let texels = &grid.gather(simd, batch * S::u32s::LEN);
                grid.prefetch(simd, (batch + GROUP) * S::u32s::LEN);
                match format {
                    Bc2 | Bc3 => ramps[i].values = pairs::channel::<S, 3>(texels),
                    Bc4 | Bc5 => ramps[i].values = pairs::channel::<S, 0>(texels),
                    _ => {}
                }
                match format {
                    Bc4 => {}
                    Bc5 => ramps[count + i].values = pairs::channel::<S, 1>(texels),
                    _ => self.color.load(&mut colors[i], texels),
                }
            }
            let (color_count, ramp_count) = match format {
                Bc3 => (count, count),
                Bc4 => (0, count),
                Bc5 => (0, 2 * count),
                _ => (count, 0),
            };
            self.color.search(&mut colors[..color_count]);
            self.ramp.search(&mut ramps[..ramp_count]);
            for (i, out) in out.chunks_mut(batch_bytes).enumerate() {
                let first = match format {
                    Bc1 | Bc1a => colors[i].words,
                    Bc2 => nibbles::<S>(&ramps[i].values),
                    _ => ramps[i].words,
                };
                if matches!(format, Bc1 | Bc1a | Bc4) {
                    scatter::<S, 2>(first, out);
                } else {
                    let second = if format == Bc5 { ramps[count + i].words } else { colors[i].words };
                    scatter::<S, 4>([first[0], first[1], second[0], second[1]], out);
                }
            }
        }
    }
}

/// BC2's alpha: the nearest multiples of 17.
#[inline(always)]
fn nibbles<S: Simd>(alpha: &pairs::Pairs<S>) -> [S::u32s; 2] {
    let nibbles = each!(i in 8 => (alpha[i] * 15 + 135) >> 8);
    let (even_rows, odd_rows) = (pairs::pack::<S>(&nibbles[..4], 4), pairs::pack::<S>(&nibbles[4..], 4));
    [even_rows & 0xFFFF | odd_rows << 16, even_rows >> 16 | odd_rows & 0xFFFF_0000]
}
