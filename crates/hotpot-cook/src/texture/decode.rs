//! Cooked textures back to images.

use std::borrow::Cow;
use std::io::{Cursor, Read};

use hotpot_runtime::texture::{Content, Shape, Supercompression, Swizzle, Texture};
use hotpot_runtime::{Family, PixelFormat};
use image::{DynamicImage, ImageBuffer, ImageFormat};
use rayon::prelude::*;

use super::plane::Sample;
use super::read_plane;
use super::source::{Picture, check_size};
use super::space::Space;
use super::write::Png;
use crate::error::bail;
use crate::{Error, Result};

/// One mip level of a texture, with any supercompression undone.
pub struct Level<'a> {
    texture: Texture<'a>,
    level: u32,
    /// The level's images with no padding, if the file does not hold them so.
    unpacked: Option<Vec<u8>>,
}

impl<'a> Level<'a> {
    /// Decompresses a level if it needs it.
    pub fn new(texture: &Texture<'a>, level: u32) -> Result<Self> {
        let desc = texture.desc();
        check_size(desc.width, desc.height, u64::from(desc.images()) * u64::from(desc.depth))?;
        if level >= desc.levels {
            bail!("there is no level {level}: the levels are 0 to {}", desc.levels - 1);
        }
        let stored = texture.stored_level(level).unwrap_or_default();
        let damaged = |cause: std::io::Error| Error::new(format_args!("level {level} is damaged: {cause}"));
        let reader: Box<dyn Read> = match texture.supercompression() {
            Some(Supercompression::Zstd) => Box::new(zstd::Decoder::with_buffer(stored).map_err(damaged)?),
            Some(Supercompression::Zlib) => Box::new(flate2::bufread::ZlibDecoder::new(stored)),
            Some(Supercompression::BasisLz) | None => {
                return Ok(Self { texture: *texture, level, unpacked: None });
            }
        };
        // Memory follows what the stream really holds, not what the header claims.
        let (mut unpacked, expected) = (Vec::new(), desc.level_bytes(level));
        reader.take(expected + 1).read_to_end(&mut unpacked).map_err(damaged)?;
        if unpacked.len() as u64 != expected {
            bail!("level {level} is damaged: it does not decompress to {expected} bytes");
        }
        Ok(Self { texture: *texture, level, unpacked: Some(unpacked) })
    }

    /// The index of a layer and face, or of a 3D texture's slice given as `layer`.
    pub fn index(&self, layer: u32, face: u32) -> Result<u32> {
        let desc = self.texture.desc();
        let layers = if desc.shape == Shape::D3 { desc.level_size(self.level)[2] } else { desc.layers };
        for (name, asked, count) in [("layer", layer, layers), ("face", face, desc.shape.faces())] {
            if asked >= count {
                bail!("there is no {name} {asked}: the {name}s are 0 to {}", count - 1);
            }
        }
        Ok(layer * desc.shape.faces() + face)
    }

    /// One 2D image as it is stored: 8 bits a channel, or 16 or floats where the format has more.
    /// A format of one channel gives grey.
    pub fn decode(&self, index: u32) -> Result<DynamicImage> {
        let desc = self.texture.desc();
        let (format, [width, height, _]) = (desc.format, desc.level_size(self.level));
        let is_grey = format.info().channels == "r" && desc.swizzle == Swizzle::NONE;
        fn image<P: image::Pixel>(
            width: u32,
            height: u32,
            samples: Vec<P::Subpixel>,
        ) -> ImageBuffer<P, Vec<P::Subpixel>> {
            ImageBuffer::from_raw(width, height, samples).expect("decoders fill the whole image")
        }
        if !hotpot_codec::takes_floats(format) {
            let texels = swizzled(self.texels(index)?, desc.swizzle, [0, u8::MAX]);
            return Ok(match is_grey {
                true => DynamicImage::ImageLuma8(image(
                    width,
                    height,
                    texels.iter().map(|texel| texel[0]).collect(),
                )),
                false => DynamicImage::ImageRgba8(image(width, height, texels.into_flattened())),
            });
        }
        let mut texels = swizzled(self.texels(index)?, desc.swizzle, [0.0, 1.0]);
        let word = |value: &f32| (value * 65535.0 + 0.5) as u16;
        Ok(match (format.info().family, is_grey) {
            (Family::Float, _) => {
                texels
                    .iter_mut()
                    .filter(|_| is_grey)
                    .for_each(|texel| *texel = [texel[0], texel[0], texel[0], 1.0]);
                DynamicImage::ImageRgba32F(image(width, height, texels.into_flattened()))
            }
            (_, true) => DynamicImage::ImageLuma16(image(
                width,
                height,
                texels.iter().map(|texel| word(&texel[0])).collect(),
            )),
            (_, false) => DynamicImage::ImageRgba16(image(
                width,
                height,
                texels.as_flattened().iter().map(word).collect(),
            )),
        })
    }

