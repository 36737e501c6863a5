//! What each effort searches.

use super::modes::Split;
use crate::Effort;

/// The part of a search that deals with one [`Split`].
#[derive(Clone, Copy)]
pub struct Stage {
    /// Blocks with no more squared error than this for each texel are left as they are.
    pub good_enough: f32,
    /// How many seeds of partitions to glance at, and how many of those to measure.
    pub seeds: usize,
    pub measured: usize,
    /// How many of the likeliest channels or seeds to survey.
    pub variants: usize,
    /// The most modes to try with each.
    pub ranks: usize,
}

/// How closely a trial fits its mode.
#[derive(Clone, Copy)]
pub struct Polish {
    /// How many ways to round the first weights.
    pub guesses: usize,
    /// How many times to fit endpoints to the weights, and weights to the endpoints.
    pub rounds: usize,
    /// How many layouts of endpoints to round each time.
    pub layouts: usize,
}

/// A whole search.
pub struct Plan {
    stages: [Stage; 4],
    /// For every trial.
    pub trial: Polish,
    /// For a last trial of each block's best mode, if there is to be one.
    pub winner: Option<Polish>,
}

impl Plan {
    /// The search for `effort`. The edges of sprites need more partitions, so more is tried where there is alpha.
    pub fn of(effort: Effort, alpha: bool) -> Self {
        let line = |good_enough, ranks| Stage { good_enough, seeds: 0, measured: 0, variants: 1, ranks };
        let cut = |good_enough, [seeds, measured, variants, ranks]: [usize; 4]| Stage {
            good_enough,
            seeds,
            measured,
            variants,
            ranks,
        };
        let (halves, thirds) = match (effort, alpha) {
            (Effort::Fast, false) => (cut(2.0, [160, 4, 1, 1]), cut(120.0, [192, 2, 1, 1])),
            (Effort::Fast, true) => (cut(2.0, [1024, 6, 1, 1]), cut(40.0, [512, 3, 1, 1])),
            (_, false) => (cut(1.5, [512, 8, 1, 2]), cut(16.0, [384, 4, 1, 2])),
            (_, true) => (cut(1.0, [1024, 16, 2, 3]), cut(4.0, [1024, 12, 2, 2])),
        };
        match effort {
            Effort::Fast => Self {
                stages: [line(0.0, 1), line(2.0, 1), halves, thirds],
                trial: Polish { guesses: 3, rounds: 1, layouts: 1 },
                winner: None,
            },
            _ => Self {
                stages: [line(0.0, 2), line(1.0, 2), halves, thirds],
                trial: Polish { guesses: 1, rounds: 1, layouts: 1 },
                winner: Some(Polish { guesses: 12, rounds: 2, layouts: 2 }),
            },
        }
    }

    pub fn stage(&self, split: Split) -> Stage {
        self.stages[split as usize]
    }
}
