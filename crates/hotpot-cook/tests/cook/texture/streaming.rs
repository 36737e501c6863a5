//! Large PNG files are decoded while they are cooked. That, and the thread count, must change nothing.

use super::*;

#[test]
fn streaming_and_threads_leave_the_bytes_alone() {
    let late_hole =
        |x, y| if (x, y) == (200, 590) { [0; 4] } else { [noise(x, y)[0], y as u8, x as u8, 255] };
    let late_colour =
        |x, y| if y > 500 { [noise(x, y)[0], 0, 0, 255] } else { [x as u8, x as u8, x as u8, 255] };
    let wide = image::ImageBuffer::from_fn(301, 603, |x, y| {
        image::Rgba(late_hole(x, y).map(|value| u16::from(value) * 256 + 9))
    });
    let files = [png(301, 603, late_hole), png(301, 603, late_colour), saved(wide, ImageFormat::Png)];
    for bytes in &files {
        for text in [
            "container=dds-legacy effort=fast",
            "usage=mask effort=fast wrap=repeat filter=lanczos",
            "usage=cutout format=rgba5551 dither=diffusion",
            "max-size=40 format=rgba16f",
            "format=bc1 rdo=1 effort=fast",
        ] {
            let recipe = Recipe::new(settings(text), Target::unlimited()).unwrap();
            let inputs = [Input { name: "", bytes }];
            let held = texture::cook_each(&inputs, &[&recipe, &recipe]).remove(0).unwrap();
            for threads in [1, 8] {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
                assert!(
                    pool.install(|| texture::cook(&inputs, &recipe)).unwrap().bytes == held.bytes,
                    "{text}"
                );
            }
        }
    }
}

#[test]
fn stripes_leave_no_seams() {
    let texel = |x: u32, y: u32| noise(x % 8, y % 8);
    let text = "usage=data filter=lanczos wrap=repeat";
    let (tile, large) =
        (level(&cook(&png(8, 8, texel), text), 1), level(&cook(&png(1024, 200, texel), text), 1));
    assert!(large.enumerate_pixels().all(|(x, y, texel)| *texel == tile[(x % 4, y % 4)]));
}

#[cfg(all(feature = "astc", feature = "basis"))]
#[test]
fn the_cpp_encoders_do_not_depend_on_threads() {
    let file = png(200, 100, |x, y| [x as u8, noise(x, y)[0] / 8, y as u8, 255]);
    for format in ["etc1s", "uastc", "astc-8x8"] {
        let [one, eight] = [1, 8].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| cook(&file, &format!("format={format} effort=fast")).bytes)
        });
        assert!(one == eight, "{format}");
    }
}
