//! A way to spend a block's bits, and the packing of a block.

use super::ends::Form;
use super::grid::WeightGrid;
use super::ranges::{COLORS, Range, WEIGHTS};

/// How a block's texels and channels are shared among lines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Split {
    /// One line for all.
    Whole,
    /// One channel has weights of its own.
    Planes,
    /// Each of two partitions has endpoints of its own.
    Partitions,
}

impl Split {
    /// All, the cheapest first.
    pub const ALL: [Self; 3] = [Self::Whole, Self::Planes, Self::Partitions];
}

/// A line of a table of modes: the form of the endpoints, the grid's points across and down, the levels
/// of a weight, and the tenths of a level that a first guess leaves unused at each end.
#[derive(Clone, Copy, Debug)]
pub struct Row(pub Form, pub [u8; 2], pub u8, pub [i8; 2]);

/// All that follows from a [`Row`].
pub struct Mode {
    split: Split,
    alpha: bool,
    /// The form of the endpoints.
    pub form: Form,
    /// The grid of weights.
    pub grid: WeightGrid,
    /// The range of the weights.
    pub weights: &'static Range,
    /// The range of the endpoints' values: the finest that fits.
    pub colors: &'static Range,
    /// The weights at which a first guess puts the lowest point and the highest.
    pub guess: [f32; 2],
    /// The block's first bits, with no partition seed.
    header: u32,
}

/// The bits that give a grid's size and the range of its weights.
fn block_mode([across, down]: [u32; 2], range: u32, planes: bool) -> Option<u32> {
    let (code, flags) = (range % 6 + 2, u32::from(planes) << 10 | (range / 6) << 9);
    let size = match (across, down) {
        (4..=7, 2..=5) => (across - 4) << 7 | (down - 2) << 5,
        (2..=5, 6..=7) => (down - 6) << 7 | (across - 2) << 5 | 0b1100,
        (2..=3, 2..=5) => 1 << 8 | (across - 2) << 7 | (down - 2) << 5 | 0b1100,
        (6, 6) if flags == 0 => return Some(1 << 8 | (code & 1) << 4 | (code >> 1) << 2),
        _ => return None,
    };
    Some(flags | size | (code & 1) << 4 | code >> 1)
}

impl Mode {
    /// The mode for blocks of `side` × `side` texels, if the format allows it.
    pub fn new(
        side: usize,
        split: Split,
        alpha: bool,
        Row(form, size, levels, margins): Row,
    ) -> Option<Self> {
        let (planes, partitions) =
            (1 + usize::from(split == Split::Planes), 1 + usize::from(split == Split::Partitions));
        let grid = WeightGrid::new(side, size.map(usize::from));
        let range = WEIGHTS.iter().position(|range| range.levels() == u32::from(levels))?;
        let weight_bits = WEIGHTS[range].bits_for(planes * grid.points());
        if planes * grid.points() > 64 || !(24..=96).contains(&weight_bits) {
            return None;
        }
        let (layout, spare) = match split {
            Split::Whole => (form.number(alpha) << 13, 111),
            Split::Planes => (form.number(alpha) << 13, 109),
            Split::Partitions => (form.number(alpha) << 25 | 1 << 11, 99),
        };
        let fits = |range: &&Range| range.bits_for(partitions * form.values(alpha)) + weight_bits <= spare;
        let tenth = 6.4 / f32::from(levels - 1);
        Some(Self {
            split,
            alpha,
            form,
            grid,
            weights: &WEIGHTS[range],
            colors: COLORS.iter().rev().find(fits)?,
            guess: [f32::from(margins[0]) * tenth, 64.0 - f32::from(margins[1]) * tenth],
            header: layout | block_mode(size.map(u32::from), range as u32, planes == 2)?,
        })
    }

