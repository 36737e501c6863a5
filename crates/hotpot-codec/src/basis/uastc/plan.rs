//! What each effort searches.

use super::hints::Hinting;
use super::line::Care;
use super::patterns::{HALVES, JOINED, THIRDS, tour};
use super::survey::Tour;
use crate::Effort;
use crate::lanes::spread::Stop;
use crate::lanes::trials::Hope;

const ALL_HALVES: &[Stop<1>] = &tour::<1, 30>(HALVES);
const ALL_JOINED: &[Stop<1>] = &tour::<1, 19>(JOINED);

/// The modes for blocks of one kind.
pub struct Kind {
    /// Those with one subset.
    pub uncut: &'static [usize],
    /// Those with two: at most two for each tour.
    pub halves: &'static [Tour<1>],
    /// Those with three.
    pub thirds: &'static [Tour<2>],
}

/// For blocks that are opaque and coloured, opaque and grey, translucent and coloured, and translucent and grey.
pub const KINDS: [Kind; 4] = [
    Kind {
        uncut: &[0, 1, 5, 6, 18],
        halves: &[(&[2, 4], ALL_HALVES), (&[7], ALL_JOINED)],
        thirds: &[(&[3], &tour::<2, 11>(THIRDS))],
    },
    // Not mode 16, whose alpha may fall to 251 in a transcode to BC7.
    Kind { uncut: &[1, 5, 15, 18], halves: &[(&[2, 4], ALL_HALVES)], thirds: &[] },
    Kind { uncut: &[10, 11, 12, 13, 14], halves: &[(&[9], ALL_HALVES)], thirds: &[] },
    Kind { uncut: &[12, 14, 15, 17], halves: &[(&[16], ALL_HALVES)], thirds: &[] },
];

/// A whole search.
pub struct Plan {
    /// The most candidates to try for a block with one subset, two and three.
    pub ranks: [usize; 3],
    /// Blocks with no more squared error than these so far are not cut in two, and not in three.
    pub good_enough: [f32; 2],
    /// Which candidates to try.
    pub hope: Hope,
    /// For each trial.
    pub trial: Care,
    /// For a last trial of each block's best mode.
    pub last: Care,
    /// For the hints that follow that.
    pub hinting: Hinting,
}

impl Plan {
    /// The search for `effort`.
    pub fn of(effort: Effort) -> Self {
        match effort {
            Effort::Fast => Self {
                ranks: [2, 1, 0],
                good_enough: [300.0, f32::INFINITY],
                hope: Hope { ratio: 1.1, slack: 0.0 },
                trial: Care { guesses: 1, refits: 0 },
                last: Care { guesses: 1, refits: 1 },
                hinting: Hinting { biases: 1, multipliers: 1 },
            },
            Effort::Balanced => Self {
                ranks: [4, 3, 1],
                good_enough: [40.0, 800.0],
                hope: Hope { ratio: 1.7, slack: 4.0 },
                trial: Care { guesses: 1, refits: 0 },
                last: Care { guesses: 6, refits: 1 },
                hinting: Hinting { biases: 7, multipliers: 2 },
            },
            Effort::Best => Self {
                ranks: [7, 6, 2],
                good_enough: [0.0, 200.0],
                hope: Hope { ratio: 2.5, slack: 20.0 },
                trial: Care { guesses: 3, refits: 1 },
                last: Care { guesses: 12, refits: 2 },
                hinting: Hinting { biases: 21, multipliers: 4 },
            },
        }
    }
}
