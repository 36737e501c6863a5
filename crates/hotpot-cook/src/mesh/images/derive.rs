//! Images that are computed from others, such as separate maps packed into glTF's channels.

use glam::{Affine2, Vec2, Vec4};
use hotpot_runtime::mesh::Wrap;
use hotpot_runtime::texture::Content;
use image::{DynamicImage, RgbaImage};
use rayon::prelude::*;

use crate::Result;
use crate::mesh::Files;
use crate::mesh::materials::SpecularGlossiness;
use crate::mesh::scene::{Image, ImageData};
use crate::mesh::source::read_file;
use crate::texture::decode::to_png;
use crate::texture::{Usage, read_rgba8};

/// A derived image is no larger than this a side, or than its largest input.
const MAX_SIDE: f32 = 4096.0;
/// How many texels white is above black in a bump map, as in a build's texture jobs.
const BUMP_HEIGHT: f32 = 4.0;

/// How to compute an image.
#[derive(Debug)]
pub struct Derivation {
    /// The same for the same result, whichever other images the model has.
    pub key: String,
    /// An input that is absent is white.
    pub inputs: Vec<Option<Input>>,
    pub operation: Operation,
}

#[derive(Clone, Copy, Debug)]
pub struct Input {
    /// An earlier image of the scene.
    pub image: u32,
    pub sampler: Sampler,
}

#[derive(Clone, Copy, Debug)]
pub struct Sampler {
    /// From the result's texture coordinates to the input's, both from the top left.
    pub transform: Affine2,
    pub wrap: [Wrap; 2],
    pub nearest: bool,
}

/// What to make of the inputs, which each variant lists in order.
#[derive(Debug)]
pub enum Operation {
    /// A colour, with an opacity map as its alpha. If it `keeps_alpha`, the lesser of the two counts.
    Opacity { opacity: Scalar, keeps_alpha: bool },
    /// Roughness in green and metalness in blue.
    MetallicRoughness { roughness: Scalar, metallic: Scalar },
    /// One channel as grey.
    Grey(Channel),
    /// The normals of a height map.
    Normals(Channel),
    /// A DirectX normal map with its green turned up.
    FlipGreen,
    /// The base colour of a diffuse and a specular-glossiness texture.
    BaseColorOfSpecular(SpecularGlossiness),
    /// The metallic-roughness texture of the same two.
    MetallicRoughnessOfSpecular(SpecularGlossiness),
    /// A colour, and then layers over it, each with its opacity.
    Layers(Vec<(BlendMode, f32)>),
}

/// Which number of a texel a one-channel map is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Luminance,
}

#[derive(Clone, Copy, Debug)]
pub struct Scalar {
    pub channel: Channel,
    /// Whether it is one minus the channel, as roughness is of glossiness.
    pub inverted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BlendMode {
    Over,
    Add,
    Multiply,
}

impl Channel {
    #[inline]
    pub fn of(self, [red, green, blue, alpha]: [u8; 4]) -> u8 {
        match self {
            Self::Red => red,
            Self::Green => green,
            Self::Blue => blue,
            Self::Alpha => alpha,
            // The weights of Rec. 709, in 256ths.
            Self::Luminance => {
                ((54 * u32::from(red) + 183 * u32::from(green) + 19 * u32::from(blue) + 128) >> 8) as u8
            }
        }
    }
}

impl Scalar {
    fn of(self, texel: [u8; 4]) -> u8 {
        if self.inverted { !self.channel.of(texel) } else { self.channel.of(texel) }
    }
}

impl Operation {
    /// What the result's name adds to that of its first input.
    pub fn suffix(&self) -> &'static str {
        match self {
            Self::Opacity { .. } => "alpha",
            Self::MetallicRoughness { .. } | Self::MetallicRoughnessOfSpecular(_) => "metallic-roughness",
            Self::Grey(_) => "grey",
            Self::Normals(_) => "normal",
            Self::FlipGreen => "flipped",
            Self::BaseColorOfSpecular(_) => "base-color",
            Self::Layers(_) => "layers",
        }
    }

