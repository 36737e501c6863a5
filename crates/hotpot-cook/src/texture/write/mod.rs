//! Writers of texture files. Encoders write straight into the file's buffer, at its final place.

mod capability;
mod dds;
mod ktx;
mod ktx2;
mod png;
mod pvr;

use hotpot_codec::basis::{Pool, encode_etc1s};
use hotpot_codec::{Options, Surface};
use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::ktx2::LevelEntry;
use hotpot_runtime::texture::{Desc, Layout, Supercompression};
use rayon::prelude::*;

pub(super) use self::png::Png;
use super::{Chain, Container, Recipe, Zstd};
use crate::{Error, Result};

/// What the buffer is, and so what is left to do once it is filled.
enum Kind {
    Dds {
        start: u64,
    },
    Ktx {
        start: u64,
    },
    Ktx2 {
        index: Vec<LevelEntry>,
    },
    Pvr {
        start: u64,
    },
    // The rest hold bare levels, to be compressed.
    Zstd {
        level: u8,
    },
    Etc1s,
    /// `compact` lets it have a palette, or fewer channels, where that is exact.
    Png {
        compact: bool,
    },
}

/// A file being written.
pub(super) struct File {
    desc: Desc,
    kind: Kind,
    bytes: Vec<u8>,
}

impl Recipe {
    /// How hard a KTX 2 file of this format is supercompressed.
    pub(super) fn zstd_for(&self, format: PixelFormat) -> Zstd {
        let is_default = format == PixelFormat::Uastc
            || (self.target.zstd
                && !format.is_compressed()
                && (self.fixed_format().is_none() || hotpot_codec::takes_floats(format)));
        self.settings.zstd.unwrap_or(if is_default { Zstd::ON } else { Zstd(0) })
    }
}

impl File {
    pub fn new(desc: &Desc, recipe: &Recipe) -> Result<Self> {
        let Zstd(level) = recipe.zstd_for(desc.format);
        let is_for_raylib = recipe.target.chain == Chain::SquareBlocks;
        let after = |header: Vec<u8>, kind: fn(u64) -> Kind| (kind(header.len() as u64), header);
        let (kind, header) = match recipe.container {
            Container::Dds => after(dds::header(desc, false, false), |start| Kind::Dds { start }),
            Container::DdsLegacy => {
                after(dds::header(desc, true, is_for_raylib), |start| Kind::Dds { start })
            }
            Container::Ktx => after(ktx::header(desc), |start| Kind::Ktx { start }),
            Container::Pvr => after(pvr::header(desc), |start| Kind::Pvr { start }),
            Container::Png => (Kind::Png { compact: recipe.fixed_format().is_none() }, Vec::new()),
            Container::Ktx2 if desc.format == PixelFormat::Etc1s => (Kind::Etc1s, Vec::new()),
            Container::Ktx2 if level > 0 => (Kind::Zstd { level }, Vec::new()),
            Container::Ktx2 => {
                let (header, index) = ktx2::header(desc, None)?;
                (Kind::Ktx2 { index }, header)
            }
        };
        let mut file = Self { desc: *desc, kind, bytes: Vec::new() };
        let size = file.layout().end(&file.buffer_desc());
        let room = usize::try_from(size).ok().and_then(|size| bytemuck::try_zeroed_vec(size).ok());
        file.bytes = room.ok_or_else(|| {
            Error::new(format_args!("there is not enough memory for a file of {size} bytes"))
        })?;
        file.bytes[..header.len()].copy_from_slice(&header);
        Ok(file)
    }

    /// The format that [`images_mut`](Self::images_mut) takes.
    pub fn texel_format(&self) -> PixelFormat {
        if matches!(self.kind, Kind::Etc1s) { PixelFormat::Rgba8 } else { self.desc.format }
    }

    /// Whether every block keeps a place of its own in the finished file.
    pub fn is_uncompressed(&self) -> bool {
        !matches!(self.kind, Kind::Zstd { .. } | Kind::Etc1s | Kind::Png { .. })
    }

    fn buffer_desc(&self) -> Desc {
        Desc { format: self.texel_format(), ..self.desc }
    }

