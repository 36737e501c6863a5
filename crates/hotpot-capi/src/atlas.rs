//! Atlases.

use std::ffi::{c_char, c_void};

use hotpot_runtime::atlas::{Animation, Atlas, Sprite};

use crate::arguments::{Held, Out, bytes, give, hotpot_internal, in_place, out_of_range, text};
use crate::status::{Failure, Result, hotpot_status};

/// A view of a `.hatlas` file.
#[repr(C)]
pub struct hotpot_atlas {
    /// The number of textures.
    pub page_count: u32,
    /// The number of sprites.
    pub sprite_count: u32,
    /// The number of animations.
    pub animation_count: u32,
    internal: hotpot_internal,
}

/// One texture of an atlas.
#[repr(C)]
pub struct hotpot_page {
    /// The texture's file name. It lies in the same folder as the atlas.
    pub name: *const c_char,
    /// Width and height in texels.
    pub size: [u32; 2],
    /// Whether the bottom row is stored first. A sprite's `uvs` allow for it.
    pub flipped: bool,
    /// Whether colour is multiplied by alpha.
    pub premultiplied: bool,
}

/// One picture on a page. Pairs are x and y in texels, from the top left.
#[repr(C)]
pub struct hotpot_sprite {
    /// The path of its source.
    pub name: *const c_char,
    /// The index of its page.
    pub page: u32,
    /// The corner of the rectangle that it covers on the page.
    pub position: [u32; 2],
    /// Its size after trimming, upright.
    pub size: [u32; 2],
    /// Where the trimmed picture lay in its source.
    pub offset: [u32; 2],
    /// The size of its source.
    pub source_size: [u32; 2],
    /// Texture coordinates for the upright picture's top left, top right, bottom right and bottom left.
    pub uvs: [[f32; 2]; 4],
    /// Whether it lies turned a quarter clockwise.
    pub rotated: bool,
}

/// Sprites whose names differ only in a final number.
#[repr(C)]
pub struct hotpot_animation {
    /// What the names share: "hero/walk" for "hero/walk_01.png".
    pub name: *const c_char,
    /// The number of frames.
    pub frame_count: u32,
    internal: hotpot_internal,
}

impl Held for Atlas<'static> {
    const TAG: [u8; 8] = *b"hp-atlas";
    const NAME: &'static str = "atlas";
}

impl Held for (Atlas<'static>, Animation<'static>) {
    const TAG: [u8; 8] = *b"hp--anim";
    const NAME: &'static str = "animation";
}

impl From<Sprite<'static>> for hotpot_sprite {
    fn from(sprite: Sprite<'static>) -> Self {
        let Sprite { name, page, position, size, rotated, offset, source_size, uvs } = sprite;
        Self { name: in_place(name), page: page as u32, position, size, offset, source_size, uvs, rotated }
    }
}

fn view(atlas: Option<&hotpot_atlas>) -> Result<&Atlas<'static>> {
    hotpot_internal::of(atlas.map(|atlas| &atlas.internal))
}

fn animation_at(atlas: &Atlas<'static>, index: usize) -> Option<hotpot_animation> {
    atlas.animation(index).map(|animation| hotpot_animation {
        name: in_place(animation.name),
        frame_count: animation.frames().len() as u32,
        internal: hotpot_internal::new((*atlas, animation)),
    })
}

/// Opens an atlas.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_atlas_open(
    data: *const c_void,
    size: usize,
    atlas: Out<hotpot_atlas>,
) -> hotpot_status {
    give(atlas, || {
        // SAFETY: the header's contract.
        let atlas = Atlas::open(unsafe { bytes(data, size) }?)?;
        Ok(hotpot_atlas {
            page_count: atlas.pages().len() as u32,
            sprite_count: atlas.sprites().len() as u32,
            animation_count: atlas.animations().len() as u32,
            internal: hotpot_internal::new(atlas),
        })
    })
}

/// A page by its index.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_atlas_page(
    atlas: Option<&hotpot_atlas>,
    index: u32,
    page: Out<hotpot_page>,
) -> hotpot_status {
    give(page, || {
        let page = view(atlas)?.page(index as usize).ok_or_else(|| out_of_range("page", index))?;
        Ok(hotpot_page {
            name: in_place(page.name),
            size: page.size,
            flipped: page.flipped,
            premultiplied: page.premultiplied,
        })
    })
}

/// A sprite by its index. They are in the natural order of their names.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_atlas_sprite(
    atlas: Option<&hotpot_atlas>,
    index: u32,
    sprite: Out<hotpot_sprite>,
) -> hotpot_status {
    give(sprite, || {
        Ok(view(atlas)?.sprite(index as usize).ok_or_else(|| out_of_range("sprite", index))?.into())
    })
}

/// The sprite that has this ID, in constant time.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_atlas_get(
    atlas: Option<&hotpot_atlas>,
    id: u64,
    sprite: Out<hotpot_sprite>,
) -> hotpot_status {
    give(sprite, || {
        let missing = || Failure::not_found(format_args!("the atlas has no sprite with the ID {id:#018x}"));
        Ok(view(atlas)?.get(id).ok_or_else(missing)?.into())
    })
}

/// The sprite of this name, in constant time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_atlas_find(
    atlas: Option<&hotpot_atlas>,
    name: *const c_char,
    sprite: Out<hotpot_sprite>,
) -> hotpot_status {
    give(sprite, || {
        // SAFETY: the header's contract.
        let name = unsafe { text(name) }?;
        let missing = || Failure::not_found(format_args!("{name}: the atlas has no such sprite"));
        Ok(view(atlas)?.find(name).ok_or_else(missing)?.into())
    })
}

/// An animation by its index. They are sorted by name.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_atlas_animation(
    atlas: Option<&hotpot_atlas>,
    index: u32,
    animation: Out<hotpot_animation>,
) -> hotpot_status {
    give(animation, || {
        animation_at(view(atlas)?, index as usize).ok_or_else(|| out_of_range("animation", index))
    })
}

/// The animation of this name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hotpot_atlas_find_animation(
    atlas: Option<&hotpot_atlas>,
    name: *const c_char,
    animation: Out<hotpot_animation>,
) -> hotpot_status {
    give(animation, || {
        // SAFETY: the header's contract.
        let (atlas, name) = (view(atlas)?, unsafe { text(name) }?);
        let found = atlas.find_animation(name).and_then(|index| animation_at(atlas, index));
        found.ok_or_else(|| Failure::not_found(format_args!("{name}: the atlas has no such animation")))
    })
}

/// The sprite that an animation shows at a frame.
#[unsafe(no_mangle)]
pub extern "C" fn hotpot_animation_frame(
    animation: Option<&hotpot_animation>,
    frame: u32,
    sprite: Out<hotpot_sprite>,
) -> hotpot_status {
    give(sprite, || {
        let (atlas, animation): &(Atlas, Animation) = hotpot_internal::of(animation.map(|it| &it.internal))?;
        let sprite = animation.frame(frame as usize).and_then(|index| atlas.sprite(index));
        Ok(sprite.ok_or_else(|| out_of_range("frame", frame))?.into())
    })
}