    /// A block of each partition's values and each plane's weights, which the closures give by number.
    /// `variant` is the second plane's channel, or the partitions' seed.
    pub fn pack(
        &self,
        variant: u32,
        value: impl Fn(usize, usize) -> u8,
        weight: impl Fn(usize, usize) -> u8,
    ) -> [u8; 16] {
        let (points, count) = (self.grid.points(), self.form.values(self.alpha));
        let (mut values, mut weights) = ([0; 16], [0; 64]);
        let values = &mut values[..count << usize::from(self.split == Split::Partitions)];
        for (partition, values) in values.chunks_mut(count).enumerate() {
            values.iter_mut().enumerate().for_each(|(i, slot)| *slot = value(partition, i));
        }
        let second_plane = usize::from(self.split == Split::Planes);
        let weights = &mut weights[..points << second_plane];
        weights
            .iter_mut()
            .enumerate()
            .for_each(|(i, slot)| *slot = weight(i & second_plane, i >> second_plane));

        let (colors, variant) = (self.colors.pack(values), u128::from(variant));
        let middle = match self.split {
            Split::Whole => colors << 17,
            Split::Planes => colors << 17 | variant << (126 - self.weights.bits_for(weights.len())),
            Split::Partitions => variant << 13 | colors << 29,
        };
        (u128::from(self.header) | middle | self.weights.pack(weights).reverse_bits()).to_le_bytes()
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
    use crate::astc::fast::{MAX_TEXELS, partitions};
    use crate::lanes::splat;

    /// Packs arbitrary grey endpoints and weights, and returns the block and each texel's red.
    #[inline(always)]
    fn sample<S: Simd>(simd: S, mode: &Mode, side: usize, seed: u32) -> ([u8; 16], Vec<u32>) {
        let nearest = |range: &Range, salt: usize, top: u32| {
            let arbitrary = (seed * 64 + salt as u32).wrapping_mul(0x9E37_79B9) >> 16;
            range.nearest::<S>(splat(simd, (arbitrary % (top + 1)) as f32))
        };
        let mut ends =
            [0, 2].map(|salt| [0, 1].map(|end| nearest(mode.colors, 40 + salt + end, 255)[0] as u32));
        ends.iter_mut().for_each(|pair| pair.sort());
        let points = std::array::from_fn(|point| nearest(mode.weights, point, 64));
        let mut weights = [points[0]; MAX_TEXELS];
        mode.grid.stretch::<S>(&points, &mut weights);

        let (variant, second) = match mode.split {
            Split::Whole => (0, 0),
            Split::Planes => (1 + seed % 3, 0),
            Split::Partitions => (seed % 1024, partitions::second(seed as u16 % 1024, side)),
        };
        let weight = |plane, point: usize| if plane == 0 { points[point][0] as u8 } else { 64 };
        let reds = weights[..side * side].iter().enumerate().map(|(texel, weight)| {
            let ([dark, bright], weight) = (ends[(second >> texel & 1) as usize], weight[0] as u32);
            let wide = (257 * (dark * (64 - weight) + bright * weight) + 32) >> 6;
            (wide * 255 + 0x8000) >> 16
        });
        (mode.pack(variant, |partition, i| ends[partition][i % 2] as u8, weight), reds.collect())
    }

    #[test]
    fn an_outside_decoder_agrees_on_every_range_grid_and_partition() {
        let (mut seed, mut ranges) = (0, Vec::new());
        for (side, split) in [4, 6].into_iter().flat_map(|side| Split::ALL.map(|split| (side, split))) {
            let sizes = (2..=side as u8).flat_map(|across| (2..=side as u8).map(move |down| [across, down]));
            let rows =
                sizes.flat_map(|size| (2..=32).map(move |levels| Row(Form::Direct, size, levels, [0; 2])));
            for mode in
                rows.flat_map(|row| [false, true].map(|alpha| Mode::new(side, split, alpha, row))).flatten()
            {
                ranges.push(mode.colors.levels());
                for _ in 0..20 {
                    seed += 1;
                    let (block, reds) = dispatch!(Level::baseline(), simd => sample(simd, &mode, side, seed));
                    let mut decoded = vec![0; side * side];
                    texture2ddecoder::decode_astc(&block, side, side, side, side, &mut decoded).unwrap();
                    let agree = decoded.iter().map(|bgra| bgra >> 16 & 255).eq(reds);
                    assert!(agree, "{split:?}, {:?}, {} weights", mode.grid.size, mode.weights.levels());
                }
            }
        }
        assert!(COLORS.iter().all(|range| ranges.contains(&range.levels())));
    }
}
