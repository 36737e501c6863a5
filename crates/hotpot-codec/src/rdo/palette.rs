//! The colours that a BC7 block's endpoints allow, so that other texels can be given indices into them.

use std::array::from_fn;

use super::layout::{BC7, Bits, Texels};

/// Two endpoints, and the steps between them.
#[derive(Clone, Copy)]
pub struct Line {
    /// Which channels are on it. The ends are 0 in the others.
    pub has: [bool; 4],
    pub ends: [[u8; 4]; 2],
    pub index_bits: u32,
    /// The first bit of its indices.
    offset: u32,
}

/// A block of one subset, less its indices. Blocks of more subsets too seldom suit another's texels.
pub struct Palette {
    pub head: Bits,
    lines: [Line; 2],
    /// Two if a channel has indices of its own.
    planes: usize,
}

impl Line {
    /// For each index, each texel's squared error.
    #[inline(always)]
    fn errors(&self, texels: &Texels) -> [[i32; 16]; 16] {
        let channels: [[i32; 16]; 4] =
            from_fn(|c| from_fn(|i| i32::from(texels[i][c]) * i32::from(self.has[c])));
        let (mut errors, last) = ([[0; 16]; 16], (1 << self.index_bits) - 1);
        for (index, errors) in (0..=last).zip(&mut errors) {
            let weight = (index * 128 + last) / (2 * last);
            for (c, channel) in channels.iter().enumerate() {
                let value =
                    (i32::from(self.ends[0][c]) * (64 - weight) + i32::from(self.ends[1][c]) * weight + 32)
                        >> 6;
                for (error, texel) in errors.iter_mut().zip(channel) {
                    *error += (texel - value) * (texel - value);
                }
            }
        }
        errors
    }

    /// The bits of the index nearest to each texel.
    #[inline(always)]
    fn indices(&self, texels: &Texels) -> u64 {
        // Each texel's least error, above the index that has it.
        let (mut least, mut first) = ([i32::MAX; 16], 0);
        for (index, errors) in (0..1 << self.index_bits).zip(&self.errors(texels)) {
            // The first index is stored without its top bit.
            if index == 1 << (self.index_bits - 1) {
                first = least[0] as u64 & 15;
            }
            for (least, error) in least.iter_mut().zip(errors) {
                *least = (*least).min(error << 4 | index);
            }
        }
        let rest = least[1..].iter().rfold(0, |bits, &key| bits << self.index_bits | key as u64 & 15);
        rest << (self.index_bits - 1) | first
    }
}

impl Palette {
    /// That of a block in mode 4, 5 or 6.
    pub fn of(block: Bits) -> Option<Self> {
        let mode = (block as u8).trailing_zeros();
        // The first bit and the width of each line's indices.
        let (planes, sets) = match mode {
            4 if block & 0x80 == 0 => (2, [(50, 2), (81, 3)]),
            4 => (2, [(81, 3), (50, 2)]),
            5 => (2, [(66, 2), (97, 2)]),
            6 => (1, [(65, 4); 2]),
            _ => return None,
        };
        let indices = Bits::MAX << sets[0].0.min(sets[1].0);
        let ends = [block & !indices, block | indices].map(|block| BC7.decode(block)[15]);
        let apart = ((block >> (mode + 1)) as usize + 3) % 4;
        let lines = from_fn(|line| {
            let has = from_fn(|c| planes == 1 || (c == apart) == (line == 1));
            let ends = ends.map(|end| from_fn(|c| end[c] * u8::from(has[c])));
            Line { has, ends, offset: sets[line].0, index_bits: sets[line].1 }
        });
        Some(Self { head: block & !indices, lines, planes })
    }

    #[inline(always)]
    pub fn lines(&self) -> &[Line] {
        &self.lines[..self.planes]
    }

    /// The block with these endpoints that is nearest to `texels`.
    #[inline(always)]
    pub fn encode(&self, texels: &Texels) -> Bits {
        let mut block = self.head;
        for line in self.lines() {
            block |= Bits::from(line.indices(texels)) << line.offset;
        }
        block
    }

    /// Moves each index of `block`, which has these endpoints, to a neighbour if that takes more off the `price`
    /// of its bytes than it adds error.
    #[inline(always)]
    pub fn cheapen(&self, mut block: Bits, texels: &Texels, price: impl Fn(u8) -> f32) -> Bits {
        for line in self.lines() {
            let (errors, mut offset) = (line.errors(texels), line.offset);
            #[allow(clippy::needless_range_loop, reason = "it is the inner index")]
            for texel in 0..16 {
                let bits = line.index_bits - u32::from(texel == 0);
                let (pair, shift, last) = ((block >> (offset / 8 * 8)) as u16, offset % 8, (1 << bits) - 1);
                let index = pair >> shift & last;
                let cost = |other: u16| {
                    let [low, high] = (pair ^ (index ^ other) << shift).to_le_bytes();
                    (errors[usize::from(other) % 16][texel] as f32 + price(low) + price(high), other)
                };
                let others = [cost(index.saturating_sub(1)), cost(last.min(index + 1))];
                let (_, best) = others
                    .into_iter()
                    .fold(cost(index), |best, other| if other.0 < best.0 { other } else { best });
                (block, offset) = (block ^ Bits::from(index ^ best) << offset, offset + bits);
            }
        }
        block
    }
}
