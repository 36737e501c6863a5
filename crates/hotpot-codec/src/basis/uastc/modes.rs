//! The modes of UASTC, as data.

use super::patterns::{HALVES, JOINED, Patterns, THIRDS, UNCUT};
use crate::astc::ldr::ranges::{COLORS, Range};

/// The channels that endpoints store.
#[derive(Clone, Copy, PartialEq)]
pub enum Channels {
    /// Alpha is 255.
    Rgb,
    /// All four.
    Rgba,
    /// One for red, green and blue, and alpha.
    GreyAlpha,
}

/// How a block is shared among lines.
#[derive(Clone, Copy)]
pub enum Split {
    /// It has one.
    Whole,
    /// One channel has a line of its own: the variant says which.
    Planes,
    /// Each of this many subsets has one: the variant is the pattern.
    Cut(usize, Patterns),
}

/// One way to encode a block.
pub struct Mode {
    /// The bits that start a block, and how many they are.
    pub prefix: (u32, u32),
    /// What endpoints store.
    pub channels: Channels,
    /// How many lines there are.
    pub split: Split,
    /// The values that a channel of an endpoint may have.
    pub range: &'static Range,
    /// Bits in an index.
    pub index_bits: u32,
    /// The squared error that rounding the endpoints adds to a typical block.
    pub rounding: f32,
}

impl Mode {
    /// Whether it has room for the second BC1 hint and for the ETC1 bias.
    pub fn has_every_hint(&self) -> bool {
        self.prefix.1 > 3
    }

    /// How many subsets it has, and their patterns.
    pub fn subsets(&self) -> (usize, Patterns) {
        if let Split::Cut(count, patterns) = self.split { (count, patterns) } else { (1, UNCUT) }
    }

    /// The share of the spread along a line that its indices typically miss. It is less in smaller subsets.
    pub fn missed(&self) -> f32 {
        [0.1, 0.065, 0.012, 0.003, 0.001][self.index_bits as usize - 1]
            * [1.0, 0.6, 0.4][self.subsets().0 - 1]
    }
}

/// `bits` are those of an index, and `range` is a place in [`COLORS`].
const fn mode(
    prefix: (u32, u32),
    channels: Channels,
    split: Split,
    [bits, range]: [usize; 2],
    rounding: f32,
) -> Mode {
    Mode { prefix, channels, split, range: &COLORS[range], index_bits: bits as u32, rounding }
}

/// Every mode, by the format's number for it.
pub static MODES: [Mode; 19] = {
    use Channels::*;
    use Split::*;
    [
        mode((0x01, 4), Rgb, Whole, [4, 15], 6.0),
        mode((0x35, 6), Rgb, Whole, [2, 16], 5.0),
        mode((0x1D, 5), Rgb, Cut(2, HALVES), [3, 4], 200.0),
        mode((0x03, 5), Rgb, Cut(3, THIRDS), [2, 3], 500.0),
        mode((0x13, 5), Rgb, Cut(2, HALVES), [2, 8], 50.0),
        mode((0x0B, 5), Rgb, Whole, [3, 16], 5.0),
        mode((0x1B, 5), Rgb, Planes, [2, 14], 6.0),
        mode((0x07, 5), Rgb, Cut(2, JOINED), [2, 8], 50.0),
        // Solid colour, which is never searched.
        mode((0x17, 5), Rgba, Whole, [0, 16], 0.0),
        mode((0x0F, 5), Rgba, Cut(2, HALVES), [2, 4], 250.0),
        mode((0x02, 3), Rgba, Whole, [4, 9], 30.0),
        mode((0x00, 2), Rgba, Planes, [2, 9], 30.0),
        mode((0x06, 3), Rgba, Whole, [3, 15], 7.0),
        mode((0x1F, 5), Rgba, Planes, [1, 16], 5.0),
        mode((0x0D, 5), Rgba, Whole, [2, 16], 5.0),
        mode((0x05, 7), GreyAlpha, Whole, [4, 16], 3.0),
        mode((0x15, 6), GreyAlpha, Cut(2, HALVES), [2, 16], 3.0),
        mode((0x25, 6), GreyAlpha, Planes, [2, 16], 3.0),
        mode((0x09, 4), Rgb, Whole, [5, 7], 40.0),
    ]
};

/// The number of the mode for one colour.
pub const SOLID: usize = 8;
