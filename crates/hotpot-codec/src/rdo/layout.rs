//! The parts of blocks that are rewritten, each seen as two endpoints and an index for each texel.

use std::array::from_fn;

use bytemuck::cast_slice_mut;

/// A block's texels. Channel 3 is guarded: where it is 0 or 255 its error may not grow, and in the rest of
/// the block only by the loss that is allowed.
pub type Texels = [[u8; 4]; 16];

/// A part's bytes, little-endian.
pub type Bits = u128;

/// Where a line lies in the bits of a part.
pub struct Layout {
    pub bytes: usize,
    /// The bytes of a part before its indices.
    pub head: fn(Bits) -> usize,
    /// Whether it is BC7, in which blocks that are not lines can lend their endpoints too.
    pub has_palettes: bool,
    /// The first bit of each channel of each endpoint, and each channel's width.
    end_offsets: [[u32; 3]; 2],
    end_bits: [u32; 3],
    index_offset: u32,
    /// How far along the line each index lies.
    pub fractions: &'static [f32],
    /// Whether the first index lacks its top bit. Otherwise the first endpoint must be the greater.
    pub anchored: bool,
    /// The bits that are neither endpoints nor indices, for a block of this alpha.
    blank: fn(u8) -> Bits,
    /// About how many bits a compressor saves by matching those, when the indices are new.
    pub blank_saving: f32,
    /// Whether a part is such a line, and not in another mode.
    pub is_line: fn(Bits) -> bool,
    decode: fn(&[u8], &mut Texels),
}

/// The colours of BC1 and BC3. Three-colour blocks are copied whole or left alone.
pub static COLOR: Layout = Layout {
    bytes: 8,
    head: |_| 4,
    has_palettes: false,
    end_offsets: [[11, 5, 0], [27, 21, 16]],
    end_bits: [5, 6, 5],
    index_offset: 32,
    fractions: &[0.0, 1.0, 1.0 / 3.0, 2.0 / 3.0],
    anchored: false,
    blank: |_| 0,
    blank_saving: 0.0,
    is_line: |bits| bits as u16 > (bits >> 16) as u16 || bits >> 32 == 0,
    decode: |bytes, out| bcdec_rs::bc1(bytes, cast_slice_mut(out), 16),
};

/// The alpha of BC3, as [`alpha_texel`] shows it.
pub static ALPHA: Layout = Layout {
    bytes: 8,
    head: |_| 2,
    has_palettes: false,
    end_offsets: [[0; 3], [8; 3]],
    end_bits: [8, 0, 0],
    index_offset: 16,
    fractions: &[0.0, 1.0, 1.0 / 7.0, 2.0 / 7.0, 3.0 / 7.0, 4.0 / 7.0, 5.0 / 7.0, 6.0 / 7.0],
    anchored: false,
    blank: |_| 0,
    blank_saving: 0.0,
    is_line: |bits| bits as u8 > (bits >> 8) as u8 || bits >> 16 == 0,
    decode: |bytes, out| {
        bcdec_rs::bc3(bytes, cast_slice_mut(out), 16);
        *out = out.map(|texel| alpha_texel(texel[3]));
    },
};

/// BC7, whose line is mode 5 with one alpha: a third of its bits are then the same in every block.
pub static BC7: Layout = Layout {
    bytes: 16,
    // Mode 4 has a short head. Blocks of several subsets are only ever copied whole.
    head: |bits| if bits & 0x1F == 0x10 { 6 } else { 8 },
    has_palettes: true,
    end_offsets: [[8, 22, 36], [15, 29, 43]],
    end_bits: [7; 3],
    index_offset: 66,
    fractions: &[0.0, 21.0 / 64.0, 43.0 / 64.0, 1.0],
    anchored: true,
    blank: |alpha| 0x20 | Bits::from(alpha) << 50 | 0xFF << 58,
    blank_saving: 14.0,
    is_line: |bits| bits as u8 == 0x20 && bits >> 97 == 0,
    decode: |bytes, out| bcdec_rs::bc7(bytes, cast_slice_mut(out), 16),
};

/// Alpha as a colour, with a guarded channel that tells 0 and 255 from all else.
pub fn alpha_texel(alpha: u8) -> [u8; 4] {
    [alpha, 0, 0, if matches!(alpha, 0 | 255) { alpha } else { 128 }]
}

/// The fields of two endpoints.
pub type Ends = [[u8; 3]; 2];
/// An index for each texel.
pub type Indices = [u8; 16];

impl Layout {
    pub fn decode(&self, bits: Bits) -> Texels {
        let mut texels = [[0; 4]; 16];
        (self.decode)(&bits.to_le_bytes(), &mut texels);
        texels
    }

    /// The largest value of each channel's field.
    pub fn tops(&self) -> [f32; 3] {
        self.end_bits.map(|bits| ((1 << bits) - 1) as f32)
    }

    pub fn ends(&self, line: Bits) -> Ends {
        from_fn(|end| from_fn(|c| field(line as u64, self.end_offsets[end][c], self.end_bits[c])))
    }

    pub fn indices(&self, line: Bits) -> Indices {
        let (bits, mut word) = (self.fractions.len().ilog2(), (line >> self.index_offset) as u64);
        if self.anchored {
            word = word >> (bits - 1) << bits | u64::from(field(word, 0, bits - 1));
        }
        from_fn(|i| field(word, i as u32 * bits, bits))
    }

    /// The part that holds this line, if one can.
    pub fn write(&self, ends: &Ends, indices: &Indices, alpha: u8) -> Option<Bits> {
        let bits = self.fractions.len().ilog2();
        let mut word = indices.iter().rfold(0, |word, &index| word << bits | u64::from(index));
        if self.anchored {
            if indices[0] >> (bits - 1) != 0 {
                return None;
            }
            word = word >> bits << (bits - 1) | u64::from(indices[0]);
        }
        let fields = ends.as_flattened().iter().zip(self.end_offsets.as_flattened());
        let head = fields.fold(0, |head, (&field, offset)| head | u64::from(field) << offset);
        Some((self.blank)(alpha) | Bits::from(head) | Bits::from(word) << self.index_offset)
            .filter(|&line| (self.is_line)(line))
    }

    /// The bytes before the indices, and the rest.
    pub fn split(&self, bits: Bits) -> [Bits; 2] {
        let head = 8 * (self.head)(bits);
        [bits & ((1 << head) - 1), bits >> head]
    }
}

fn field(word: u64, offset: u32, bits: u32) -> u8 {
    (word >> offset & ((1 << bits) - 1)) as u8
}
