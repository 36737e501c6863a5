//! What each effort searches.

use crate::Effort;
use crate::bptc::shapes::{HALVES, HALVES_BY_USE, THIRDS, THIRDS_BY_USE, tour};
use crate::lanes::spread::Stop;
use crate::lanes::trials::Hope;

/// The part of a search that deals with one number of subsets.
#[derive(Clone, Copy)]
pub struct Stage<const CUTS: usize> {
    /// The shapes to survey.
    pub tour: &'static [Stop<CUTS>],
    /// The most candidates to try for a block.
    pub ranks: usize,
    /// Blocks with no more squared error than this so far are left as they are.
    pub good_enough: f32,
}

/// A whole search.
#[derive(Clone, Copy)]
pub struct Plan {
    /// The most candidates with one subset to try for a block.
    pub whole: usize,
    /// Two subsets.
    pub halves: Stage<1>,
    /// Three subsets, which only opaque blocks can have.
    pub thirds: Option<Stage<2>>,
    /// Which candidates to try.
    pub hope: Hope,
    /// Guesses at each line in each trial.
    pub guesses: usize,
    /// Guesses at each line in a last trial of each block's best mode, if there is to be one.
    pub polish: Option<usize>,
}

const fn halves<const SHAPES: usize>(ranks: usize, good_enough: f32) -> Stage<1> {
    Stage { tour: const { &tour::<1, SHAPES>(&HALVES, &HALVES_BY_USE) }, ranks, good_enough }
}

const fn thirds<const SHAPES: usize>(ranks: usize, good_enough: f32) -> Option<Stage<2>> {
    Some(Stage { tour: const { &tour::<2, SHAPES>(&THIRDS, &THIRDS_BY_USE) }, ranks, good_enough })
}

impl Plan {
    /// The search for `effort`. Estimates are less sure where there is alpha, so more is tried there.
    pub fn of(effort: Effort, opaque: bool) -> Self {
        match (effort, opaque) {
            (Effort::Fast, true) => Self {
                whole: 1,
                halves: halves::<8>(1, 700.0),
                thirds: None,
                hope: Hope { ratio: 0.8, slack: 0.0 },
                guesses: 1,
                polish: None,
            },
            (Effort::Fast, false) => Self {
                whole: 2,
                halves: halves::<8>(1, 200.0),
                thirds: None,
                hope: Hope { ratio: 1.2, slack: 0.0 },
                guesses: 2,
                polish: None,
            },
            (Effort::Balanced, true) => Self {
                whole: 2,
                halves: halves::<24>(2, 6.0),
                thirds: thirds::<8>(1, 120.0),
                hope: Hope { ratio: 1.0, slack: 4.0 },
                guesses: 3,
                polish: None,
            },
            (Effort::Balanced, false) => Self {
                whole: 5,
                halves: halves::<32>(4, 20.0),
                thirds: None,
                hope: Hope { ratio: 1.3, slack: 6.0 },
                guesses: 4,
                polish: None,
            },
            (Effort::Best, true) => Self {
                whole: 6,
                halves: halves::<64>(6, 0.0),
                thirds: thirds::<32>(4, 20.0),
                hope: Hope { ratio: 1.1, slack: 16.0 },
                guesses: 3,
                polish: Some(12),
            },
            (Effort::Best, false) => Self {
                whole: 10,
                halves: halves::<64>(12, 0.0),
                thirds: None,
                hope: Hope { ratio: 2.0, slack: 30.0 },
                guesses: 4,
                polish: Some(12),
            },
        }
    }
}
