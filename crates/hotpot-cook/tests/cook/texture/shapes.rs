use hotpot_runtime::texture::Shape;

use super::*;

/// A face has its own red, and its top-left texel is green.
fn face_texel(face: u32, x: u32, y: u32) -> [u8; 4] {
    [face as u8 * 40 + 10, if (x, y) == (0, 0) { 255 } else { 0 }, 0, 255]
}

fn faces(count: u32) -> Vec<Vec<u8>> {
    (0..count).map(|face| png(4, 4, |x, y| face_texel(face, x, y))).collect()
}

fn face(cooked: &Cooked, level: u32, index: u32) -> RgbaImage {
    image_at(cooked, level, index).into_rgba8()
}

#[test]
fn faces_are_stored_in_each_containers_order() {
    let offset = |file: &[u8], texel: [u8; 4]| file.windows(4).rposition(|bytes| bytes == texel).unwrap();
    for (container, distance) in
        [("dds", 64 + 16), ("dds-legacy", 64 + 16), ("ktx", 64), ("ktx2", 64), ("pvr", 64)]
    {
        let cooked =
            try_cook(&faces(6), &format!("shape=cube mips=2 usage=data container={container}")).unwrap();
        let marks: Vec<_> = (0..6).map(|face| offset(&cooked.bytes, face_texel(face, 0, 0))).collect();
        assert!(marks.windows(2).all(|pair| pair[1] - pair[0] == distance), "{container}: {marks:?}");
        assert!((0..6).all(|index| face(&cooked, 0, index)[(0, 0)].0 == face_texel(index, 0, 0)));
        assert!((0..6).all(|index| face(&cooked, 1, index)[(1, 1)].0 == face_texel(index, 1, 1)));
    }
}

#[test]
fn crosses_and_strips_give_the_same_cube_as_six_files() {
    let expected = try_cook(&faces(6), "shape=cube").unwrap().bytes;
    // A capital stands for a face that is upside down.
    for rows in [
        &[".c..", "beaf", ".d.."][..],
        &[".c.", "bea", ".d.", ".F."],
        &["abcdef"],
        &["a", "b", "c", "d", "e", "f"],
    ] {
        let sheet = png(4 * rows[0].len() as u32, 4 * rows.len() as u32, |x, y| {
            match rows[y as usize / 4].as_bytes()[x as usize / 4] {
                b'.' => [0; 4],
                b'F' => face_texel(5, 3 - x % 4, 3 - y % 4),
                letter => face_texel((letter - b'a').into(), x % 4, y % 4),
            }
        });
        assert_eq!(cook(&sheet, "shape=cube").bytes, expected, "{rows:?}");
    }
}

#[test]
fn a_panorama_has_forward_in_its_middle_and_up_at_its_top() {
    let cooked = cook(&png(256, 128, |x, y| [x as u8, 2 * y as u8, 0, 255]), "shape=cube usage=data");
    let centre = |index| face(&cooked, 0, index)[(32, 32)].0;
    for (index, longitude) in [(0, 192), (1, 64), (4, 128)] {
        assert_near(centre(index), [longitude, 128, 0, 255], 2);
    }
    assert!(centre(2)[1] < 4 && centre(3)[1] > 250);
}

#[test]
fn cube_mips_reach_across_edges() {
    let files: Vec<_> =
        (0..6).map(|face| png(16, 16, |_, _| if face == 0 { WHITE } else { BLACK })).collect();
    let cooked = try_cook(&files, "shape=cube usage=data filter=tent").unwrap();
    assert!(face(&cooked, 1, 1).pixels().all(|texel| texel.0 == BLACK));
    for (index, near, far) in [(2, 7, 0), (3, 7, 0), (4, 7, 0), (5, 0, 7)] {
        let face = face(&cooked, 1, index);
        assert!((0..8).all(|y| face[(near, y)][0] > 0 && face[(far, y)][0] == 0), "face {index}");
    }
}

#[test]
fn arrays_and_cube_arrays_keep_their_layers_apart() {
    for container in ["dds format=rgba8", "ktx", "ktx2", "ktx2 zstd=true", "pvr"] {
        for (text, count, shape, layers) in [("array", 3, Shape::Array, 3), ("cube", 12, Shape::CubeArray, 2)]
        {
            let files: Vec<_> =
                (0..count).map(|index| png(3, 3, |_, _| [index as u8 * 20, 0, 0, 255])).collect();
            let cooked =
                try_cook(&files, &format!("shape={text} format=rgb8 container={container}")).unwrap();
            let again = cook(&cooked.bytes, "");
            for cooked in [&cooked, &again] {
                let desc = *Texture::open(&cooked.bytes).unwrap().desc();
                assert_eq!((desc.shape, desc.layers, desc.levels), (shape, layers, 2), "{container}");
                assert!(
                    (0..count).all(|index| face(cooked, 1, index)[(0, 0)][0] == index as u8 * 20),
                    "{container}"
                );
            }
        }
    }
}

#[test]
fn a_volume_halves_its_depth_with_each_level() {
    let slices: Vec<_> = (0..8).map(|slice| png(2, 2, |_, _| [slice * 20, 0, 0, 255])).collect();
    let strip = png(16, 2, |x, _| [x as u8 / 2 * 20, 0, 0, 255]);
    for container in ["dds", "dds-legacy", "ktx", "ktx2", "pvr"] {
        let text = format!("shape=3d usage=data container={container}");
        let cooked = try_cook(&slices, &text).unwrap();
        let reds = |level| {
            (0..8_u32 >> level).map(|slice| face(&cooked, level, slice)[(0, 0)][0]).collect::<Vec<_>>()
        };
        assert_eq!([reds(1), reds(2), reds(3)], [vec![10, 50, 90, 130], vec![30, 110], vec![70]]);
        assert_eq!(cook(&strip, &text).bytes, cooked.bytes);
    }
}

#[test]
fn images_that_do_not_fit_together_are_refused() {
    let mut files = faces(6);
    assert!(try_cook(&files, "").unwrap_err().message.contains("set shape"));
    assert!(try_cook(&files[..5], "shape=cube").unwrap_err().message.contains("6 faces"));
    files[3] = png(2, 2, |_, _| RED);
    for shape in ["cube", "array", "3d"] {
        let error = try_cook(&files, &format!("shape={shape}")).unwrap_err();
        assert!(error.located("source0").starts_with("source3: this image is 2×2"), "{error}");
    }
}

#[test]
fn a_flipped_cube_is_upright_again_as_a_source() {
    let flipped = try_cook(&faces(6), "shape=cube flip-y=true mips=none container=ktx").unwrap();
    assert_eq!(
        cook(&flipped.bytes, "mips=none").bytes,
        try_cook(&faces(6), "shape=cube mips=none").unwrap().bytes
    );
}
