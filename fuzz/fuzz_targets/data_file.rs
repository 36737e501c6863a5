//! Any bytes as a tile map, a sprite sheet or a bitmap font.

#![no_main]

use hotpot_cook::data_file::{images, relink};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    // Every other extension is told apart by content, as `txt` is.
    for extension in ["atlas", "lua", "txt"] {
        let Ok(Some(references)) = images(extension, file) else { continue };
        assert_eq!(relink(extension, file, &Default::default()).unwrap(), file);
        let links = references.iter().map(|image| {
            let found = image.candidates("maps/a.txt").into_iter().next().unwrap_or_default();
            (image.path.clone(), image.link("maps/a.txt", &format!("{found}.dds")))
        });
        let _ = relink(extension, file, &links.collect());
    }
});
