//! Basis Universal, which a game transcodes at load to whatever its GPU takes.
//!
//! UASTC is a block format like any other, for [`encode`](crate::encode) and [`decode`](crate::decode).
//! ETC1S shares its codebooks among all the images of a texture, so it has functions of its own.
//! Without the `basis` feature they return [`Error::Unsupported`].

#[cfg(feature = "basis")]
pub(crate) mod decode;
#[cfg(feature = "basis")]
mod etc1s;
#[cfg(feature = "basis")]
mod lz;
mod pool;
#[cfg(feature = "basis")]
mod uastc;

use hotpot_runtime::PixelFormat;

pub use self::pool::{Job, Pool};
use crate::{Error, Options, Surface};

/// The longest side that Basis Universal's own tools allow.
#[cfg(feature = "basis")]
const MAX_SIDE: usize = 16384;

/// The parts of a KTX 2 file that BasisLZ supercompression defines.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Etc1s {
    /// The supercompression global data: where each image is, and the codebooks.
    pub global_data: Vec<u8>,
    /// Each level's bytes, largest level first.
    pub levels: Vec<Vec<u8>>,
    /// Whether every image has a second slice, for alpha.
    pub has_alpha: bool,
}

/// Encodes a whole texture: its levels, largest first, each with its layers' faces in order.
pub fn encode_etc1s(levels: &[Vec<Surface<'_>>], options: &Options, pool: Pool<'_>) -> Result<Etc1s, Error> {
    #[cfg(feature = "basis")]
    {
        let images = levels.concat();
        check_sizes(PixelFormat::Etc1s, &images)?;
        Ok(etc1s::encode(&images, options, pool).pack(levels.iter().map(Vec::len), options.level, pool))
    }
    #[cfg(not(feature = "basis"))]
    unsupported((levels, options, pool))
}

#[cfg(feature = "basis")]
pub(crate) fn encode_uastc(surface: Surface<'_>, options: &Options, out: &mut [u8]) -> Result<(), Error> {
    check_sizes(PixelFormat::Uastc, &[surface])?;
    uastc::encode(surface, options, out);
    Ok(())
}

/// Decodes one image of a whole KTX 2 file.
pub fn decode_etc1s(file: &[u8], level: u32, layer: u32, face: u32) -> Result<Vec<[u8; 4]>, Error> {
    #[cfg(feature = "basis")]
    return decode::etc1s(file, level, layer, face);
    #[cfg(not(feature = "basis"))]
    unsupported((file, level, layer, face))
}

#[cfg(feature = "basis")]
fn check_sizes(format: PixelFormat, images: &[Surface<'_>]) -> Result<(), Error> {
    let invalid = |reason| Err(Error::Invalid { format, reason });
    for &Surface { texels, width, height } in images {
        if width.max(height) > MAX_SIDE {
            return invalid(format!("{width}×{height} is over {MAX_SIDE} a side; set a smaller max-size"));
        }
        if texels.is_empty() || texels.len() != width * height {
            return invalid(format!("{} texels do not make a {width}×{height} image", texels.len()));
        }
    }
    if images.is_empty() { invalid("there is no image".into()) } else { Ok(()) }
}

#[cfg(not(feature = "basis"))]
fn unsupported<T>(_arguments: impl Sized) -> Result<T, Error> {
    Err(Error::Unsupported(PixelFormat::Etc1s))
}
