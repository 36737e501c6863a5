//! Lower texture quality: a view without the largest mip levels, whose bytes are then never read.

use super::{Desc, Image, Texture};

/// A texture less some of its largest levels. The first that is kept counts as level 0.
#[derive(Clone, Copy, Debug)]
pub struct Reduced<'a> {
    whole: Texture<'a>,
    skipped: u32,
}

impl<'a> Texture<'a> {
    /// Leaves out up to `count` of the largest levels.
    ///
    /// The last level always stays. Direct3D and WebGPU want level 0 in whole blocks, so if it is so now,
    /// skipping also stops at the last level that is.
    pub fn skip_levels(&self, count: u32) -> Reduced<'a> {
        let (desc, info) = (self.desc(), self.desc().format.info());
        let is_whole_blocks = |level| {
            let [width, height, _] = desc.level_size(level);
            width.is_multiple_of(info.block_width) && height.is_multiple_of(info.block_height)
        };
        let skipped =
            (0..=count.min(desc.levels - 1)).rfind(|&level| is_whole_blocks(level) || !is_whole_blocks(0));
        Reduced { whole: *self, skipped: skipped.unwrap_or(0) }
    }
}

impl<'a> From<Texture<'a>> for Reduced<'a> {
    fn from(whole: Texture<'a>) -> Self {
        Self { whole, skipped: 0 }
    }
}

impl<'a> Reduced<'a> {
    /// The texture with all of its levels.
    pub fn whole(&self) -> &Texture<'a> {
        &self.whole
    }

    /// How many levels are left out.
    pub fn skipped(&self) -> u32 {
        self.skipped
    }

    /// The format, size and shape of what is kept.
    pub fn desc(&self) -> Desc {
        let whole = *self.whole.desc();
        let [width, height, depth] = whole.level_size(self.skipped);
        let true_size = whole.true_size.map(|side| (side >> self.skipped).max(1));
        Desc { width, height, depth, true_size, levels: whole.levels - self.skipped, ..whole }
    }

    /// As [`Texture::image`].
    pub fn image(&self, level: u32, layer: u32, face: u32) -> Option<Image<'a>> {
        Some(Image { level, ..self.whole.image(level.checked_add(self.skipped)?, layer, face)? })
    }

    /// As [`Texture::images`].
    pub fn images(&self) -> impl Iterator<Item = Image<'a>> + use<'a> {
        let skipped = self.skipped;
        self.whole
            .images()
            .filter_map(move |image| Some(Image { level: image.level.checked_sub(skipped)?, ..image }))
    }

    /// As [`Texture::stored_level`].
    pub fn stored_level(&self, level: u32) -> Option<&'a [u8]> {
        self.whole.stored_level(level.checked_add(self.skipped)?)
    }
}
