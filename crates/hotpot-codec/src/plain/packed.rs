//! Formats that pack a texel into 16 bits, and their dithering.

use std::array::from_fn;

use fearless_simd::{dispatch, prelude::*};
use hotpot_runtime::PixelFormat;

use super::read;
use crate::lanes::{MAX_LANES, each};
use crate::{Dither, Options, Surface};

/// The side of the ordered pattern.
const PATTERN: usize = 8;
const WARM_UP_ROWS: usize = 8;

/// Where red, green, blue and alpha lie in the word.
#[derive(Clone, Copy)]
pub struct Layout {
    bits: [u32; 4],
    shifts: [u32; 4],
}

impl Layout {
    /// The layout of `format`, if it is one of these.
    pub fn of(format: PixelFormat) -> Option<Self> {
        let (bits, shifts) = match format {
            PixelFormat::Rgb565 => ([5, 6, 5, 0], [11, 5, 0, 0]),
            PixelFormat::Rgba4444 => ([4, 4, 4, 4], [12, 8, 4, 0]),
            PixelFormat::Argb4444 => ([4, 4, 4, 4], [8, 4, 0, 12]),
            PixelFormat::Rgba5551 => ([5, 5, 5, 1], [11, 6, 1, 0]),
            PixelFormat::Argb1555 => ([5, 5, 5, 1], [10, 5, 0, 15]),
            _ => return None,
        };
        Some(Self { bits, shifts })
    }

    /// Encodes `surface`. Dithering leaves 0 and 255 as they are, and one-bit alpha too.
    pub fn encode(self, surface: Surface<'_>, options: &Options, out: &mut [u8]) {
        if options.dither == Dither::Diffusion {
            return self.diffuse(surface, options.alpha_threshold, out.as_chunks_mut().0);
        }
        // With no pattern to follow, the image is one long row.
        let ordered = options.dither == Dither::Ordered;
        let width = if ordered { surface.width } else { surface.texels.len() };
        for phase in 0..PATTERN.min(surface.texels.len() / width) {
            let thresholds = from_fn(|x| ordered.then(|| bayer(x, phase)));
            let quantizer = Quantizer::new(self, thresholds, options.alpha_threshold);
            let rows = surface.texels.chunks(width).zip(out.chunks_mut(2 * width));
            for (row, out) in rows.skip(phase).step_by(PATTERN) {
                dispatch!(options.level, simd => quantizer.row(simd, row.as_flattened(), out));
            }
        }
    }

    /// Decodes `data` to the nearest bytes.
    pub fn decode(self, data: &[u8]) -> Vec<[u8; 4]> {
        self.look_up(data, 255, |field, top| expand(field, top) as u8)
    }

    /// Decodes `data` exactly.
    pub fn decode_float(self, data: &[u8]) -> Vec<[f32; 4]> {
        self.look_up(data, 1.0, |field, top| field as f32 / top as f32)
    }

    /// Decodes by tables of what `convert` makes of a field and the most that it could be, as that divides.
    fn look_up<T: Copy>(self, data: &[u8], absent: T, convert: impl Fn(i32, i32) -> T) -> Vec<[T; 4]> {
        // A field's table repeats, so that the bits above it need no mask of their own.
        let tables: [[T; 64]; 4] = from_fn(|c| match self.top(c) {
            0 => [absent; 64],
            top => from_fn(|bits| convert(bits as i32 & top, top)),
        });
        read(
            data,
            |word| each!(c in 4 => tables[c][usize::from(u16::from_le_bytes(word) >> self.shifts[c]) % 64]),
        )
    }

    fn top(self, channel: usize) -> i32 {
        (1 << self.bits[channel]) - 1
    }

    /// Floyd-Steinberg error diffusion, with rows in alternate directions.
    fn diffuse(self, surface: Surface<'_>, alpha_threshold: u8, out: &mut [[u8; 2]]) {
        // For each channel and byte: its bits of the word, and the byte that they decode to.
        let nearest: [[(u16, i16); 256]; 4] = from_fn(|c| {
            from_fn(|value| {
                let top = self.top(c);
                let field = match top {
                    1 => i32::from(value >= usize::from(alpha_threshold)),
                    _ => (value as i32 * top + 127) / 255,
                };
                let decoded = if top > 1 { expand(field, top) } else { value as i32 };
                ((field << self.shifts[c]) as u16, decoded as i16)
            })
        });
        let width = surface.width;
        // Errors are in 256ths, with a spare texel at each end.
        let (mut above, mut below) = (vec![[0i32; 4]; width + 2], vec![[0i32; 4]; width + 2]);
        // Errors take a few rows to build up, which would show as a band at the top of each stripe. So
        // the first rows are done once beforehand, upwards.
        let warm_up = (0..WARM_UP_ROWS).rev().map(|y| y.min(surface.height - 1));
        for (turn, y) in warm_up.chain(0..surface.height).enumerate() {
            let (row, out) = (&surface.texels[y * width..][..width], &mut out[y * width..][..width]);
            let mut carried = [0; 4];
            for step in 0..width {
                let x = if turn % 2 == 0 { step } else { width - 1 - step };
                let (behind, ahead) = if turn % 2 == 0 { (x, x + 2) } else { (x + 2, x) };
                let mut word = 0;
                for (c, &value) in row[x].iter().enumerate() {
                    let owed = if matches!(value, 0 | 255) { 0 } else { (above[x + 1][c] + carried[c]) / 16 };
                    let wanted = (i32::from(value) * 256 + owed).clamp(0, 255 * 256);
                    let (bits, decoded) = nearest[c][((wanted + 128) >> 8) as usize];
                    word |= bits;
                    let error = wanted - i32::from(decoded) * 256;
                    carried[c] = 7 * error;
                    below[behind][c] += 3 * error;
                    below[x + 1][c] += 5 * error;
                    below[ahead][c] += error;
                }
                out[x] = word.to_le_bytes();
            }
            std::mem::swap(&mut above, &mut below);
            below.fill([0; 4]);
        }
    }
}

