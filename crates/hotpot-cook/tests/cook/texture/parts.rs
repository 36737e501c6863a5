use hotpot_cook::texture::{Part, join_parts};

use super::*;

#[test]
fn the_parts_of_a_texture_join_into_the_file_that_one_machine_makes() {
    let source = png(1022, 200, noise);
    for (text, may_split) in [
        ("format=bc1 effort=fast container=dds", true),
        ("format=rgb8 container=ktx", true),
        ("format=rgb565 dither=diffusion container=pvr", true),
        ("format=rgba8 container=ktx2 zstd=1", false),
    ] {
        let recipe = Recipe::new(settings(text), Target::unlimited()).unwrap();
        assert_eq!(recipe.may_split(), may_split, "{text}");
        let cook = |part| {
            texture::cook(&[Input { name: "", bytes: &source }], &Recipe { part, ..recipe.clone() })
                .unwrap()
                .bytes
        };
        let (whole, parts) = (cook(None), [1, 0].map(|index| cook(Some(Part { index, count: 2 }))));
        assert!(join_parts(parts.iter().map(Vec::as_slice)).unwrap() == whole, "{text}");
        assert_eq!(join_parts([&parts[0][..]]).unwrap() != whole, may_split, "{text}");
    }
}
