//! A way to spend a block's bits, and the packing of a block.

use super::layouts::{self, LAYOUTS, MAX_PAIRS};
use super::ranges::{COLORS, Range, WEIGHTS};
use super::{MAX_PARTITIONS, MAX_WEIGHTS};

/// How a block's texels and channels are shared among lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    /// One line for all.
    Whole,
    /// One channel has weights of its own.
    Planes,
    /// Each of two partitions has endpoints of its own.
    Halves,
    /// Each of three has.
    Thirds,
}

impl Split {
    /// All, the cheapest first.
    pub const ALL: [Self; 4] = [Self::Whole, Self::Planes, Self::Halves, Self::Thirds];

    #[inline(always)]
    pub fn lines(self) -> usize {
        self.planes() * self.partitions()
    }

    #[inline(always)]
    pub fn planes(self) -> usize {
        1 + usize::from(self == Self::Planes)
    }

    #[inline(always)]
    pub fn partitions(self) -> usize {
        (self as usize).max(1)
    }
}

/// What a block holds in some mode.
#[derive(Clone, Copy)]
pub struct Fields {
    pub layout: u8,
    /// Each partition's colour endpoint mode, and its values.
    pub forms: [u8; MAX_PARTITIONS],
    pub values: [[u8; 8]; MAX_PARTITIONS],
    /// Point by point, and at each point plane by plane.
    pub weights: [u8; MAX_WEIGHTS],
}

/// A grid and a range of weights. The bits that they leave are for endpoints, in any layout that fits.
#[derive(Clone)]
pub struct Mode {
    split: Split,
    /// The grid's place in its footprint's list, and its points across and down.
    pub grid: usize,
    size: [usize; 2],
    /// The place of its range in [`WEIGHTS`].
    pub weights: usize,
    /// The finest range of endpoints that fits, for each layout.
    pub colors: [Option<&'static Range>; LAYOUTS],
    /// Each layout that fits, and the square of its range's typical step.
    pub steps: Vec<(usize, f32)>,
    /// Those squares for every layout, with 0 if it does not fit, and then the weights' [`Range::words`].
    pub words: [u32; 16],
    /// The block's first bits.
    header: u32,
}

/// The bits that give a grid's size and the range of its weights.
fn block_mode([across, down]: [u32; 2], range: u32, planes: bool) -> Option<u32> {
    let (code, flags) = (range % 6 + 2, u32::from(planes) << 10 | (range / 6) << 9);
    // The code's high bits come first, or else after two zeros.
    let (early, late) = (code >> 1, (code >> 1) << 2);
    let size = match (across, down) {
        (4..=7, 2..=5) => (across - 4) << 7 | (down - 2) << 5 | early,
        (8..=11, 2..=5) => (across - 8) << 7 | (down - 2) << 5 | 0b0100 | early,
        (2..=5, 8..=11) => (down - 8) << 7 | (across - 2) << 5 | 0b1000 | early,
        (2..=5, 6..=7) => (down - 6) << 7 | (across - 2) << 5 | 0b1100 | early,
        (2..=3, 2..=5) => 1 << 8 | (across - 2) << 7 | (down - 2) << 5 | 0b1100 | early,
        (12, 2..=5) => (down - 2) << 5 | late,
        (2..=5, 12) => 1 << 7 | (across - 2) << 5 | late,
        (6, 10) => 0b1100 << 5 | late,
        (10, 6) => 0b1101 << 5 | late,
        (6..=9, 6..=9) if flags == 0 => (down - 6) << 9 | 1 << 8 | (across - 6) << 5 | late,
        _ => return None,
    };
    Some(flags | size | (code & 1) << 4)
}

impl Mode {
    /// Every legal mode with a grid of `size` points, whose place in its list is `grid`.
    pub fn all(grid: usize, size: [usize; 2], split: Split, alpha: bool) -> impl Iterator<Item = Self> {
        let count = split.planes() * size[0] * size[1];
        WEIGHTS.iter().enumerate().filter_map(move |(weights, range)| {
            let weight_bits = range.bits_for(count);
            if count > MAX_WEIGHTS || !(24..=96).contains(&weight_bits) {
                return None;
            }
            let header = block_mode(size.map(|side| side as u32), weights as u32, split == Split::Planes)?;
            let partitions = split.partitions();
            let colors: [_; LAYOUTS] = std::array::from_fn(|layout| {
                let values = 2 * layouts::pairs(layout, partitions, alpha)?;
                let mixing = if layouts::is_mixed(layout) { 3 * partitions as u32 - 4 } else { 0 };
                let spare = [111, 109, 99, 99][split as usize] - mixing;
                COLORS.iter().rev().find(|range| range.bits_for(values) + weight_bits <= spare)
            });
            // Grey, with any alpha, is the least that serves every block.
            colors[usize::from(alpha)]?;
            let step = |range: &Range| 255.0 / (range.levels() - 1) as f32;
            let squares = colors.map(|range| range.map_or(0.0, |range| step(range) * step(range)));
            let steps = squares.into_iter().enumerate().filter(|&(_, square)| square > 0.0).collect();
            let mut words = [0; 16];
            words[..LAYOUTS].copy_from_slice(&squares.map(f32::to_bits));
            words[LAYOUTS..].copy_from_slice(&range.words());
            Some(Self { split, grid, size, weights, colors, steps, words, header })
        })
    }

