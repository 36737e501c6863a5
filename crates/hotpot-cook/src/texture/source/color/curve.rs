//! Transfer curves, from a stored value to linear light.

#[derive(Clone)]
pub(in crate::texture::source) enum Curve {
    /// ICC's most general function: `(a·x + b)^g + e` from `d` up, and `c·x + f` below, as `[g, a, … f]`.
    Parametric([f32; 7]),
    /// Two or more evenly spaced values, with straight lines between them.
    Table(Vec<f32>),
    /// The perceptual quantiser of SMPTE ST 2084, scaled so that diffuse white, 203 cd/m², is 1.
    Pq,
    /// Hybrid log-gamma's scene light, scaled so that diffuse white, a signal of 75%, is 1.
    Hlg,
}

impl Curve {
    pub const LINEAR: Self = Self::gamma(1.0);
    pub const SRGB: Self =
        Self::Parametric([2.4, 1.0 / 1.055, 0.055 / 1.055, 1.0 / 12.92, 0.04045, 0.0, 0.0]);

    pub const fn gamma(exponent: f32) -> Self {
        Self::Parametric([exponent, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0])
    }

    pub fn apply(&self, x: f32) -> f32 {
        match *self {
            Self::Parametric([_, _, _, c, d, _, f]) if x < d => c * x + f,
            Self::Parametric([1.0, a, b, _, _, e, _]) => a * x + b + e,
            Self::Parametric([g, a, b, _, _, e, _]) => libm::powf((a * x + b).max(0.0), g) + e,
            Self::Table(ref values) => {
                let (index, fraction) = grid_cell(x, values.len());
                values[index] + (values[index + 1] - values[index]) * fraction
            }
            Self::Pq => {
                let root = libm::powf(x.clamp(0.0, 1.0), 32.0 / 2523.0);
                let ratio = (root - 107.0 / 128.0).max(0.0) / (2413.0 / 128.0 - 2392.0 / 128.0 * root);
                libm::powf(ratio, 8192.0 / 1305.0) * (10_000.0 / 203.0)
            }
            Self::Hlg => {
                let upper = |x: f32| (libm::expf((x - 0.559_910_7) / 0.178_832_77) + 0.284_668_92) / 12.0;
                (if x <= 0.5 { x * x / 3.0 } else { upper(x) }) / upper(0.75)
            }
        }
    }
}

/// Of two or more `points` spread from 0 to 1, the one before `x`, and how far `x` is towards the next.
pub(super) fn grid_cell(x: f32, points: usize) -> (usize, f32) {
    let place = x.clamp(0.0, 1.0) * (points - 1) as f32;
    let index = (place as usize).min(points - 2);
    (index, place - index as f32)
}
