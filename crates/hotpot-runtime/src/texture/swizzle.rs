//! Files whose channels are not stored in their own places.

use crate::PixelFormat;

/// The source of red, green, blue and alpha: each one of the letters `rgba01`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Swizzle([u8; 4]);

impl Swizzle {
    /// Every channel is in its own place.
    pub const NONE: Self = Self(*b"rgba");
    /// Alpha's bits are unused.
    pub(super) const NO_ALPHA: Self = Self(*b"rgb1");
    /// Blue and alpha are unused.
    pub(super) const TWO_CHANNELS: Self = Self(*b"rg01");
    /// The same, with green stored in alpha.
    pub(super) const GREEN_IN_ALPHA: Self = Self(*b"ra01");
    /// Red is stored in alpha.
    pub(super) const RED_IN_ALPHA: Self = Self(*b"agb1");

    /// The swizzle that `text` starts with.
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let letters = text.first_chunk()?;
        letters.iter().all(|letter| b"rgba01".contains(letter)).then_some(Self(*letters))
    }

    /// This swizzle after `first`, or [`NONE`](Self::NONE) if that changes no texel of `format`.
    pub(super) fn after(self, first: Self, format: PixelFormat) -> Self {
        let both = Self(self.apply(first.0, *b"01"));
        let stores = |lane: usize| format.info().channels.as_bytes().contains(&Self::NONE.0[lane]);
        let sampled =
            core::array::from_fn(|lane| if stores(lane) { Self::NONE.0[lane] } else { b"0001"[lane] });
        if both.apply(sampled, *b"01") == sampled { Self::NONE } else { both }
    }

    /// The texel that a stored one stands for.
    pub fn apply<T: Copy>(self, [r, g, b, a]: [T; 4], [zero, one]: [T; 2]) -> [T; 4] {
        self.0.map(|letter| match letter {
            b'r' => r,
            b'g' => g,
            b'b' => b,
            b'a' => a,
            b'0' => zero,
            _ => one,
        })
    }

    /// The four letters.
    pub fn as_str(&self) -> &str {
        core::str::from_utf8(&self.0).unwrap_or_default()
    }
}