    /// Whether this has more weights or finer ones than `other`, at no cost to the endpoints.
    pub fn outdoes(&self, other: &Self) -> bool {
        // Unlike grids have their points in other places, so only the finest weights are sure to do as well.
        let holds = self.size[0] >= other.size[0] && self.size[1] >= other.size[1];
        let finer = if self.grid == other.grid {
            self.weights > other.weights
        } else {
            holds && self.weights == WEIGHTS.len() - 1
        };
        finer && self.steps == other.steps
    }

    /// The block that holds `fields`. `variant` is the second plane's channel, or the partitions' seed.
    pub fn pack(&self, variant: u16, fields: &Fields) -> [u8; 16] {
        let forms = &fields.forms[..self.split.partitions()];
        let (mut values, mut count) = ([0; 2 * MAX_PAIRS + 8], 0);
        for (form, own) in forms.iter().zip(&fields.values) {
            values[count..][..8].copy_from_slice(own);
            count += 2 * usize::from(form / 4 + 1);
        }
        let colors = self.colors[usize::from(fields.layout)].expect("a trial takes only layouts that fit");
        let colors = colors.pack(&values[..count]);
        let weights = &fields.weights[..self.split.planes() * self.size[0] * self.size[1]];
        let (range, variant) = (&WEIGHTS[self.weights], u128::from(variant));
        let (form, below_weights) = (u128::from(forms[0]), 128 - range.bits_for(weights.len()));
        let middle = match self.split {
            Split::Whole => form << 13 | colors << 17,
            Split::Planes => form << 13 | colors << 17 | variant << (below_weights - 2),
            Split::Halves | Split::Thirds => {
                let count = forms.len() as u32;
                let forms = if layouts::is_mixed(fields.layout.into()) {
                    // The lower class, a bit for each form that is in the next, and each one's place in its class.
                    let low = forms.iter().fold(2, |low, form| low.min(form / 4));
                    let raised = forms.iter().rfold(0, |bits, form| bits << 1 | u128::from(form / 4 - low));
                    let code = forms.iter().rfold(0, |bits, form| bits << 2 | u128::from(form % 4)) << count
                        | raised;
                    u128::from(low + 1) << 23
                        | (code & 15) << 25
                        | (code >> 4) << (below_weights + 4 - 3 * count)
                } else {
                    form << 25
                };
                u128::from(count - 1) << 11 | variant << 13 | forms | colors << 29
            }
        };
        (u128::from(self.header) | middle | range.pack(weights).reverse_bits()).to_le_bytes()
    }
}

/// The block whose every texel is `color`.
pub fn solid(color: [u8; 4]) -> [u8; 16] {
    let wide = color.iter().rev().fold(0, |wide, &value| wide << 16 | (u128::from(value) * 0x101));
    (wide << 64 | 0xFFFF_FFFF_FFFF_FDFC).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch, prelude::*};