    /// Colour follows its ICC profile. Data does not, and nor does any image of a glTF file.
    fn usage_of_input(&self, index: usize) -> Usage {
        match (self, index) {
            (Self::Opacity { .. }, 0) | (Self::Layers(_), _) => Usage::Color,
            _ => Usage::Data,
        }
    }

    #[inline]
    fn texel(&self, inputs: &[[u8; 4]]) -> [u8; 4] {
        match self {
            &Self::Opacity { opacity, keeps_alpha } => {
                let [red, green, blue, alpha] = inputs[0];
                [red, green, blue, opacity.of(inputs[1]).min(if keeps_alpha { alpha } else { 255 })]
            }
            Self::MetallicRoughness { roughness, metallic } => {
                [255, roughness.of(inputs[0]), metallic.of(inputs[1]), 255]
            }
            Self::Grey(channel) | Self::Normals(channel) => {
                let value = channel.of(inputs[0]);
                [value, value, value, 255]
            }
            Self::FlipGreen => [inputs[0][0], !inputs[0][1], inputs[0][2], 255],
            Self::BaseColorOfSpecular(factors) => factors.base_color_texel(inputs[0], inputs[1]),
            Self::MetallicRoughnessOfSpecular(factors) => {
                factors.metallic_roughness_texel(inputs[0], inputs[1])
            }
            Self::Layers(layers) => {
                let blend = |below: Vec4, (&(mode, opacity), &texel): (&(BlendMode, f32), &[u8; 4])| {
                    let above = to_vector(texel);
                    let blended = match mode {
                        BlendMode::Over => above.with_w(255.0),
                        BlendMode::Add => (below + above).with_w(below.w),
                        BlendMode::Multiply => (below * above / 255.0).with_w(below.w),
                    };
                    below + (blended - below) * (opacity * above.w / 255.0)
                };
                to_texel(layers.iter().zip(&inputs[1..]).fold(to_vector(inputs[0]), blend))
            }
        }
    }
}

fn to_vector(texel: [u8; 4]) -> Vec4 {
    texel.map(f32::from).into()
}

fn to_texel(vector: Vec4) -> [u8; 4] {
    vector.to_array().map(|value| (value + 0.5) as u8)
}

impl Derivation {
    /// The result as a PNG file. `images` are the scene's.
    pub fn png(&self, images: &[Image], files: &dyn Files) -> Result<Vec<u8>> {
        let image = self.texels(images, files)?;
        let is_opaque = image.pixels().all(|texel| texel[3] == 255);
        let image = DynamicImage::from(image);
        to_png(if is_opaque { image.into_rgb8().into() } else { image }, Content::Data)
    }

    /// The files and embedded images that it is made from, however indirectly.
    pub fn sources<'a>(&self, images: &'a [Image]) -> Vec<&'a Image> {
        let sources_of = |input: &Input| match &images[input.image as usize] {
            Image { data: ImageData::Derived(inner), .. } => inner.sources(images),
            image => vec![image],
        };
        self.inputs.iter().flatten().flat_map(sources_of).collect()
    }

    fn texels(&self, images: &[Image], files: &dyn Files) -> Result<RgbaImage> {
        let decode = |(index, input): (usize, &Option<Input>)| {
            let Some(Input { image, sampler }) = *input else { return Ok(None) };
            let (image, usage) = (&images[image as usize], self.operation.usage_of_input(index));
            let texels = match &image.data {
                ImageData::Derived(inner) => inner.texels(images, files),
                ImageData::Embedded(bytes) => read_rgba8(bytes, usage),
                _ => read_rgba8(&read_file(files, &image.path)?, usage),
            };
            Ok(Some((texels.map_err(|error| error.in_file(&image.path))?, sampler)))
        };
        let decoded: Vec<Result<_>> = self.inputs.par_iter().enumerate().map(decode).collect();
        let inputs = decoded.into_iter().collect::<Result<Vec<_>>>()?;

        let size = common_size(&inputs);
        let mut result = RgbaImage::new(size.x as u32, size.y as u32);
        let rows = result.as_chunks_mut().0.par_chunks_mut(size.x as usize);
        rows.enumerate().for_each(|(y, row)| {
            let mut texels = vec![[255; 4]; inputs.len()];
            for (x, out) in row.iter_mut().enumerate() {
                for (texel, input) in texels.iter_mut().zip(&inputs) {
                    if let Some((image, sampler)) = input {
                        *texel = sampler.sample(image, [x as u32, y as u32], size);
                    }
                }
                *out = self.operation.texel(&texels);
            }
        });
        Ok(match (&self.operation, &inputs[..]) {
            (Operation::Normals(_), [Some((_, sampler))]) => normals(&result, sampler.wrap),
            _ => result,
        })
    }
}

