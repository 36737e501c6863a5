//! Facts about a whole image that decide its format and filtering.

use fearless_simd::{Level, dispatch};
use image::ColorType;

/// What is true of every texel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::texture) struct Traits {
    pub opaque: bool,
    pub grey: bool,
    /// Blue is 0, as in a normal map that stores only X and Y.
    pub no_blue: bool,
}

impl Traits {
    pub const NONE: Self = Self { opaque: false, grey: false, no_blue: false };

    /// Those of these traits that hold in some raw texels.
    pub(super) fn holding_in(self, layout: ColorType, raw: &[u8]) -> Self {
        match layout {
            ColorType::L8 | ColorType::L16 => Self { no_blue: false, ..self },
            ColorType::La8 => self.among::<u8, 2>(raw, u8::MAX),
            ColorType::Rgb8 => self.among::<u8, 3>(raw, u8::MAX),
            ColorType::Rgba8 => self.among::<u8, 4>(raw, u8::MAX),
            ColorType::La16 => self.among::<u16, 2>(raw, u16::MAX),
            ColorType::Rgb16 => self.among::<u16, 3>(raw, u16::MAX),
            ColorType::Rgba16 => self.among::<u16, 4>(raw, u16::MAX),
            ColorType::Rgb32F => self.among::<f32, 3>(raw, 1.0),
            _ => self.among::<f32, 4>(raw, 1.0),
        }
    }

    fn among<T: bytemuck::Pod + Default + PartialOrd, const N: usize>(self, raw: &[u8], one: T) -> Self {
        let texels: &[[T; N]] = bytemuck::cast_slice(raw);
        let (has_alpha, has_color) = (N != 3, N >= 3);
        Self {
            // An alpha that is not a number counts as opaque, as it says nothing.
            opaque: self.opaque && !(has_alpha && any(texels, |texel| texel[N - 1] < one)),
            grey: self.grey
                && !(has_color && any(texels, |texel| (texel[0] != texel[1]) | (texel[0] != texel[2 % N]))),
            no_blue: self.no_blue && has_color && !any(texels, |texel| texel[2 % N] != T::default()),
        }
    }
}

/// Tests runs of texels with no branch inside a run, so that the test is vectorised.
fn any<T>(texels: &[T], test: impl Fn(&T) -> bool) -> bool {
    dispatch!(Level::new(), _ => {
        for run in texels.chunks(1024) {
            let mut found = false;
            for texel in run {
                found |= test(texel);
            }
            if found {
                return true;
            }
        }
        false
    })
}
