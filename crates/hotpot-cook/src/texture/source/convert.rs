//! A source's own texels to the working form.

use std::sync::atomic::{AtomicU64, Ordering};

use fearless_simd::{Level, dispatch};
use hotpot_runtime::texture::Content;
use image::ColorType;

use super::Picture;
use super::color::{Matrix, Profile};
use crate::srgb::srgb_to_linear;
use crate::texture::plane::Sample;
use crate::texture::space::Space;

/// What infinity becomes in a format that could hold more: the largest half float.
const INFINITY: f32 = 65504.0;

/// The working form that a texture's plan calls for.
#[derive(Clone, Copy)]
pub(in crate::texture) struct Wanted {
    /// Data is never converted; colour is put on or taken off the sRGB curve to match.
    pub content: Content,
    /// The least and greatest value that the format holds.
    pub range: [f32; 2],
    /// Whether to divide colour by alpha in a source that is premultiplied.
    pub straight: bool,
}

impl Wanted {
    /// A picture as people see it, with no format in mind.
    pub fn as_shown(content: Content) -> Self {
        let range = if content == Content::Light { [0.0, INFINITY] } else { [0.0, 1.0] };
        Self { content, range, straight: content != Content::Data }
    }
}

/// Converts one picture's rows.
pub(super) struct Conversion<'a> {
    layout: ColorType,
    /// For an integer source, each colour channel's linear value by code, if colour is to be linearised.
    curves: Option<[Vec<f32>; 3]>,
    matrix: Option<Matrix>,
    /// For a float source, the colour space to convert from.
    float_profile: Option<&'a Profile>,
    /// For floats that were saved as integers, the values that are to become 0 and 1.
    unit_range: Option<[f32; 2]>,
    range: [f32; 2],
    space: Space,
    /// Counts the texels with a value that was not a number or was out of range.
    clamped: &'a AtomicU64,
    values: Vec<[f32; 4]>,
}

impl<'a> Conversion<'a> {
    pub(super) fn new(picture: &'a Picture<'_>, wanted: &Wanted, clamped: &'a AtomicU64) -> Self {
        let layout = picture.layout;
        let codes = if picture.is_8_bit() { 1 << 8 } else { 1 << 16 };
        let profile = picture.profile.as_ref().filter(|_| wanted.content != Content::Data);
        let float_profile = profile.filter(|_| picture.is_float());
        let profile = profile.filter(|profile| !picture.is_float() && !profile.is_srgb());
        let table = |curve: &dyn Fn(f32) -> f32| -> Vec<f32> {
            (0..codes).map(|code| curve(code as f32 / (codes - 1) as f32)).collect()
        };
        let needs_light = wanted.content == Content::Light && picture.content == Content::Color;
        let curves = match profile {
            Some(profile) => Some(profile.curves.each_ref().map(|curve| table(&|value| curve.apply(value)))),
            None if needs_light && !picture.is_float() => {
                let curve = table(&srgb_to_linear);
                Some([curve.clone(), curve.clone(), curve])
            }
            None => None,
        };
        let matrix = profile.and_then(|profile| profile.matrix);
        let holds_integers = wanted.content == Content::Data && wanted.range[0] < 0.0;
        let unit_range = picture.integer_range.filter(|_| !holds_integers);
        let is_linear = curves.is_some() || picture.content == Content::Light;
        let [low, high] = wanted.range;
        let space = Space {
            srgb: is_linear && wanted.content == Content::Color,
            weighted: wanted.straight && picture.premultiplied,
            normal: false,
            range: [[low; 4], [high; 4]],
        };
        Self {
            layout,
            curves,
            matrix,
            float_profile,
            unit_range,
            range: wanted.range,
            space,
            clamped,
            values: Vec::new(),
        }
    }

