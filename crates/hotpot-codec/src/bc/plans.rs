//! The searches that each effort makes.
//!
//! Each list was grown by adding the trial that most raised the mean PSNR of photographs and game
//! textures, and then adjusted a trial at a time.

/// A line or ramp to try.
#[derive(Clone, Copy, Debug)]
pub struct Trial {
    /// Whether to start from the best so far, and not from the first and last texels.
    pub from_best: bool,
    /// How far to move each end: in steps of the palette before a refit, and otherwise in values.
    pub shifts: [f32; 2],
    /// Whether then to fit the ends to the texels by least squares, as colours always do.
    pub refit: bool,
}

/// The trials for both palettes of a block. The first of each list starts from the texels.
pub struct Plan {
    /// For four colours, or eight values.
    pub long: &'static [Trial],
    /// For three colours beside a hole, or six values beside 0 and 255.
    pub short: &'static [Trial],
    /// Whether to try the short palette even in a block with no use for what lies beside it.
    pub always_short: bool,
}

const fn start(low: f32, high: f32) -> Trial {
    Trial { from_best: false, shifts: [low, high], refit: true }
}

const fn again(low: f32, high: f32) -> Trial {
    Trial { from_best: true, ..start(low, high) }
}

const fn nudge(low: f32, high: f32) -> Trial {
    Trial { refit: false, ..again(low, high) }
}

/// For colours, by effort: fast, balanced, best.
pub static COLORS: [Plan; 3] = [
    Plan { long: &[start(0.2, -0.2)], short: &[start(0.2, -0.2)], always_short: false },
    Plan {
        long: &[start(0.2, -0.3), again(-0.2, -0.1), start(-0.7, -0.3), start(0.4, -0.1), again(-0.2, 1.6)],
        short: &[start(0.2, -0.2), again(0.0, 0.0)],
        always_short: false,
    },
    Plan {
        long: &[
            start(0.2, -0.3),
            again(-0.3, -0.1),
            again(-0.4, 1.7),
            start(0.2, 1.4),
            again(0.1, 0.1),
            again(-1.4, 0.5),
            start(-0.7, -0.4),
            again(0.2, -0.4),
            start(0.5, 0.2),
            again(0.0, 0.6),
            start(0.4, 0.0),
            again(0.0, 0.0),
            start(-0.2, 0.2),
            start(-1.1, -1.3),
            again(-1.0, -0.9),
            again(0.4, -0.1),
            start(0.5, -0.2),
            start(-1.3, 1.0),
            again(1.0, 0.9),
            again(-0.2, 0.0),
            start(0.1, -0.5),
            again(0.1, 0.2),
            start(-0.1, -0.6),
            start(0.3, -0.1),
        ],
        short: &[start(0.2, -0.2), again(0.0, 0.0), start(0.6, 0.7), start(-0.7, -0.4)],
        always_short: true,
    },
];

/// For ramps, by effort: fast, balanced, best.
pub static RAMPS: [Plan; 3] = [
    Plan { long: &[start(0.2, -0.2)], short: &[start(0.2, -0.1)], always_short: false },
    Plan {
        long: &[start(0.2, -0.2), start(0.4, 0.1), start(-0.1, -0.4)],
        short: &[start(0.2, -0.1)],
        always_short: false,
    },
    Plan {
        long: &[
            start(0.0, -0.3),
            again(-0.2, -0.1),
            start(0.1, 0.0),
            again(0.2, 0.0),
            start(0.4, 0.2),
            start(0.4, -0.5),
            start(0.1, 0.8),
            nudge(0.0, -1.0),
            start(-1.1, 0.0),
            nudge(-1.0, 0.0),
            nudge(1.0, 0.0),
            nudge(-1.0, 1.0),
            again(-0.2, 0.1),
            nudge(1.0, -1.0),
            nudge(0.0, 1.0),
            nudge(1.0, 1.0),
            nudge(-1.0, 2.0),
        ],
        short: &[
            start(0.3, -0.2),
            start(-0.9, -0.3),
            start(0.0, -0.4),
            start(-0.1, 0.1),
            start(0.4, 0.5),
            nudge(0.0, -1.0),
            nudge(0.0, 2.0),
        ],
        always_short: true,
    },
];