    fn layout(&self) -> Layout<'_> {
        match &self.kind {
            Kind::Dds { start } => Layout::ByImage(*start),
            Kind::Ktx { start } => Layout::SizedLevels(*start),
            Kind::Ktx2 { index } => Layout::Indexed(index),
            Kind::Pvr { start } => Layout::ByLevel(*start),
            Kind::Zstd { .. } | Kind::Etc1s | Kind::Png { .. } => Layout::ByLevel(0),
        }
    }

    /// Room for each face, layer or slice of a level, to be filled with unpadded rows.
    pub fn images_mut(&mut self, level: u32) -> Vec<&mut [u8]> {
        let desc = self.buffer_desc();
        let [width, height, depth] = desc.level_size(level);
        let tight = desc.format.image_bytes(width, height) as usize;
        let ranges: Vec<_> =
            (0..desc.images()).map(|index| self.layout().image(&desc, level, index)).collect();
        let (mut rest, mut passed) = (self.bytes.as_mut_slice(), 0);
        let mut images = Vec::new();
        for range in ranges {
            let (start, length) = (range.start as usize, (range.end - range.start) as usize);
            let (image, after) = rest[start - passed..].split_at_mut(length);
            (rest, passed) = (after, start + length);
            images.extend(image.chunks_exact_mut(length / depth as usize).map(|slice| &mut slice[..tight]));
        }
        images
    }

    fn levels(&self) -> Vec<&[u8]> {
        let desc = self.buffer_desc();
        let level = |level| {
            &self.bytes[self.layout().image(&desc, level, 0).start as usize..]
                [..desc.level_bytes(level) as usize]
        };
        (0..desc.levels).map(level).collect()
    }

    pub fn finish(mut self, options: &Options) -> Result<Vec<u8>> {
        let desc = self.desc;
        match self.kind {
            Kind::Dds { .. } | Kind::Ktx2 { .. } | Kind::Pvr { .. } => Ok(self.bytes),
            Kind::Ktx { start } => {
                ktx::finish(&desc, Layout::SizedLevels(start), &mut self.bytes);
                Ok(self.bytes)
            }
            Kind::Png { compact } => {
                let channels = desc.format.info().block_bytes as usize;
                let png = Png { size: [desc.width, desc.height], channels, samples: &self.bytes };
                if compact { png.compact_file(options.effort) } else { png.file(options.effort) }
            }
            Kind::Zstd { level } => {
                let levels = self.levels().into_par_iter().map(|texels| compress(texels, level));
                let levels = levels.collect::<std::io::Result<Vec<_>>>().map_err(Error::new)?;
                ktx2::supercompressed(
                    &desc,
                    &ktx2::Packed { scheme: Supercompression::Zstd, global_data: &[], levels: &levels },
                )
            }
            Kind::Etc1s => {
                let surfaces = (0..).zip(self.levels()).map(|(level, bytes)| {
                    let [width, height, _] = desc.level_size(level).map(|side| side as usize);
                    bytes
                        .as_chunks()
                        .0
                        .chunks(width * height)
                        .map(|texels| Surface { texels, width, height })
                        .collect()
                });
                let pool = Pool(&|count, job| (0..count).into_par_iter().for_each(job));
                let basis = encode_etc1s(&surfaces.collect::<Vec<_>>(), options, pool)?;
                let packed = ktx2::Packed {
                    scheme: Supercompression::BasisLz,
                    global_data: &basis.global_data,
                    levels: &basis.levels,
                };
                ktx2::supercompressed(&Desc { opaque: !basis.has_alpha, ..desc }, &packed)
            }
        }
    }
}

fn compress(texels: &[u8], level: u8) -> std::io::Result<Vec<u8>> {
    let mut compressor = zstd::bulk::Compressor::new(level.into())?;
    // Most levels look for 5 bytes or more, and miss the 4-byte halves that blocks share.
    if level < 17 {
        compressor.set_parameter(zstd::zstd_safe::CParameter::MinMatch(4))?;
    }
    compressor.compress(texels)
}