fn size_of(image: &RgbaImage) -> Vec2 {
    Vec2::new(image.width() as f32, image.height() as f32)
}

/// The size at which no input loses detail.
fn common_size(inputs: &[Option<(RgbaImage, Sampler)>]) -> Vec2 {
    let needed = |(image, sampler): &(RgbaImage, Sampler)| {
        let (own, matrix) = (size_of(image), sampler.transform.matrix2);
        Vec2::new((matrix.x_axis * own).length(), (matrix.y_axis * own).length()).round()
    };
    let largest = inputs.iter().flatten().map(|(image, _)| image).max_by_key(|image| image.len());
    let limit = largest.map_or(Vec2::ONE, size_of).max(Vec2::splat(MAX_SIDE));
    inputs.iter().flatten().map(needed).fold(Vec2::ONE, Vec2::max).min(limit).max(Vec2::ONE)
}

fn wrapped(wrap: Wrap, position: i64, size: u32) -> u32 {
    let size = i64::from(size);
    (match wrap {
        _ if (0..size).contains(&position) => position,
        Wrap::Repeat => position.rem_euclid(size),
        Wrap::Clamp => position.clamp(0, size - 1),
        Wrap::Mirror => position.rem_euclid(2 * size).min((-1 - position).rem_euclid(2 * size)),
    }) as u32
}

/// The texel at a position that may lie outside the image.
fn texel_at(image: &RgbaImage, [across, down]: [Wrap; 2], x: i64, y: i64) -> [u8; 4] {
    image.get_pixel(wrapped(across, x, image.width()), wrapped(down, y, image.height())).0
}

impl Sampler {
    /// What a GPU would read from `image` at the centre of a texel of a result of that `size`.
    #[inline]
    fn sample(&self, image: &RgbaImage, [x, y]: [u32; 2], size: Vec2) -> [u8; 4] {
        if size_of(image) == size && self.transform == Affine2::IDENTITY {
            return image.get_pixel(x, y).0;
        }
        let at =
            self.transform.transform_point2((Vec2::new(x as f32, y as f32) + 0.5) / size) * size_of(image);
        let at = if self.nearest { at.floor() } else { at - 0.5 };
        let ([left, top], weight) = (at.floor().to_array().map(|at| i64::from(at as i32)), at - at.floor());
        let read = |right: i64, below: i64| to_vector(texel_at(image, self.wrap, left + right, top + below));
        let row = |below| read(0, below) * (1.0 - weight.x) + read(1, below) * weight.x;
        to_texel(row(0) * (1.0 - weight.y) + row(1) * weight.y)
    }
}

/// The normals, with green up, of the heights in red.
fn normals(heights: &RgbaImage, wrap: [Wrap; 2]) -> RgbaImage {
    let height = |x, y| f32::from(texel_at(heights, wrap, x, y)[0]) * (0.5 * BUMP_HEIGHT / 255.0);
    let mut normals = RgbaImage::new(heights.width(), heights.height());
    normals.as_chunks_mut().0.par_chunks_mut(heights.width() as usize).enumerate().for_each(|(y, row)| {
        for (x, out) in (0..).zip(row) {
            let y = y as i64;
            let slope = Vec2::new(height(x - 1, y) - height(x + 1, y), height(x, y + 1) - height(x, y - 1));
            *out = to_texel((slope.extend(1.0).normalize() * 127.5 + 127.5).extend(255.0));
        }
    });
    normals
}