    /// The blocks of one 2D image, with no padding.
    pub fn blocks(&self, index: u32) -> Result<Cow<'_, [u8]>> {
        let desc = self.texture.desc();
        let [width, height, depth] = desc.level_size(self.level);
        let missing =
            || Error::new(format_args!("level {} has no image {index} that can be read", self.level));
        if let Some(unpacked) = &self.unpacked {
            let mut images = unpacked.chunks_exact(desc.format.image_bytes(width, height) as usize);
            return images.nth(index as usize).map(Cow::Borrowed).ok_or_else(missing);
        }
        let (whole, faces) = (index / depth, desc.shape.faces());
        let image = self.texture.image(self.level, whole / faces, whole % faces).ok_or_else(missing)?;
        let slice = image
            .data
            .chunks_exact(image.data.len() / depth as usize)
            .nth((index % depth) as usize)
            .ok_or_else(missing)?;
        Ok(match desc.format.row_bytes(width) as usize {
            tight if tight == image.row_pitch => Cow::Borrowed(slice),
            tight => slice.chunks_exact(image.row_pitch).flat_map(|row| &row[..tight]).copied().collect(),
        })
    }

    pub(super) fn texels<T: Sample>(&self, index: u32) -> Result<Vec<[T; 4]>> {
        let desc = self.texture.desc();
        let (format, [width, height, _]) = (desc.format, desc.level_size(self.level));
        if format == PixelFormat::Etc1s {
            let (layer, face) = (index / desc.shape.faces(), index % desc.shape.faces());
            let texels = hotpot_codec::basis::decode_etc1s(self.texture.bytes(), self.level, layer, face)?;
            return T::decode(PixelFormat::Rgba8, width, height, texels.as_flattened());
        }
        let blocks = self.blocks(index)?;
        let rows = 16 * format.info().block_height;
        if hotpot_codec::needs_whole_image(format) || height <= rows {
            return T::decode(format, width, height, &blocks);
        }
        let mut texels = bytemuck::zeroed_vec(width as usize * height as usize);
        let stripes = blocks.par_chunks(format.image_bytes(width, rows) as usize);
        stripes.zip(texels.par_chunks_mut((width * rows) as usize)).try_for_each(|(blocks, out)| {
            T::decode(format, width, out.len() as u32 / width, blocks)
                .map(|stripe| out.copy_from_slice(&stripe))
        })?;
        Ok(texels)
    }
}

fn swizzled<T: Copy>(mut texels: Vec<[T; 4]>, swizzle: Swizzle, constants: [T; 2]) -> Vec<[T; 4]> {
    if swizzle != Swizzle::NONE {
        texels.iter_mut().for_each(|texel| *texel = swizzle.apply(*texel, constants));
    }
    texels
}

/// A decoded image as a PNG file. Linear light is put on the sRGB curve.
pub fn to_png(image: DynamicImage, content: Content) -> Result<Vec<u8>> {
    let (size, color) = ([image.width(), image.height()], image.color());
    let (channels, samples) = match color.bytes_per_pixel() / color.channel_count() {
        1 => (color.channel_count(), image.into_bytes()),
        2 => {
            let words = image.as_bytes().as_chunks().0.iter();
            (color.channel_count(), words.flat_map(|&word| u16::from_ne_bytes(word).to_be_bytes()).collect())
        }
        _ => {
            let mut floats = image.into_rgba32f();
            let mut bytes = vec![0; floats.len()];
            let space = Space { srgb: content == Content::Light, ..Space::PLAIN };
            floats.par_chunks_mut(1 << 14).zip(bytes.par_chunks_mut(1 << 14)).for_each(|(floats, bytes)| {
                floats.iter_mut().for_each(|value| *value = if value.is_nan() { 0.0 } else { *value });
                space.store_row::<u8>(floats.as_chunks().0, bytes.as_chunks_mut().0);
            });
            (4, bytes)
        }
    };
    Png { size, channels: channels.into(), samples: &samples }.file(hotpot_codec::Effort::Balanced)
}

/// A decoded image as an OpenEXR file. Colour is taken off the sRGB curve.
pub fn to_exr(image: DynamicImage, content: Content) -> Result<Vec<u8>> {
    let floats = if content == Content::Color {
        let plane = read_plane::<f32>(&Picture::decoded(image), Content::Light)?;
        let (width, height) = (plane.width as u32, plane.height as u32);
        ImageBuffer::from_raw(width, height, plane.texels.into_flattened()).expect("a plane is whole")
    } else {
        image.into_rgba32f()
    };
    let mut file = Cursor::new(Vec::new());
    floats.write_to(&mut file, ImageFormat::OpenExr).map_err(Error::new)?;
    Ok(file.into_inner())
}
