//! Cooking one texture on several machines.
//!
//! Each decodes and filters all of it, but encodes only its own stripes and leaves zeros for the others.
//! The bitwise OR of their files is then the file that one machine makes.

use hotpot_runtime::PixelFormat;
use serde::{Deserialize, Serialize};

use super::{Container, Cooked, Recipe, Usage};
use crate::error::bail;
use crate::{Error, Result};

/// Every `count`th stripe of each image, starting from stripe `index`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// From 0 to `count - 1`.
    pub index: u32,
    /// How many parts there are.
    pub count: u32,
}

impl Part {
    pub(super) fn has(self, stripe: usize) -> bool {
        stripe.checked_rem(self.count as usize) == Some(self.index as usize)
    }
}

impl Recipe {
    pub(super) fn likely_usage(&self) -> Usage {
        self.settings.usage.or(self.guess.map(|guess| guess.usage)).unwrap_or(Usage::Color)
    }

    /// The format, unless the image turns out to call for another.
    pub fn likely_format(&self) -> Option<PixelFormat> {
        self.fixed_format().or_else(|| self.target.candidates(self.likely_usage()).next())
    }

    /// Whether [`part`](Self::part) may be set, and would divide the work.
    pub fn may_split(&self) -> bool {
        let is_packed = |format| {
            format == PixelFormat::Etc1s || self.container == Container::Png || self.zstd_for(format).0 > 0
        };
        let divides = |format| !is_packed(format) && !hotpot_codec::needs_whole_image(format);
        self.settings.min_psnr.is_none() && self.likely_format().is_some_and(divides)
    }
}

/// Squeezes the zeros out of a part, for its journey.
pub(super) fn pack(cooked: Cooked) -> Result<Cooked> {
    Ok(Cooked { bytes: zstd::bulk::compress(&cooked.bytes, 1).map_err(Error::new)?, ..cooked })
}

/// The file of a texture, from the [`Cooked::bytes`] of all its parts in any order.
pub fn join_parts<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Result<Vec<u8>> {
    let mut parts = parts.into_iter().map(|part| zstd::decode_all(part).map_err(Error::new));
    let mut file = parts.next().transpose()?.unwrap_or_default();
    for part in parts {
        let part = part?;
        if part.len() != file.len() {
            bail!("the parts are of different textures");
        }
        file.iter_mut().zip(&part).for_each(|(byte, other)| *byte |= other);
    }
    Ok(file)
}
