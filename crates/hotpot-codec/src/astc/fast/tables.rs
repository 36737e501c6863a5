//! The modes and partitions that are tried.
//!
//! A search picked those that, for their cost, took the most error off a set of photographs and game
//! textures.

use super::ends::Form::{Direct, Grey, Scaled};
use super::modes::Row;

/// What to try at one block size.
pub struct Tables {
    /// For each kind of block, and each [`Split`](super::modes::Split).
    pub modes: [[&'static [Row]; 3]; 4],
    /// The seeds of two partitions, the most useful first.
    pub seeds: &'static [u16],
}

/// For 4×4 blocks.
#[rustfmt::skip]
pub const FOUR: Tables = Tables {
    modes: [
        // Opaque and coloured.
        [
            &[Row(Direct, [4, 4], 16, [0, 0]), Row(Direct, [4, 4], 24, [0, 0]),
              Row(Direct, [4, 4], 24, [10, 0])],
            &[Row(Direct, [3, 4], 8, [-2, -2]), Row(Direct, [4, 3], 8, [0, 0]),
              Row(Direct, [4, 4], 5, [-2, -2])],
            &[Row(Direct, [4, 4], 3, [-2, -2]), Row(Direct, [4, 4], 8, [-2, -2])],
        ],
        // Opaque and grey.
        [
            &[Row(Grey, [4, 4], 32, [0, 0]), Row(Grey, [4, 4], 32, [10, 0])],
            &[],
            &[Row(Grey, [4, 4], 16, [0, 0]), Row(Grey, [4, 4], 20, [0, 0]),
              Row(Grey, [4, 4], 24, [10, 10])],
        ],
        // Coloured with alpha.
        [
            &[Row(Direct, [4, 4], 12, [0, 0]), Row(Direct, [4, 4], 6, [-2, -2])],
            &[Row(Direct, [4, 3], 8, [0, 0]), Row(Direct, [4, 4], 4, [-2, -2]),
              Row(Scaled, [4, 4], 6, [0, 0])],
            &[Row(Direct, [4, 4], 3, [0, 0]), Row(Direct, [4, 4], 4, [-2, -2]),
              Row(Grey, [4, 4], 10, [0, 0]), Row(Scaled, [4, 4], 3, [-2, -2]),
              Row(Scaled, [4, 4], 6, [0, 0])],
        ],
        // Grey with alpha.
        [
            &[Row(Grey, [4, 4], 24, [0, 0]), Row(Grey, [4, 4], 24, [0, 10]),
              Row(Grey, [4, 4], 24, [10, 0]), Row(Grey, [4, 4], 32, [0, 10])],
            &[Row(Grey, [4, 4], 5, [-2, -2])],
            &[Row(Grey, [4, 4], 4, [-2, -2])],
        ],
    ],
    seeds: &[
        17, 28, 246, 812, 20, 78, 307, 16, 39, 48, 137, 210, 441, 479, 756, 5, 625, 280, 184, 44, 196, 161,
        249, 43, 248, 924, 30, 50, 684, 9, 359, 389, 156, 324, 10, 149, 426, 198, 107, 344, 799, 24, 993,
        204, 116, 29, 2, 226, 567, 828, 47, 8, 143, 593, 114, 476, 171, 594, 113, 443, 72, 232, 475, 195,
        601, 51, 412, 281, 273, 61, 352, 183, 13, 91, 496, 69, 159, 36, 68, 999, 53, 55, 534, 798, 634, 529,
        83, 73, 66, 504, 523, 168, 351, 587, 252, 129, 690, 553, 707, 600, 239, 730, 549, 362, 1016, 423,
        455, 542, 373, 404, 33, 215, 207, 27, 277, 62, 111, 394, 578, 257, 26, 546, 661, 694, 633, 264, 299,
        170,
    ],
};

/// For 6×6 blocks.
#[rustfmt::skip]
pub const SIX: Tables = Tables {
    modes: [
        // Opaque and coloured.
        [
            &[Row(Direct, [3, 6], 16, [-2, -2]), Row(Direct, [4, 6], 10, [-2, -2]),
              Row(Direct, [5, 5], 8, [-2, -2]), Row(Direct, [5, 6], 6, [-4, -4]),
              Row(Direct, [5, 6], 8, [0, 0]), Row(Direct, [6, 4], 10, [-2, -2]),
              Row(Direct, [6, 5], 6, [-4, -4]), Row(Direct, [6, 6], 4, [-4, -4]),
              Row(Direct, [6, 6], 5, [-4, -4]), Row(Scaled, [6, 5], 8, [-4, -4]),
              Row(Scaled, [6, 6], 6, [-4, -4])],
            &[Row(Direct, [2, 6], 8, [0, 0]), Row(Direct, [4, 4], 5, [-2, -2])],
            &[Row(Direct, [4, 6], 3, [-2, -2]), Row(Direct, [6, 3], 6, [0, 0]),
              Row(Direct, [6, 6], 2, [3, 3])],
        ],
        // Opaque and grey.
        [
            &[Row(Grey, [4, 5], 24, [-2, -2]), Row(Grey, [5, 4], 24, [0, 0]),
              Row(Grey, [5, 5], 12, [0, 0]), Row(Grey, [6, 3], 32, [-2, -2]),
              Row(Grey, [6, 6], 6, [-4, -4]), Row(Grey, [6, 6], 6, [-7, 0])],
            &[],
            &[Row(Grey, [6, 6], 4, [-4, -4])],
        ],
        // Coloured with alpha.
        [
            &[Row(Direct, [3, 6], 8, [-2, -2]), Row(Direct, [6, 3], 10, [-2, -2]),
              Row(Scaled, [5, 5], 8, [-2, -2]), Row(Scaled, [6, 6], 4, [-4, -4]),
              // For any pattern of two colours, as in pixel art and text.
              Row(Direct, [6, 6], 2, [0, 0])],
            &[Row(Direct, [4, 5], 4, [-2, -2]), Row(Scaled, [4, 3], 8, [-2, -2]),
              Row(Scaled, [6, 3], 5, [-2, -2])],
            &[Row(Direct, [3, 6], 3, [-2, -2]), Row(Direct, [6, 3], 5, [-4, -4]),
              Row(Direct, [6, 6], 2, [0, 0]), Row(Grey, [6, 6], 4, [-2, -2]),
              Row(Scaled, [6, 6], 2, [3, 3]), Row(Scaled, [6, 6], 3, [-2, -2])],
        ],
        // Grey with alpha.
        [
            &[Row(Grey, [3, 5], 32, [3, 3]), Row(Grey, [4, 4], 24, [0, 0]),
              Row(Grey, [4, 5], 16, [0, 0]), Row(Grey, [5, 4], 16, [0, 0]),
              Row(Grey, [6, 5], 6, [0, 0]), Row(Grey, [6, 6], 5, [-4, -4])],
            &[],
            &[Row(Grey, [6, 6], 2, [3, 3]), Row(Grey, [6, 6], 4, [-2, -2])],
        ],
    ],
    seeds: &[
        78, 136, 67, 132, 19, 28, 62, 226, 43, 210, 910, 817, 543, 272, 51, 116, 16, 88, 60, 273, 266, 797,
        731, 363, 572, 596, 223, 822, 684, 156, 17, 109, 470, 4, 828, 403, 499, 697, 625, 68, 114, 220, 148,
        726, 10, 171, 24, 993, 694, 53, 232, 2, 129, 534, 112, 415, 527, 240, 999, 107, 183, 8, 480, 601,
        639, 47, 799, 44, 361, 50, 99, 858, 988, 286, 578, 407, 476, 740, 198, 237, 195, 283, 756, 83, 36,
        196, 893, 1016, 862, 567, 69, 154, 414, 475, 264, 77, 103, 876, 207, 906, 281, 980, 366, 533, 441,
        402, 181, 318, 271, 585, 353, 227, 452, 249, 929, 1006, 56, 61, 193, 912, 945, 26, 713, 736, 303,
        594, 646, 31,
    ],
};
