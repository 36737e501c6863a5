//! Chooses and packs the texels' blends, in eighths.

use super::endpoint::Rgba;
use super::fit::{Blurred, Image};

/// One texel's choice of blend.
struct Choice {
    /// The blend that would suit it best, in eighths.
    ideal: f32,
    /// What straying from that costs.
    span: f32,
}

impl Choice {
    fn new(texel: Rgba, [from, to]: [Rgba; 2]) -> Self {
        let span = (to - from).dot(to - from);
        Self { ideal: 8.0 * (texel - from).dot(to - from) / span.max(1e-3), span }
    }

    fn nearest(&self, blends: &[u8]) -> u8 {
        blends[blends.windows(2).filter(|pair| 2.0 * self.ideal > f32::from(pair[0] + pair[1])).count()]
    }

    fn error(&self, blend: u8) -> f32 {
        let miss = self.ideal - f32::from(blend);
        miss * miss * self.span
    }
}

const FOUR_BLENDS: &[u8] = &[0, 3, 5, 8];
const PUNCH_THROUGH_BLENDS: &[u8] = &[0, 4, 8];
const TWO_BLENDS: &[u8] = &[0, 8];

/// In the checkerboard mode, the other texels take the mean of their four neighbours.
fn is_stored(x: usize, y: usize) -> bool {
    (x ^ y) & 1 == 0
}

impl Image<'_> {
    /// Chooses every block's mode and blends for the present colours.
    pub fn modulate(&mut self) {
        if self.block_width == 4 { self.modulate_four_bits() } else { self.modulate_two_bits() }
    }

    fn choice(&self, blurred: &Blurred, x: usize, y: usize) -> Choice {
        Choice::new(self.texel(x, y), blurred.within(x, y))
    }

    fn set_blend(&mut self, x: usize, y: usize, blend: u8) {
        let index = self.blend_index(x, y);
        self.blends[index] = blend;
    }

    fn modulate_four_bits(&mut self) {
        for (column, row) in self.blocks() {
            let (blurred, mut blends) = (self.blurred(column, row), [[0; 2]; 16]);
            let (mut gain, mut holes) = (0.0, false);
            for (blends, (x, y)) in blends.iter_mut().zip(self.texels_of(column, row)) {
                let (choice, hole) = (self.choice(&blurred, x, y), self.is_hole(self.texel(x, y)));
                *blends = [
                    choice.nearest(FOUR_BLENDS),
                    if hole { 4 } else { choice.nearest(PUNCH_THROUGH_BLENDS) },
                ];
                gain += choice.error(blends[0]) - choice.error(blends[1]);
                holes |= hole;
            }
            let punch_through = holes || gain > 0.0;
            self.modes[row * self.across + column] = punch_through;
            for (blends, (x, y)) in blends.into_iter().zip(self.texels_of(column, row)) {
                self.set_blend(x, y, blends[usize::from(punch_through)]);
            }
        }
    }

    fn mean_of_neighbours(&self, x: usize, y: usize) -> u8 {
        let neighbours = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        (neighbours.map(|(x, y)| self.blends[self.blend_index(x, y)]).iter().sum::<u8>() + 2) / 4
    }

    fn modulate_two_bits(&mut self) {
        // First as if every block were a checkerboard, whose first texel gives a bit to the sub-mode.
        for (column, row) in self.blocks() {
            let blurred = self.blurred(column, row);
            for (i, (x, y)) in self.texels_of(column, row).enumerate().filter(|&(_, (x, y))| is_stored(x, y))
            {
                self.set_blend(
                    x,
                    y,
                    self.choice(&blurred, x, y).nearest(if i == 0 { TWO_BLENDS } else { FOUR_BLENDS }),
                );
            }
        }
        for (column, row) in self.blocks() {
            let (blurred, mut direct) = (self.blurred(column, row), [0; 32]);
            let mut gain = 0.0;
            for (direct, (x, y)) in direct.iter_mut().zip(self.texels_of(column, row)) {
                let choice = self.choice(&blurred, x, y);
                let blend = if is_stored(x, y) {
                    self.blends[self.blend_index(x, y)]
                } else {
                    self.mean_of_neighbours(x, y)
                };
                *direct = choice.nearest(TWO_BLENDS);
                gain += choice.error(*direct) - choice.error(blend);
            }
            self.modes[row * self.across + column] = gain > 0.0;
            if gain <= 0.0 {
                direct
                    .into_iter()
                    .zip(self.texels_of(column, row))
                    .for_each(|(blend, (x, y))| self.set_blend(x, y, blend));
            }
        }
        for (column, row) in self.blocks() {
            if self.modes[row * self.across + column] {
                for (x, y) in self.texels_of(column, row).filter(|&(x, y)| !is_stored(x, y)) {
                    self.set_blend(x, y, self.mean_of_neighbours(x, y));
                }
            }
        }
    }

    /// A block's bits: its modulations, its mode and its colours.
    pub fn pack(&self, column: usize, row: usize) -> u64 {
        let block = row * self.across + column;
        let (mode, [first, second]) = (self.modes[block], self.endpoints[block]);
        let (mut modulations, mut shift) = (0, 0);
        for (x, y) in self.texels_of(column, row) {
            let blend = self.blends[self.blend_index(x, y)];
            let (code, bits) = match (self.block_width, blend) {
                (8, _) if !mode => (blend / 8, 1),
                (8, _) if !is_stored(x, y) => (0, 0),
                // A clear lowest bit selects the mean of four neighbours.
                (8, _) if shift == 0 => (blend / 8 * 2, 2),
                _ if self.is_hole(self.texel(x, y)) => (2, 2),
                (_, 0) => (0, 2),
                (_, 3 | 4) => (1, 2),
                (_, 5) => (2, 2),
                _ => (3, 2),
            };
            modulations |= u64::from(code) << shift;
            shift += bits;
        }
        modulations | u64::from(first.bits | u16::from(mode)) << 32 | u64::from(second.bits) << 48
    }
}
