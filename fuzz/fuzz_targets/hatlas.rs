//! Any bytes as an atlas.

#![no_main]

use hotpot_runtime::atlas::{Atlas, layout};
use hotpot_runtime::index::Header;
use zerocopy::IntoBytes;

fn read(file: &[u8]) {
    let Ok(atlas) = Atlas::open(file) else { return };
    for sprite in atlas.sprites() {
        assert!(atlas.page(sprite.page).is_some());
        atlas.find(sprite.name);
    }
    for animation in atlas.animations() {
        assert!(animation.frames().all(|frame| atlas.sprite(frame).is_some()));
        atlas.find_animation(animation.name);
    }
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    read(file);
    // Again with a true checksum, which a fuzzer would never find.
    if let Some(index) = file.get(size_of::<Header>()..) {
        read(&[Header::new(layout::SIGNATURE, size_of::<Header>() as u64, index).as_bytes(), index].concat());
    }
});
