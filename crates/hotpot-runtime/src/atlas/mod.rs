//! `.hatlas`: where each sprite lies on an atlas's pages.

pub mod layout;

use zerocopy::little_endian::U32;

use self::layout::{AnimationRecord, Counts, PageRecord, SpriteRecord};
use crate::index::{self, Header, Names, take};
use crate::{Error, id_of};

/// A borrowed view of a `.hatlas` file.
#[derive(Clone, Copy)]
pub struct Atlas<'a> {
    pages: &'a [PageRecord],
    sprites: &'a [SpriteRecord],
    animations: &'a [AnimationRecord],
    frames: &'a [U32],
    slots: &'a [U32],
    names: Names<'a>,
}

/// One texture of an atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page<'a> {
    /// The texture's file name. It lies in the same folder as the atlas.
    pub name: &'a str,
    /// Width and height in texels.
    pub size: [u32; 2],
    /// Whether the bottom row is stored first. [`Sprite::uvs`] allow for it.
    pub flipped: bool,
    /// Whether colour is multiplied by alpha.
    pub premultiplied: bool,
}

/// One picture on a page. Pairs are x and y in texels, from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite<'a> {
    /// The path of its source.
    pub name: &'a str,
    /// The index of its page.
    pub page: usize,
    /// The corner of the rectangle that it covers on the page.
    pub position: [u32; 2],
    /// Its size after trimming, upright.
    pub size: [u32; 2],
    /// Whether it lies turned a quarter clockwise.
    pub rotated: bool,
    /// Where the trimmed picture lay in its source.
    pub offset: [u32; 2],
    /// The size of its source.
    pub source_size: [u32; 2],
    /// Texture coordinates for the upright picture's top left, top right, bottom right and bottom left.
    pub uvs: [[f32; 2]; 4],
}

impl Sprite<'_> {
    /// The size of the rectangle that it covers on the page.
    pub fn size_on_page(&self) -> [u32; 2] {
        let [width, height] = self.size;
        if self.rotated { [height, width] } else { [width, height] }
    }
}

/// Sprites whose names differ only in a final number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Animation<'a> {
    /// What the names share: `hero/walk` for `hero/walk_01.png`.
    pub name: &'a str,
    frames: &'a [U32],
}

impl<'a> Animation<'a> {
    /// The frames in order, as indices for [`Atlas::sprite`].
    pub fn frames(&self) -> impl ExactSizeIterator<Item = usize> + Clone + use<'a> {
        self.frames.iter().map(|frame| frame.get() as usize)
    }

    /// One of the [`frames`](Self::frames).
    pub fn frame(&self, index: usize) -> Option<usize> {
        Some(self.frames.get(index)?.get() as usize)
    }
}

impl<'a> Atlas<'a> {
    /// Checks `bytes`, which may have any alignment.
    pub fn open(bytes: &'a [u8]) -> Result<Self, Error> {
        let (_, mut index) = Header::split(layout::SIGNATURE, bytes)?;
        let counts = take::<Counts>(&mut index, 1)?[0];
        let atlas = Self {
            pages: take(&mut index, counts.pages.get())?,
            sprites: take(&mut index, counts.sprites.get())?,
            animations: take(&mut index, counts.animations.get())?,
            frames: take(&mut index, counts.frames.get())?,
            slots: take(&mut index, counts.slots.get())?,
            names: Names(index),
        };
        let names = atlas.pages.iter().map(|page| page.name);
        let names = names.chain(atlas.sprites.iter().map(|sprite| sprite.name));
        atlas.names.check(names.chain(atlas.animations.iter().map(|animation| animation.name)))?;
        if !atlas.sprites.iter().all(|sprite| atlas.is_in_range(sprite)) {
            return Err(Error::Damaged("a sprite lies outside its page or its source"));
        }
        if atlas.animations.iter().any(|animation| atlas.frames_of(animation).is_none())
            || atlas.frames.iter().any(|frame| frame.get() >= counts.sprites.get())
        {
            return Err(Error::Damaged("an animation's frame is out of range"));
        }
        Ok(atlas)
    }

    /// The pages, in order.
    pub fn pages(&self) -> impl ExactSizeIterator<Item = Page<'a>> + use<'a> {
        let atlas = *self;
        self.pages.iter().map(move |record| atlas.read_page(record))
    }

