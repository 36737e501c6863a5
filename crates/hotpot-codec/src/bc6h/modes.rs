//! The modes of BC6H, as data, and their packing.

use fearless_simd::prelude::*;

use crate::lanes::Bits;

/// A run of bits from one channel of one endpoint.
struct Field {
    endpoint: u8,
    channel: u8,
    lowest: u8,
    highest: u8,
}

/// `G2:4` is bit 4 of the third endpoint's green, and `R0:0-9` is ten bits of the first one's red.
macro_rules! fields {
    ($($name:ident : $lowest:literal $(- $highest:literal)?)*) => {
        &[$(Field::new(stringify!($name), &[$lowest $(, $highest)?])),*]
    };
}

impl Field {
    const fn new(name: &str, bits: &[u8]) -> Self {
        let channel = match name.as_bytes()[0] {
            b'R' => 0,
            b'G' => 1,
            _ => 2,
        };
        Self { endpoint: name.as_bytes()[1] - b'0', channel, lowest: bits[0], highest: bits[bits.len() - 1] }
    }
}

/// One way to store the endpoints.
pub struct Mode {
    /// The block's first bits: two if that is 0 or 1, else five.
    code: u32,
    /// Bits in a channel of an endpoint.
    pub bits: u32,
    /// Bits stored for each channel of the endpoints after the first. If that is fewer, they are
    /// signed differences from the first.
    stored: [u32; 3],
    /// What follows the code, up to the shape.
    fields: &'static [Field],
}

impl Mode {
    const fn new(code: u32, bits: u32, stored: [u32; 3], fields: &'static [Field]) -> Self {
        Self { code, bits, stored, fields }
    }

    /// How many steps under the first endpoint another may be in a channel. Over it, it is one fewer.
    pub fn reach(&self, channel: usize) -> f32 {
        (1 << if self.stored[channel] < self.bits { self.stored[channel] - 1 } else { self.bits }) as f32
    }

    /// Starts a block with the code and the endpoints.
    #[inline(always)]
    pub fn write<S: Simd>(&self, ends: &[[S::u32s; 3]], bits: &mut Bits<S>) {
        bits.put(S::u32s::splat(ends[0][0].token(), self.code), if self.code < 2 { 2 } else { 5 });
        for field in self.fields {
            let channel = usize::from(field.channel);
            let mut value = ends[usize::from(field.endpoint)][channel];
            if field.endpoint > 0 && self.stored[0] < self.bits {
                value -= ends[0][channel];
            }
            let count = u32::from(field.highest - field.lowest + 1);
            bits.put(value >> u32::from(field.lowest) & ((1 << count) - 1), count);
        }
    }
}

/// The modes with one subset and 4-bit indices.
#[rustfmt::skip]
pub const WHOLE_MODES: &[Mode] = &[
    Mode::new(0b01111, 16, [4, 4, 4], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-3 R0:15 R0:14 R0:13 R0:12 R0:11 R0:10 G1:0-3 G0:15 G0:14 G0:13 G0:12 G0:11
        G0:10 B1:0-3 B0:15 B0:14 B0:13 B0:12 B0:11 B0:10
    ]),
    Mode::new(0b01011, 12, [8, 8, 8], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-7 R0:11 R0:10 G1:0-7 G0:11 G0:10 B1:0-7 B0:11 B0:10
    ]),
    Mode::new(0b00111, 11, [9, 9, 9], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-8 R0:10 G1:0-8 G0:10 B1:0-8 B0:10
    ]),
    Mode::new(0b00011, 10, [10, 10, 10], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-9 G1:0-9 B1:0-9
    ]),
];

/// The modes with two subsets and 3-bit indices.
#[rustfmt::skip]
pub const HALVED_MODES: &[Mode] = &[
    Mode::new(0b00010, 11, [5, 4, 4], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-4 R0:10 G2:0-3 G1:0-3 G0:10 B3:0 G3:0-3 B1:0-3 B0:10 B3:1 B2:0-3 R2:0-4
        B3:2 R3:0-4 B3:3
    ]),
    Mode::new(0b00110, 11, [4, 5, 4], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-3 R0:10 G3:4 G2:0-3 G1:0-4 G0:10 G3:0-3 B1:0-3 B0:10 B3:1 B2:0-3 R2:0-3
        B3:0 B3:2 R3:0-3 G2:4 B3:3
    ]),
    Mode::new(0b01010, 11, [4, 4, 5], fields![
        R0:0-9 G0:0-9 B0:0-9 R1:0-3 R0:10 B2:4 G2:0-3 G1:0-3 G0:10 B3:0 G3:0-3 B1:0-4 B0:10 B2:0-3 R2:0-3
        B3:1 B3:2 R3:0-3 B3:4 B3:3
    ]),
    Mode::new(0b00, 10, [5, 5, 5], fields![
        G2:4 B2:4 B3:4 R0:0-9 G0:0-9 B0:0-9 R1:0-4 G3:4 G2:0-3 G1:0-4 B3:0 G3:0-3 B1:0-4 B3:1 B2:0-3 R2:0-4
        B3:2 R3:0-4 B3:3
    ]),
    Mode::new(0b01110, 9, [5, 5, 5], fields![
        R0:0-8 B2:4 G0:0-8 G2:4 B0:0-8 B3:4 R1:0-4 G3:4 G2:0-3 G1:0-4 B3:0 G3:0-3 B1:0-4 B3:1 B2:0-3 R2:0-4
        B3:2 R3:0-4 B3:3
    ]),
    Mode::new(0b10010, 8, [6, 5, 5], fields![
        R0:0-7 G3:4 B2:4 G0:0-7 B3:2 G2:4 B0:0-7 B3:3 B3:4 R1:0-5 G2:0-3 G1:0-4 B3:0 G3:0-3 B1:0-4 B3:1
        B2:0-3 R2:0-5 R3:0-5
    ]),
    Mode::new(0b10110, 8, [5, 6, 5], fields![
        R0:0-7 B3:0 B2:4 G0:0-7 G2:5 G2:4 B0:0-7 G3:5 B3:4 R1:0-4 G3:4 G2:0-3 G1:0-5 G3:0-3 B1:0-4 B3:1
        B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3
    ]),
    Mode::new(0b11010, 8, [5, 5, 6], fields![
        R0:0-7 B3:1 B2:4 G0:0-7 B2:5 G2:4 B0:0-7 B3:5 B3:4 R1:0-4 G3:4 G2:0-3 G1:0-4 B3:0 G3:0-3 B1:0-5
        B2:0-3 R2:0-4 B3:2 R3:0-4 B3:3
    ]),
    Mode::new(0b01, 7, [6, 6, 6], fields![
        G2:5 G3:4 G3:5 R0:0-6 B3:0 B3:1 B2:4 G0:0-6 B2:5 B3:2 G2:4 B0:0-6 B3:3 B3:5 B3:4 R1:0-5 G2:0-3
        G1:0-5 G3:0-3 B1:0-5 B2:0-3 R2:0-5 R3:0-5
    ]),
    Mode::new(0b11110, 6, [6, 6, 6], fields![
        R0:0-5 G3:4 B3:0 B3:1 B2:4 G0:0-5 G2:5 B2:5 B3:2 G2:4 B0:0-5 G3:5 B3:3 B3:5 B3:4 R1:0-5 G2:0-3
        G1:0-5 G3:0-3 B1:0-5 B2:0-3 R2:0-5 R3:0-5
    ]),
];