    use super::*;
    use crate::astc::ldr::footprint::Footprint;
    use crate::astc::ldr::grid::WeightGrid;
    use crate::astc::ldr::{MAX_TEXELS, partitions};
    use crate::lanes::splat;

    /// Packs arbitrary grey endpoints and weights, and returns the block and each texel's red.
    #[inline(always)]
    fn sample<S: Simd>(
        simd: S,
        mode: &Mode,
        layout: usize,
        size: [usize; 2],
        seed: u32,
    ) -> ([u8; 16], Vec<u32>) {
        let nearest = |range: &Range, salt: usize, top: u32| {
            let arbitrary = (seed * 80 + salt as u32).wrapping_mul(0x9E37_79B9) >> 16;
            range.nearest::<S>(splat(simd, (arbitrary % (top + 1)) as f32))
        };
        let colors = mode.colors[layout].unwrap();
        let mut ends =
            [0, 2, 4].map(|salt| [0, 1].map(|end| nearest(colors, 64 + salt + end, 255)[0] as u32));
        ends.iter_mut().for_each(|pair| pair.sort());
        let points = std::array::from_fn(|point| nearest(&WEIGHTS[mode.weights], point, 64));
        let mut weights = [points[0]; MAX_TEXELS];
        WeightGrid::new(size, mode.size).stretch::<S>(&points, &mut weights);

        let (planes, count) = (mode.split.planes(), mode.split.partitions());
        let (variant, labels) = match count {
            1 => (1 + seed % 3, [0; MAX_TEXELS]),
            _ => (seed % 1024, partitions::labels(seed % 1024, size, count)),
        };
        let reds = weights[..size[0] * size[1]].iter().zip(labels).map(|(weight, label)| {
            let ([dark, bright], weight) = (ends[usize::from(label)], weight[0] as u32);
            let wide = (257 * (dark * (64 - weight) + bright * weight) + 32) >> 6;
            (wide * 255 + 0x8000) >> 16
        });
        // The first form of each class stores every channel as it is.
        let pairs = layouts::pairs(layout, count, true).unwrap();
        let class = |partition: usize| (pairs + (partition + seed as usize) % count) / count - 1;
        let fields = Fields {
            layout: layout as u8,
            forms: std::array::from_fn(|partition| 4 * class(partition) as u8),
            values: ends.map(|pair| std::array::from_fn(|i| pair[i % 2] as u8)),
            weights: std::array::from_fn(|i| if i % planes == 0 { points[i / planes][0] as u8 } else { 64 }),
        };
        (mode.pack(variant as u16, &fields), reds.collect())
    }

    #[test]
    fn an_outside_decoder_agrees_on_every_range_grid_layout_and_partition() {
        let (mut seed, mut ranges) = (0, Vec::new());
        for size @ [width, height] in [[4, 4], [6, 5], [6, 6], [10, 6], [12, 12]] {
            let modes = |grid: &WeightGrid| Split::ALL.map(|split| Mode::all(0, grid.size, split, true));
            for mode in Footprint::of(size).grids.iter().flat_map(modes).flatten() {
                for &(layout, _) in &mode.steps {
                    ranges.push(mode.colors[layout].unwrap().levels());
                    seed += 1;
                    let (block, reds) =
                        dispatch!(Level::baseline(), simd => sample(simd, &mode, layout, size, seed));
                    let mut decoded = vec![0; width * height];
                    texture2ddecoder::decode_astc(&block, width, height, width, height, &mut decoded)
                        .unwrap();
                    let agree = decoded.iter().map(|bgra| bgra >> 16 & 255).eq(reds);
                    assert!(
                        agree,
                        "{size:?}, {:?}, {:?}, range {}, layout {layout}",
                        mode.split, mode.size, mode.weights
                    );
                }
            }
        }
        assert!(COLORS.iter().all(|range| ranges.contains(&range.levels())));
    }
}
