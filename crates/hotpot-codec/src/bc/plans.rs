//! The searches that each effort makes.

use crate::Effort;

/// Where to part the texels along a line, as fractions of its length. Three colours use the first two.
pub type Cut = [f32; 3];

/// Rounds of cuts: the first across the principal axis, and each later one across the best line so far.
pub struct ColorPlan {
    /// For a palette of four colours.
    pub four_colors: &'static [&'static [Cut]],
    /// For a palette of three.
    pub three_colors: &'static [&'static [Cut]],
    /// Whether to try three colours even in a block with no holes.
    pub always_three_colors: bool,
}

/// A ramp to try.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Whether to start from the best ramp so far, and not from the least and greatest texels.
    pub from_best: bool,
    /// How far to move each end: in steps of the ramp before a refit, and otherwise in values.
    pub shifts: [f32; 2],
    /// Whether then to fit the ends to the texels by least squares.
    pub refit: bool,
}

/// The ramps to try, after the one from the least texel to the greatest.
pub struct RampPlan {
    /// For a ramp of eight values.
    pub eight_values: &'static [Trial],
    /// For a ramp of six values beside 0 and 255.
    pub six_values: &'static [Trial],
    /// Whether to try six values even in a block that comes near neither 0 nor 255.
    pub always_six_values: bool,
}

const fn start(low: f32, high: f32) -> Trial {
    Trial { from_best: false, shifts: [low, high], refit: true }
}

const fn refit(low: f32, high: f32) -> Trial {
    Trial { from_best: true, shifts: [low, high], refit: true }
}

impl ColorPlan {
    /// The plan for an effort.
    pub fn of(effort: Effort) -> &'static Self {
        const FOUR: Cut = [0.17, 0.5, 0.83];
        const THREE: Cut = [0.25, 0.75, 0.0];
        match effort {
            Effort::Fast => {
                &Self { four_colors: &[&[FOUR]], three_colors: &[&[THREE]], always_three_colors: false }
            }
            _ => &Self {
                four_colors: &[&[FOUR], &[FOUR]],
                three_colors: &[&[THREE], &[THREE]],
                always_three_colors: true,
            },
        }
    }
}

impl RampPlan {
    /// The plan for an effort.
    pub fn of(_effort: Effort) -> &'static Self {
        const TRIALS: &[Trial] = &[start(0.0, 0.0), refit(0.0, 0.0)];
        &Self { eight_values: TRIALS, six_values: TRIALS, always_six_values: false }
    }
}
