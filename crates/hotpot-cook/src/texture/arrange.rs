//! Works out which source picture is which face, layer, slice, level or channel.

use hotpot_runtime::texture as stored;

use super::source::{Picture, Source, check_size};
use super::{Channels, Mips, Shape, TextureSettings};
use crate::error::bail;
use crate::{Error, Result};

/// Where the faces +X, -X, +Y, -Y, +Z and -Z lie in a cross, in columns and rows.
const WIDE_CROSS: [[usize; 2]; 6] = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [3, 1]];
const TALL_CROSS: [[usize; 2]; 6] = [[2, 1], [0, 1], [1, 0], [1, 2], [1, 1], [1, 3]];

/// How each source picture becomes the texture's images.
#[derive(Clone, PartialEq)]
pub(super) enum Cut {
    /// It is one image.
    Whole,
    /// Square cells at these columns and rows. The last is upside down in a tall cross.
    Cells { cells: Vec<[usize; 2]>, turn_last: bool },
    /// It is an equirectangular panorama.
    Panorama,
    /// All the pictures together are one image.
    Channels(Channels),
}

/// A texture's sources in order.
pub(super) struct Arrangement<'a> {
    pub shape: Shape,
    /// Each picture, followed by its hand-made levels.
    pub chains: Vec<Vec<&'a Picture<'a>>>,
    pub cut: Cut,
    /// The size of each image, once cut.
    pub size: [usize; 2],
    /// The faces, layers or slices, once cut.
    pub images: usize,
    /// What the first source says of itself, if it is a texture container.
    pub desc: Option<stored::Desc>,
}

impl<'a> Arrangement<'a> {
    pub fn new(sources: &'a [Source<'a>], settings: &TextureSettings) -> Result<Self> {
        let Some(first) = sources.first() else { bail!("a texture needs a source image") };
        let own_shape = <Shape as clap::ValueEnum>::value_variants().iter().copied();
        let own_shape =
            own_shape.into_iter().find(|&shape| first.desc.is_some_and(|desc| desc.shape == shape.into()));
        let mut shape = settings.shape.or(own_shape).unwrap_or(Shape::D2);

        let mut chains: Vec<Vec<_>> =
            sources.iter().flat_map(|source| &source.chains).map(|chain| chain.iter().collect()).collect();
        let has_levels_as_files =
            settings.channels.is_none() && (settings.mips == Some(Mips::Given) || shape == Shape::D2);
        if has_levels_as_files && sources.len() > 1 {
            chains = group_levels(chains.into_iter().map(|chain| chain[0]));
        }
        let regenerates = matches!(settings.mips, Some(Mips::Full)) && sources.len() == 1;
        let most = if regenerates || shape == Shape::D3 { 1 } else { usize::MAX };
        if shape == Shape::D3 && settings.mips == Some(Mips::Given) {
            bail!("the levels of a 3d texture cannot be given by hand: set mips to full");
        }
        let levels = chains.iter().map(Vec::len).min().unwrap_or(1).min(most);
        if settings.mips == Some(Mips::Given) && chains.iter().any(|chain| chain.len() != levels) {
            bail!(
                "with mips = given, every image must be followed by the same number of levels, each half the size of the last"
            );
        }
        chains.iter_mut().for_each(|chain| chain.truncate(levels));

        let (cut, size, images) = match settings.channels {
            Some(channels) => packed(channels, shape, &chains)?,
            None => {
                check_same_size(&chains, shape)?;
                cut_for(shape, chains[0][0].size, chains.len())?
            }
        };
        if cut != Cut::Whole {
            chains.iter_mut().for_each(|chain| chain.truncate(1));
        }
        if shape == Shape::Cube && images > 6 {
            shape = Shape::CubeArray;
        }
        check_size(size[0] as u32, size[1] as u32, images as u64)?;
        Ok(Self { shape, chains, cut, size, images, desc: first.desc })
    }

    pub fn pictures(&self) -> impl Iterator<Item = &'a Picture<'a>> {
        self.chains.iter().flatten().copied()
    }
}