    pub(super) fn apply<T: Sample>(&mut self, raw: &[u8], out: &mut [[T; 4]]) {
        let channels = usize::from(self.layout.channel_count());
        let depth = usize::from(self.layout.bytes_per_pixel()) / channels;
        let is_plain = self.curves.is_none() && !self.space.srgb && !self.space.weighted;
        if is_plain && depth == 1 && size_of::<T>() == 1 {
            let out = bytemuck::cast_slice_mut(out);
            return dispatch!(Level::new(), _ => expand(raw, channels, u8::MAX, out, #[inline(always)] |texel| texel));
        }
        let mut values = std::mem::take(&mut self.values);
        values.resize(out.len(), [0.0; 4]);
        match depth {
            1 => self.unpack::<u8>(raw, u8::MAX, &mut values),
            2 => self.unpack::<u16>(bytemuck::cast_slice(raw), u16::MAX, &mut values),
            _ => {
                expand(bytemuck::cast_slice(raw), channels, 1.0, &mut values, |texel| texel);
                self.convert_floats(&mut values);
                self.clamp(&mut values);
            }
        }
        if let Some(matrix) = &self.matrix {
            for texel in &mut values {
                let [r, g, b] = matrix.apply([texel[0], texel[1], texel[2]]);
                *texel = [r.max(0.0), g.max(0.0), b.max(0.0), texel[3]];
            }
        }
        self.space.store_row(&values, out);
        self.values = values;
    }

    fn unpack<C: Copy + Into<u16>>(&self, raw: &[C], one: C, values: &mut [[f32; 4]]) {
        let channels = usize::from(self.layout.channel_count());
        let unit = |code: C| f32::from(code.into()) / f32::from(one.into());
        match &self.curves {
            None => expand(raw, channels, one, values, |[r, g, b, a]| [unit(r), unit(g), unit(b), unit(a)]),
            Some(curves) => expand(raw, channels, one, values, |texel| {
                let linear = |channel: usize| curves[channel][usize::from(texel[channel].into())];
                [linear(0), linear(1), linear(2), unit(texel[3])]
            }),
        }
    }

    fn convert_floats(&self, values: &mut [[f32; 4]]) {
        let colors = values.iter_mut().filter_map(|texel| texel.first_chunk_mut::<3>());
        if let Some([low, high]) = self.unit_range {
            colors.for_each(|color| *color = color.map(|value| (value - low) / (high - low)));
        } else if let Some(profile) = self.float_profile {
            // A value that is not finite is left for `clamp`, so that it does not spread to other channels.
            let finite = colors.filter(|color| color.iter().all(|value| value.is_finite()));
            finite.for_each(|color| *color = profile.to_linear_srgb(*color));
        }
    }

    fn clamp(&self, values: &mut [[f32; 4]]) {
        let [low, high] = self.range;
        let is_held = |value: &f32| (low <= *value) & (*value <= high);
        if values.as_flattened().iter().fold(true, |all, value| all & is_held(value)) {
            return;
        }
        let mut count = 0;
        for texel in values.iter_mut().filter(|texel| !texel.iter().all(is_held)) {
            count += 1;
            *texel = texel.map(|value| match value {
                _ if value.is_nan() => 0.0,
                _ if value.is_infinite() => INFINITY.copysign(value).clamp(low, high),
                _ => value.clamp(low, high),
            });
        }
        self.clamped.fetch_add(count, Ordering::Relaxed);
    }
}

/// Makes RGBA of grey, grey and alpha, RGB or RGBA, and maps it.
#[inline(always)]
fn expand<A: Copy, B>(
    raw: &[A],
    channels: usize,
    one: A,
    out: &mut [[B; 4]],
    map: impl Fn([A; 4]) -> [B; 4],
) {
    #[inline(always)]
    fn each<A: Copy, B, const N: usize>(raw: &[A], out: &mut [B], map: impl Fn([A; N]) -> B) {
        for (out, texel) in out.iter_mut().zip(raw.as_chunks().0) {
            *out = map(*texel);
        }
    }
    match channels {
        1 => each(raw, out, |[grey]| map([grey, grey, grey, one])),
        2 => each(raw, out, |[grey, alpha]| map([grey, grey, grey, alpha])),
        3 => each(raw, out, |[r, g, b]| map([r, g, b, one])),
        _ => each(raw, out, map),
    }
}
