//! The two colours of a block, and the arithmetic on them.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

/// RGBA from 0 to 255. Four floats, which the compiler keeps in one vector.
#[derive(Clone, Copy, Default)]
pub struct Rgba(pub [f32; 4]);

macro_rules! operator {
    ($trait:ident $method:ident) => {
        impl $trait for Rgba {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|c| self.0[c].$method(other.0[c])))
            }
        }
    };
}
operator!(Add add);
operator!(Sub sub);
operator!(Mul mul);

impl Mul<f32> for Rgba {
    type Output = Self;
    fn mul(self, scale: f32) -> Self {
        Self(self.0.map(|value| value * scale))
    }
}

impl Rgba {
    pub fn dot(self, other: Self) -> f32 {
        let [r, g, b, a] = (self * other).0;
        (r + b) + (g + a)
    }
}

/// A colour that a block can hold.
#[derive(Clone, Copy, Default)]
pub struct Endpoint {
    pub color: Rgba,
    pub bits: u16,
}

impl Endpoint {
    /// The nearest to `wanted` for a block's first (0) or second (1) colour. The first gives its lowest
    /// bit of blue to the block's mode.
    pub fn nearest(wanted: Rgba, which: usize) -> Self {
        // Translucent alpha has three bits, and so reaches only 238.
        let alpha = (wanted.0[3] / 34.0 + 0.5).clamp(0.0, 7.0) as u16;
        let (width, mut bits, alpha) =
            if wanted.0[3] > 246.0 { (5, 0x8000, 255.0) } else { (4, alpha << 12, f32::from(alpha * 34)) };
        let mut color = Rgba([alpha; 4]);
        for c in 0..3 {
            let spare = u16::from(c == 2 && which == 0);
            let kept = width - spare;
            let top = f32::from((1u16 << kept) - 1);
            let code = (wanted.0[c] * top / 255.0 + 0.5).clamp(0.0, top) as u16;
            bits |= code << (spare + width * (2 - c as u16));
            let five_bits = (code << kept | code) >> (2 * kept - 5);
            color.0[c] = f32::from(five_bits) * (255.0 / 31.0);
        }
        Self { color, bits }
    }
}