/// A picture that is half the size of the one before is its next level.
fn group_levels<'a>(pictures: impl Iterator<Item = &'a Picture<'a>>) -> Vec<Vec<&'a Picture<'a>>> {
    let pictures: Vec<_> = pictures.collect();
    let is_next = |a: &&Picture<'_>, b: &&Picture<'_>| {
        a.size != [1, 1] && a.size.map(|side| (side / 2).max(1)) == b.size
    };
    pictures.chunk_by(is_next).map(<[_]>::to_vec).collect()
}

fn check_same_size(chains: &[Vec<&Picture<'_>>], shape: Shape) -> Result<()> {
    if shape == Shape::D2 && chains.len() > 1 {
        bail!(
            "{} images do not make one 2d texture: set shape to cube, array or 3d, pack them with channels, \
             or give mip levels, each half the size of the last",
            chains.len()
        );
    }
    let [width, height] = chains[0][0].size;
    match chains.iter().map(|chain| chain[0]).find(|picture| picture.size != [width, height]) {
        Some(other) => Err(other.blame(Error::new(format_args!(
            "this image is {}×{} and the first is {width}×{height}: make every image of a {shape} texture the same size",
            other.size[0], other.size[1]
        )))),
        None => Ok(()),
    }
}

fn packed(
    mut channels: Channels,
    shape: Shape,
    chains: &[Vec<&Picture<'_>>],
) -> Result<(Cut, [usize; 2], usize)> {
    if shape != Shape::D2 {
        bail!(
            "channels packs 2d images only: pack each image first, then make the {shape} texture from those"
        );
    }
    if chains.len() == 1 {
        channels.0.iter_mut().for_each(|(image, _)| *image = 0);
    }
    let named = channels.0.iter().map(|&(image, _)| image + 1).max().unwrap_or(1);
    if named != chains.len() {
        bail!("channels takes from {named} images, and there are {}", chains.len());
    }
    // Maps of one material are often saved at different sizes; the smaller ones are enlarged.
    let size = [0, 1].map(|axis| chains.iter().map(|chain| chain[0].size[axis]).max().unwrap_or(1));
    Ok((Cut::Channels(channels), size, 1))
}

fn cut_for(shape: Shape, [width, height]: [usize; 2], pictures: usize) -> Result<(Cut, [usize; 2], usize)> {
    let cells = |cells: &[[usize; 2]], columns: usize| {
        let cut = Cut::Cells { cells: cells.to_vec(), turn_last: cells == TALL_CROSS };
        Ok((cut, [width / columns; 2], pictures * cells.len()))
    };
    let strip = || match width > height {
        true => cells(&(0..width / height).map(|column| [column, 0]).collect::<Vec<_>>(), width / height),
        false => cells(&(0..height / width).map(|row| [0, row]).collect::<Vec<_>>(), 1),
    };
    let (short, long) = (width.min(height), width.max(height));
    match shape {
        Shape::Array | Shape::D3 if pictures == 1 && long > short && long % short == 0 => strip(),
        Shape::D2 | Shape::Array | Shape::D3 => Ok((Cut::Whole, [width, height], pictures)),
        _ if width == height && pictures.is_multiple_of(6) => Ok((Cut::Whole, [width, height], pictures)),
        _ if width == height => {
            bail!("a cube has 6 faces (+X, -X, +Y, -Y, +Z, -Z), and there are {pictures} images")
        }
        _ if shape == Shape::Cube && pictures > 1 => {
            bail!(
                "the images are {width}×{height}, and cube faces must be square; for several crosses or panoramas, set shape to cube-array"
            )
        }
        _ if width * 3 == height * 4 => cells(&WIDE_CROSS, 4),
        _ if width * 4 == height * 3 => cells(&TALL_CROSS, 3),
        _ if long == short * 6 => strip(),
        _ if width == height * 2 => Ok((Cut::Panorama, [(width / 4).max(1); 2], pictures * 6)),
        _ => bail!(
            "a {width}×{height} image is not a cube: give six square faces, a 4:3 or 3:4 cross, a 6:1 or 1:6 strip, or a 2:1 panorama"
        ),
    }
}