    /// One of the [`pages`](Self::pages).
    pub fn page(&self, index: usize) -> Option<Page<'a>> {
        Some(self.read_page(self.pages.get(index)?))
    }

    /// The sprites, in the natural order of their names.
    pub fn sprites(&self) -> impl ExactSizeIterator<Item = Sprite<'a>> + use<'a> {
        let atlas = *self;
        self.sprites.iter().map(move |record| atlas.read_sprite(record))
    }

    /// One of the [`sprites`](Self::sprites).
    pub fn sprite(&self, index: usize) -> Option<Sprite<'a>> {
        Some(self.read_sprite(self.sprites.get(index)?))
    }

    /// The sprite that has this [ID](id_of), in constant time.
    pub fn get(&self, id: impl Into<u64>) -> Option<Sprite<'a>> {
        self.sprite(index::look_up(self.slots, id.into(), |index| Some(self.sprites.get(index)?.id.get()))?)
    }

    /// The sprite of this name, in constant time.
    pub fn find(&self, name: &str) -> Option<Sprite<'a>> {
        self.get(id_of(name)).filter(|sprite| sprite.name == name)
    }

    /// The animations, sorted by name.
    pub fn animations(&self) -> impl ExactSizeIterator<Item = Animation<'a>> + use<'a> {
        let atlas = *self;
        self.animations.iter().map(move |record| atlas.read_animation(record))
    }

    /// One of the [`animations`](Self::animations).
    pub fn animation(&self, index: usize) -> Option<Animation<'a>> {
        Some(self.read_animation(self.animations.get(index)?))
    }

    /// The index of the animation of this name.
    pub fn find_animation(&self, name: &str) -> Option<usize> {
        self.animations.binary_search_by(|record| self.names.bytes(record.name).cmp(name.as_bytes())).ok()
    }

    fn is_in_range(&self, sprite: &SpriteRecord) -> bool {
        let Some(page) = self.pages.get(sprite.page.get() as usize) else { return false };
        let turn = usize::from(sprite.flags & layout::ROTATED != 0);
        let fits = |start: U32, size: U32, room: U32| u64::from(start) + u64::from(size) <= room.into();
        (0..2).all(|axis| {
            sprite.size[axis] != 0
                && fits(sprite.position[axis], sprite.size[axis ^ turn], page.size[axis])
                && fits(sprite.offset[axis], sprite.size[axis], sprite.source_size[axis])
        })
    }

    fn frames_of(&self, record: &AnimationRecord) -> Option<&'a [U32]> {
        index::slice(self.frames, record.first_frame.into(), record.frame_count.into())
    }

    fn read_page(&self, record: &PageRecord) -> Page<'a> {
        Page {
            name: self.names.text(record.name),
            size: record.size.map(U32::get),
            flipped: record.flags & layout::FLIPPED != 0,
            premultiplied: record.flags & layout::PREMULTIPLIED != 0,
        }
    }

    fn read_sprite(&self, record: &SpriteRecord) -> Sprite<'a> {
        let mut sprite = Sprite {
            name: self.names.text(record.name),
            page: record.page.get() as usize,
            position: record.position.map(U32::get),
            size: record.size.map(U32::get),
            rotated: record.flags & layout::ROTATED != 0,
            offset: record.offset.map(U32::get),
            source_size: record.source_size.map(U32::get),
            uvs: Default::default(),
        };
        if let Some(page) = self.pages.get(sprite.page) {
            let [width, height] = page.size.map(|side| side.get() as f32);
            let [left, top] = sprite.position.map(|start| start as f32);
            let [across, down] = sprite.size_on_page().map(|side| side as f32);
            let flipped = page.flags & layout::FLIPPED != 0;
            sprite.uvs = [[0.0, 0.0], [across, 0.0], [across, down], [0.0, down]].map(|[x, y]| {
                [(left + x) / width, if flipped { height - top - y } else { top + y } / height]
            });
            sprite.uvs.rotate_left(sprite.rotated.into());
        }
        sprite
    }

    fn read_animation(&self, record: &AnimationRecord) -> Animation<'a> {
        Animation { name: self.names.text(record.name), frames: self.frames_of(record).unwrap_or_default() }
    }
}

impl core::fmt::Debug for Atlas<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        write!(f, "Atlas({} sprites on {} pages)", self.sprites.len(), self.pages.len())
    }
}
