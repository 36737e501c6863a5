//! Cooked files to the GPU: [`gl`] with the `glow` feature, and [`wgpu`] with the `wgpu` feature.
//!
//! Both put an attribute at the shader location `semantic as u32`: position 0, normal 1, tangent 2,
//! texture coordinates 3 to 6, colours 7 and 8, joints 9 and weights 10.

#[cfg(feature = "glow")]
pub mod gl;
#[cfg(feature = "wgpu")]
pub mod wgpu;

use std::string::String;
use std::vec;
use std::vec::Vec;

use crate::mesh::{Model, Part, VertexFormat};
use crate::pack::Compression;
use crate::texture::{Desc, Image, Reduced, Shape, Supercompression, Texture};
use crate::{Error, PixelFormat};

/// Why something could not be uploaded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum UploadError {
    /// The file is at fault.
    #[error(transparent)]
    File(#[from] Error),
    /// The device lacks the pixel format, or lacks it for this shape or size.
    #[error("this device takes no {} {format} texture of {}×{}", shape.name(), size[0], size[1])]
    PixelFormat {
        /// The texture's format.
        format: PixelFormat,
        /// Its shape.
        shape: Shape,
        /// Its width and height.
        size: [u32; 2],
    },
    /// The device lacks the vertex format.
    #[error("this device takes no {} vertices", .0.info().name)]
    VertexFormat(VertexFormat),
    /// The file asks for more than the device allows.
    #[error("{what} is {found} and this device allows {limit}")]
    Limit {
        /// What is too large.
        what: &'static str,
        /// Its size.
        found: u64,
        /// The device's limit.
        limit: u64,
    },
    /// The driver failed, for want of memory perhaps.
    #[error("the driver failed: {0}")]
    Driver(String),
}

impl UploadError {
    fn refusing(desc: &Desc) -> Self {
        Self::PixelFormat { format: desc.format, shape: desc.shape, size: [desc.width, desc.height] }
    }
}

fn within(what: &'static str, found: impl Into<u64>, limit: impl Into<u64>) -> Result<(), UploadError> {
    let (found, limit) = (found.into(), limit.into());
    if found > limit { Err(UploadError::Limit { what, found, limit }) } else { Ok(()) }
}

/// Receives one image.
pub type Visit<'a> = &'a mut dyn FnMut(Image<'_>) -> Result<(), UploadError>;

/// Texels to upload: a [`Texture`], what [`Texture::skip_levels`] leaves of one, or images of your own.
pub trait Images {
    /// The format, size and shape.
    fn desc(&self) -> Desc;

    /// Hands over every image, in the order of [`Texture::images`], until `visit` fails.
    fn visit(&self, visit: Visit<'_>) -> Result<(), UploadError>;
}

impl Images for Texture<'_> {
    fn desc(&self) -> Desc {
        *self.desc()
    }

    fn visit(&self, visit: Visit<'_>) -> Result<(), UploadError> {
        Reduced::from(*self).visit(visit)
    }
}

impl Images for Reduced<'_> {
    fn desc(&self) -> Desc {
        self.desc()
    }

    fn visit(&self, visit: Visit<'_>) -> Result<(), UploadError> {
        match self.whole().supercompression() {
            None => return self.images().try_for_each(visit),
            Some(Supercompression::Zstd) => {}
            Some(_) => return Err(Error::Unsupported("uploading BasisLZ or zlib levels").into()),
        }
        let (desc, mut buffer) = (self.desc(), Vec::new());
        for level in 0..desc.levels {
            let (stored, size) = (self.stored_level(level).unwrap_or_default(), desc.level_bytes(level));
            let damaged = Error::Damaged("a level does not decompress");
            if !Compression::Zstd.can_expand(stored.len() as u64, size) {
                return Err(damaged.into());
            }
            let size = usize::try_from(size).map_err(|_| damaged)?;
            if level == 0 {
                buffer = vec![0; size];
            }
            Compression::Zstd.expand(stored, &mut buffer[..size]).map_err(|error| match error {
                Error::Damaged(_) => damaged,
                other => other,
            })?;
            images_of_level(&desc, level, &buffer[..size]).try_for_each(&mut *visit)?;
        }
        Ok(())
    }
}

/// The images of a level whose bytes lie in order, with no padding.
pub fn images_of_level<'a>(
    desc: &Desc,
    level: u32,
    bytes: &'a [u8],
) -> impl Iterator<Item = Image<'a>> + use<'a> {
    let ([width, height, depth], faces) = (desc.level_size(level), desc.shape.faces());
    let row_pitch = desc.format.row_bytes(width) as usize;
    let size = desc.format.image_bytes(width, height) as usize * depth as usize;
    (0..).zip(bytes.chunks_exact(size)).map(move |(index, data)| Image {
        level,
        layer: index / faces,
        face: index % faces,
        width,
        height,
        depth,
        row_pitch,
        data,
    })
}

/// Checks that an image is as large as a driver will take it to be.
fn check_image(desc: &Desc, image: &Image<'_>) -> Result<(), UploadError> {
    let tight = desc.format.row_bytes(image.width);
    let rows = u64::from(desc.format.blocks(image.width, image.height).1) * u64::from(image.depth);
    let fits = image.level < desc.levels
        && image.layer < desc.layers
        && image.face < desc.shape.faces()
        && [image.width, image.height, image.depth] == desc.level_size(image.level)
        && [tight, tight.next_multiple_of(4)].contains(&(image.row_pitch as u64))
        && image.data.len() as u64 == image.row_pitch as u64 * rows;
    if fits { Ok(()) } else { Err(Error::Damaged("an image does not match its description").into()) }
}

/// Where a part's indices lie at each level of detail, the full part first.
#[derive(Clone, Debug)]
struct Details(Vec<Run>);

#[derive(Clone, Copy, Debug)]
struct Run {
    offset: u32,
    count: u32,
}

impl Details {
    fn of(model: &Model<'_>, part: &Part) -> Self {
        let lods =
            model.get(part.lods).iter().map(|lod| Run { offset: lod.index_offset, count: lod.index_count });
        Self([Run { offset: part.index_offset, count: part.index_count }].into_iter().chain(lods).collect())
    }

    /// A part with fewer levels gives its simplest.
    fn at(&self, level: usize) -> Run {
        self.0[level.min(self.0.len() - 1)]
    }
}
