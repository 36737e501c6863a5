//! The modes of BC7, as data.

/// The lowest bit that a mode stores once for all the channels of an endpoint.
#[derive(Clone, Copy, PartialEq)]
pub enum LowBit {
    /// There is none.
    Absent,
    /// One for both endpoints of a subset.
    Shared,
    /// One for each endpoint.
    Each,
    /// One for each endpoint, and always set, as alpha could not be 255 otherwise.
    Set,
}

/// How finely a line is stored.
#[derive(Clone, Copy)]
pub struct Precision {
    /// Bits in a channel of an endpoint, the low bit among them.
    pub bits: u32,
    /// Who owns the lowest of those.
    pub low_bit: LowBit,
    /// Bits in an index.
    pub index_bits: u32,
}

/// What a mode does with the fourth channel.
#[derive(Clone, Copy)]
pub enum Fourth {
    /// It is 255, and not stored.
    Absent,
    /// It is 255, and stored.
    Opaque,
    /// It lies on the same line as the other three.
    Joined,
    /// It has a line of its own, and may be any of the channels: the variant says which.
    Apart(Precision),
}

/// One way to encode a block.
#[derive(Clone, Copy)]
pub struct Mode {
    /// The format's number for it.
    pub number: u32,
    /// How many subsets it has. With several, the variant is the shape.
    pub subsets: usize,
    /// Bits in the variant.
    pub variant_bits: u32,
    /// The line of each subset.
    pub line: Precision,
    /// The fourth channel.
    pub fourth: Fourth,
    /// The share of the spread along a line that its indices typically miss. It is less in smaller subsets.
    pub missed: f32,
    /// The squared error that rounding the endpoints adds to a typical block.
    pub rounding: f32,
}

impl Precision {
    const fn new(bits: u32, low_bit: LowBit, index_bits: u32) -> Self {
        Self { bits, low_bit, index_bits }
    }

    /// The share of a whole block's spread along the line that these indices typically miss.
    pub const fn missed(&self) -> f32 {
        [0.075, 0.012, 0.0035][self.index_bits as usize - 2]
    }
}

const fn lines(
    number: u32,
    subsets: usize,
    line: Precision,
    fourth: Fourth,
    [missed, rounding]: [f32; 2],
) -> Mode {
    let variant_bits = match (number, subsets) {
        (0, _) => 4,
        (_, 1) => 0,
        _ => 6,
    };
    Mode { number, subsets, variant_bits, line, fourth, missed, rounding }
}

/// Each pair is the bits of an endpoint and of an index.
const fn planes(number: u32, color: [u32; 2], fourth: [u32; 2], rounding: f32) -> Mode {
    let line = Precision::new(color[0], LowBit::Absent, color[1]);
    let fourth = Fourth::Apart(Precision::new(fourth[0], LowBit::Absent, fourth[1]));
    Mode { number, subsets: 1, variant_bits: 2, line, fourth, missed: line.missed(), rounding }
}

/// Every mode, tuned on photographs and game textures.
pub const MODES: [Mode; 10] = [
    lines(0, 3, Precision::new(5, LowBit::Each, 3), Fourth::Absent, [0.005, 120.0]),
    lines(1, 2, Precision::new(7, LowBit::Shared, 3), Fourth::Absent, [0.006, 28.0]),
    lines(2, 3, Precision::new(5, LowBit::Absent, 2), Fourth::Absent, [0.03, 70.0]),
    lines(3, 2, Precision::new(8, LowBit::Each, 2), Fourth::Absent, [0.041, 8.0]),
    planes(4, [5, 2], [6, 3], 32.0),
    planes(5, [7, 2], [8, 2], 7.0),
    lines(6, 1, Precision::new(8, LowBit::Each, 4), Fourth::Joined, [0.0035, 7.0]),
    lines(7, 2, Precision::new(6, LowBit::Each, 2), Fourth::Joined, [0.004, 90.0]),
    planes(4, [5, 3], [6, 2], 38.0),
    lines(6, 1, Precision::new(8, LowBit::Set, 4), Fourth::Opaque, [0.0035, 7.0]),
];

/// The place in [`MODES`] of mode 4 with the finer indices on the three channels.
pub const MODE_4_SWAPPED: usize = 8;
/// The place in [`MODES`] of mode 6 for opaque blocks.
pub const MODE_6_OPAQUE: usize = 9;
