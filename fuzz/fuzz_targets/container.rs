//! Any bytes as a DDS, KTX, KTX 2 or PVR file.

#![no_main]

use hotpot_runtime::texture::Texture;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let Ok(texture) = Texture::open(file) else { return };
    let desc = texture.desc();
    let expected = if texture.supercompression().is_some() { 0 } else { desc.levels * desc.images() };
    assert_eq!(texture.images().count(), expected as usize);
    assert!(desc.total_bytes() > 0);
    assert!(
        texture.supercompression().is_none()
            || (0..desc.levels).all(|level| texture.stored_level(level).is_some())
    );
});
