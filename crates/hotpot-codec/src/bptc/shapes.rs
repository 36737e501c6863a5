//! The ways to cut a block into two or three subsets.
//!
//! A subset is one word: bit `i` of the low half says that texel `i` is a member, and the high half
//! is its anchor, the member whose index is stored without its top bit. The first subset of a shape
//! is whatever the others leave, and its anchor is texel 0.

use fearless_simd::prelude::*;

use crate::lanes::MAX_LANES;
use crate::lanes::spread::{Stop, plan_tour};

/// The only subset of an uncut block.
pub const WHOLE: u32 = 0xFFFF;

/// The second subset of each two-subset shape. BC6H has the first 32.
pub const HALVES: [[u32; 64]; 1] = [[
    0xF_CCCC, 0xF_8888, 0xF_EEEE, 0xF_ECC8, 0xF_C880, 0xF_FEEC, 0xF_FEC8, 0xF_EC80, 0xF_C800, 0xF_FFEC,
    0xF_FE80, 0xF_E800, 0xF_FFE8, 0xF_FF00, 0xF_FFF0, 0xF_F000, 0xF_F710, 0x2_008E, 0x8_7100, 0x2_08CE,
    0x2_008C, 0x8_7310, 0x8_3100, 0xF_8CCE, 0x2_088C, 0x8_3110, 0x2_6666, 0x2_366C, 0x8_17E8, 0x8_0FF0,
    0x2_718E, 0x2_399C, 0xF_AAAA, 0xF_F0F0, 0x6_5A5A, 0x8_33CC, 0x2_3C3C, 0x8_55AA, 0xF_9696, 0xF_A55A,
    0x2_73CE, 0x8_13C8, 0x2_324C, 0x2_3BDC, 0x2_6996, 0xF_C33C, 0xF_9966, 0x6_0660, 0x6_0272, 0x2_04E4,
    0x6_4E40, 0x8_2720, 0xF_C936, 0xF_936C, 0x2_39C6, 0x2_639C, 0xF_9336, 0xF_9CC6, 0xF_817E, 0xF_E718,
    0xF_CCF0, 0x2_0FCC, 0x2_7744, 0xF_EE22,
]];

/// The second and third subsets of each three-subset shape.
pub const THIRDS: [[u32; 64]; 2] = [
    [
        0x3_08CC, 0x3_8CC8, 0xF_CC80, 0xF_EC00, 0x8_3300, 0x3_00CC, 0xF_FF00, 0xF_CCCC, 0x8_0F00, 0x8_0FF0,
        0x6_00F0, 0x6_4444, 0x6_6666, 0x5_2222, 0x3_136C, 0x3_008C, 0x3_36C8, 0x3_08CE, 0x8_3330, 0xF_F000,
        0x3_00EE, 0x3_8888, 0x6_22C0, 0xA_4430, 0x5_0C22, 0x8_0344, 0x8_6996, 0x6_9960, 0x8_0330, 0x5_0066,
        0xF_C22C, 0xF_8C00, 0x8_1300, 0xF_C400, 0x3_004C, 0x5_2222, 0x6_00F0, 0xA_2492, 0x8_2942, 0xF_C30C,
        0xF_C03C, 0x3_00AA, 0xF_AA00, 0x5_3030, 0xF_C0C0, 0xF_9090, 0xF_A00A, 0xF_AAA0, 0x3_0AAA, 0xF_E0E0,
        0x5_7070, 0x5_6660, 0x5_0EE0, 0x8_0770, 0x5_0666, 0xA_6600, 0x5_0066, 0xA_0CC0, 0x8_0330, 0xD_6000,
        0xF_8080, 0xC_1010, 0x3_000A, 0x3_08CE,
    ],
    [
        0xF_F600, 0x8_7300, 0x8_3310, 0x3_00CE, 0xF_CC00, 0xF_CC00, 0x3_00CC, 0x8_3300, 0xF_F000, 0xF_F000,
        0xF_FF00, 0xF_8888, 0xF_8888, 0xF_CCCC, 0xF_EC80, 0x8_7310, 0xF_C800, 0x8_3100, 0xF_CCC0, 0x3_0CCC,
        0xF_EE00, 0x8_7700, 0xF_CC00, 0x8_3300, 0x3_00CC, 0xF_FC88, 0x6_0660, 0xA_6600, 0xF_C88C, 0xF_F900,
        0xA_0CC0, 0x8_7310, 0xF_EC80, 0x3_08CE, 0xF_EC80, 0xA_4444, 0xA_0F00, 0x8_4924, 0x9_4294, 0xA_0C30,
        0x6_03C0, 0xF_FF00, 0x8_5500, 0xF_CCCC, 0x3_0C0C, 0x6_6666, 0x6_0FF0, 0x8_5550, 0xF_F000, 0x3_0E0E,
        0xF_8888, 0xF_9990, 0xF_E00E, 0xF_8888, 0xF_F000, 0xF_9900, 0xF_FF00, 0xF_C00C, 0xF_CCCC, 0xF_9000,
        0x3_0808, 0xF_EEEE, 0xF_FFF0, 0x8_7310,
    ],
];

