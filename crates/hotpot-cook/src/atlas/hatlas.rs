//! Writes `.hatlas` files.

use std::collections::BTreeMap;

use hotpot_runtime::atlas::layout::{self, AnimationRecord, Counts, PageRecord, SpriteRecord};
use hotpot_runtime::id_of;
use hotpot_runtime::index::{self, Header, Name};
use zerocopy::IntoBytes;
use zerocopy::little_endian::U32;

use super::{Frame, Page, file_name};

pub fn write(pages: &[Page], frames: &[Frame<'_>], animations: &BTreeMap<&str, Vec<usize>>) -> Vec<u8> {
    let count = |count: usize| U32::new(count as u32);
    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    let mut names = Vec::new();
    let pages = Vec::from_iter(pages.iter().map(|Page { name, desc, .. }| PageRecord {
        name: Name::append(&mut names, file_name(name)),
        size: [desc.width, desc.height].map(U32::new),
        flags:
            (flag(desc.bottom_up, layout::FLIPPED) | flag(desc.premultiplied, layout::PREMULTIPLIED)).into(),
    }));
    let sprites = Vec::from_iter(frames.iter().map(|frame| SpriteRecord {
        id: id_of(frame.name).into(),
        name: Name::append(&mut names, frame.name),
        page: count(frame.place.page),
        flags: flag(frame.place.turned, layout::ROTATED).into(),
        position: frame.place.position.map(U32::new),
        size: frame.size.map(U32::new),
        offset: frame.offset.map(U32::new),
        source_size: frame.source_size.map(U32::new),
    }));
    let mut frames = Vec::new();
    let animations = Vec::from_iter(animations.iter().map(|(name, sprites)| {
        let first_frame = count(frames.len());
        frames.extend(sprites.iter().copied().map(count));
        AnimationRecord {
            name: Name::append(&mut names, name),
            first_frame,
            frame_count: count(sprites.len()),
        }
    }));
    let slots: Vec<_> = index::slots(sprites.iter().map(|sprite| sprite.id.get()));
    let counts = Counts {
        pages: count(pages.len()),
        sprites: count(sprites.len()),
        animations: count(animations.len()),
        frames: count(frames.len()),
        slots: count(slots.len()),
    };
    let tables = [pages.as_bytes(), sprites.as_bytes(), animations.as_bytes(), frames.as_bytes()];
    let index = [counts.as_bytes(), &tables.concat(), slots.as_bytes(), &names].concat();
    [Header::new(layout::SIGNATURE, size_of::<Header>() as u64, &index).as_bytes(), &index].concat()
}
