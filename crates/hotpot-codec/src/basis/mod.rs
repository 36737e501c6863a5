//! Basis Universal, which a game transcodes at load to whatever its GPU takes.
//!
//! UASTC is a block format like any other, for [`encode`](crate::encode) and [`decode`](crate::decode).
//! ETC1S shares its codebooks among all the images of a texture, so it has functions of its own.
//! Without the `basis` feature they return [`Error::Unsupported`].

#[cfg(feature = "basis")]
mod compressor;
#[cfg(feature = "basis")]
mod etc1s;
#[cfg(feature = "basis")]
pub(crate) mod uastc;

use crate::{Error, Options, Surface};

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
pub fn encode_etc1s(levels: &[Vec<Surface<'_>>], options: &Options) -> Result<Etc1s, Error> {
    #[cfg(feature = "basis")]
    return etc1s::encode(levels, options);
    #[cfg(not(feature = "basis"))]
    unsupported((levels, options))
}

/// Decodes one image of a whole KTX 2 file.
pub fn decode_etc1s(file: &[u8], level: u32, layer: u32, face: u32) -> Result<Vec<[u8; 4]>, Error> {
    #[cfg(feature = "basis")]
    return etc1s::decode(file, level, layer, face);
    #[cfg(not(feature = "basis"))]
    unsupported((file, level, layer, face))
}

#[cfg(not(feature = "basis"))]
fn unsupported<T>(_arguments: impl Sized) -> Result<T, Error> {
    Err(Error::Unsupported(hotpot_runtime::PixelFormat::Etc1s))
}