/// The byte nearest to `field / top`.
fn expand(field: i32, top: i32) -> i32 {
    (field * 255 + top / 2) / top
}

/// The rank, from 0 to 63, of a place in Bayer's pattern.
fn bayer(x: usize, y: usize) -> u16 {
    (0..3).fold(0, |rank, bit| rank << 2 | ((x ^ y) >> bit & 1) << 1 | y >> bit & 1) as u16
}

/// Makes each field `(byte * scale + bias) >> shift` in 16-bit lanes: red beside blue in one vector,
/// and green beside alpha in another.
struct Quantizer {
    scales: [[u16; 2]; 2],
    /// For each texel of a row of the pattern.
    biases: [[[u16; 2]; PATTERN]; 2],
    shifts: [u32; 2],
    /// What moves each field to its place in the word.
    places: [[u16; 2]; 2],
}

impl Quantizer {
    /// `ranks` are places in the ordered pattern; without them, values round to the nearest.
    fn new(layout: Layout, ranks: [Option<u16>; PATTERN], alpha_threshold: u8) -> Self {
        let shifts = from_fn(|c| 16 - layout.bits[c]);
        let scale_and_bias = |c: usize, rank: Option<u16>| {
            let one = 1u16 << shifts[c % 2];
            // These scales and biases round every byte exactly.
            let (scale, nearest) = match layout.bits[c] {
                0 => return (0, 0),
                1 => return (1, one - u16::from(alpha_threshold)),
                4 => (241, 2048),
                5 => (249, 1014),
                _ => (253, 505),
            };
            (scale, rank.map_or(nearest, |rank| (2 * rank + 1) * (one / 128)))
        };
        Self {
            scales: from_fn(|c| [c, c + 2].map(|c| scale_and_bias(c, None).0)),
            biases: from_fn(|c| ranks.map(|rank| [c, c + 2].map(|c| scale_and_bias(c, rank).1))),
            shifts,
            places: from_fn(|c| [c, c + 2].map(|c| 1 << layout.shifts[c])),
        }
    }

    #[inline(always)]
    fn row<S: Simd>(&self, simd: S, texels: &[u8], out: &mut [u8]) {
        let (size, lanes) = (S::u8s::LEN, S::u32s::LEN);
        let scales = each!(c in 2 => S::u16s::from_fn(simd, |i| self.scales[c][i % 2]));
        let places = each!(c in 2 => S::u16s::from_fn(simd, |i| self.places[c][i % 2]).bitcast::<S::i16s>());
        let biases = each!(half in 2 => each!(c in 2 => {
            S::u16s::from_fn(simd, |i| self.biases[c][(half * lanes + i / 2) % PATTERN][i % 2])
        }));
        let convert = std::convert::identity(
            #[inline(always)]
            |texels: &[u8]| {
                let [low, high] = each!(half in 2 => {
                    let bytes: S::u16s = S::u8s::from_slice(simd, &texels[half * size..][..size]).bitcast();
                    let channels = [bytes & 0xFF, bytes >> 8];
                    let [red_blue, green_alpha] = each!(c in 2 => {
                        let fields = (channels[c] * scales[c] + biases[half][c]) >> self.shifts[c];
                        fields.bitcast::<S::i16s>().pairwise_dot_product(places[c])
                    });
                    red_blue + green_alpha
                });
                low.narrow(high).to_bytes()
            },
        );

        let (whole, rest) = out.split_at_mut(out.len() / size * size);
        for (texels, out) in texels.chunks_exact(2 * size).zip(whole.chunks_exact_mut(size)) {
            convert(texels).store_slice(out);
        }
        let mut padded = [0; 8 * MAX_LANES];
        padded[..2 * rest.len()].copy_from_slice(&texels[2 * whole.len()..]);
        rest.copy_from_slice(&convert(&padded).as_slice()[..rest.len()]);
    }
}