/// The subsets of each lane's shape, which has `count` of them. The rest are empty.
#[inline(always)]
pub fn subsets<S: Simd>(simd: S, count: usize, shapes: S::u32s) -> [S::u32s; 3] {
    let tables: &[[u32; 64]] = if count == 3 { &THIRDS } else { &HALVES[..count - 1] };
    let mut subsets = [S::u32s::splat(simd, 0); 3];
    subsets[0] = S::u32s::splat(simd, WHOLE);
    for (index, table) in tables.iter().enumerate() {
        let mut words = [0; MAX_LANES];
        for (word, &shape) in words.iter_mut().zip(shapes.as_slice()) {
            *word = table[shape as usize % 64];
        }
        subsets[index + 1] = S::u32s::from_slice(simd, &words[..S::u32s::LEN]);
        subsets[0] ^= subsets[index + 1] & WHOLE;
    }
    subsets
}

/// The two-subset shapes, from the most often chosen in photographs and game textures to the least.
pub const HALVES_BY_USE: [u32; 64] = [
    13, 0, 15, 14, 1, 2, 10, 16, 29, 23, 3, 19, 21, 6, 7, 9, 22, 20, 26, 8, 12, 11, 17, 25, 5, 18, 4, 24, 33,
    62, 61, 32, 35, 60, 50, 63, 28, 30, 27, 59, 58, 31, 49, 51, 42, 48, 41, 56, 40, 47, 53, 57, 45, 43, 54,
    46, 55, 52, 36, 37, 44, 38, 39, 34,
];

/// Likewise for three subsets. The other half are hardly ever chosen.
pub const THIRDS_BY_USE: [u32; 32] = [
    13, 10, 8, 11, 9, 12, 14, 4, 7, 2, 1, 6, 5, 3, 0, 15, 20, 21, 18, 61, 36, 60, 63, 19, 59, 35, 17, 53, 24,
    22, 62, 55,
];

/// A tour of the first `N` of `shapes`.
pub const fn tour<const CUTS: usize, const N: usize>(
    tables: &[[u32; 64]; CUTS],
    shapes: &[u32],
) -> [Stop<CUTS>; N] {
    let mut stops = [Stop { shape: 0, members: [0; CUTS] }; N];
    let mut subset = 0;
    while subset < N * CUTS {
        let (stop, cut) = (subset / CUTS, subset % CUTS);
        stops[stop].shape = shapes[stop];
        stops[stop].members[cut] = (tables[cut][shapes[stop] as usize] & WHOLE) as u64;
        subset += 1;
    }
    plan_tour(&mut stops, 16);
    stops
}
