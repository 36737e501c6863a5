use hotpot_build::Options;
use hotpot_runtime::PixelFormat;

use crate::project::{Project, assert_says, desc, digests};

/// A 64×64 PNG, which takes 5,488 bytes as BC7 with mips, with this much noise in it.
fn grainy(amount: u32, seed: u32) -> Vec<u8> {
    let noise = |at: u32| {
        ((at + seed).wrapping_mul(0x9E37_79B9).rotate_left(13).wrapping_mul(0x85EB_CA6B) >> 16) % amount
    };
    let image = image::RgbImage::from_fn(64, 64, |x, y| {
        [0, 1, 2].map(|channel| (40 + noise((y * 64 + x) * 3 + channel)) as u8).into()
    });
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

fn project(platform_keys: &str, rules: &str) -> Project {
    let project = Project::new();
    project.manifest(&format!("[platform.desktop]\neffort = 'fast'\n{platform_keys}\n{rules}"));
    project
        .write("busy.png", grainy(200, 1))
        .write("calm.png", grainy(20, 2))
        .write("flat.png", grainy(1, 3));
    project
}

fn cooked(project: &Project, name: &str) -> (PixelFormat, u32) {
    let desc = desc(&project.read(&format!("cooked/desktop/{name}.dds")));
    (desc.format, desc.width)
}

fn total(project: &Project) -> u64 {
    project.outputs().iter().map(|path| desc(&project.read(&format!("cooked/{path}"))).gpu_bytes()).sum()
}

#[test]
fn a_build_over_its_budget_fails_every_time_and_lists_the_largest() {
    let project = project("budget = 16463\nformat = 'bc7'", "");
    for _ in 0..2 {
        let built = project.build();
        assert_eq!(built.summary.failed, 1);
        assert_says(&built.errors, &["desktop needs 16.1 KiB", "1 B over", "5.4 KiB  busy.dds"]);
    }
    assert_eq!(self::project("budget = 16464\nformat = 'bc7'", "").build().counts(), [3, 0, 0, 0]);
}

#[test]
fn fitting_spends_memory_where_it_shows() {
    let project = project("budget = '7 KiB'\nover-budget = 'fit'", "");
    let built = project.build_as_if_clean();
    assert_eq!(built.counts(), [3, 0, 0, 0]);
    assert!(total(&project) <= 7 << 10);
    assert_eq!((cooked(&project, "busy"), cooked(&project, "flat").1), ((PixelFormat::Bc7, 64), 4));
    assert_says(&built.explained, &["flat.png: max-size = ", "from the budget: 4×4", "not 64×64 bc7"]);
    assert_eq!(project.build().counts(), [0, 0, 3, 0]);
    project.write("flat.png", grainy(2, 4));
    assert!(!project.build_as_if_clean().cooked.contains(&"busy.png".into()));
}

#[test]
fn what_fits_already_is_left_alone() {
    let project = project("budget = '1 MiB'\nover-budget = 'fit'", "");
    project.build();
    assert_eq!(cooked(&project, "flat"), (PixelFormat::Bc7, 64));
}

#[test]
fn weights_pins_and_exact_usages_are_respected() {
    for rule in ["weight = 1e6", "pin = true", "min-psnr = 32"] {
        let project = project(
            "budget = '7 KiB'\nover-budget = 'fit'",
            &format!("[[rule]]\nmatch = 'calm.png'\n{rule}"),
        );
        assert_eq!(project.build().errors, "");
        assert_eq!(cooked(&project, "calm").1, 64, "{rule}");
        assert!(total(&project) <= 7 << 10);
    }
    let project =
        project("budget = '3 KiB'\nover-budget = 'fit'", "[[rule]]\nmatch = 'flat.png'\nusage = 'ui'");
    project.build();
    assert_eq!(cooked(&project, "flat"), (PixelFormat::Bc1, 64));
}

#[test]
fn a_budget_that_cannot_be_met_says_what_could_be() {
    let keys = |bytes: u32| format!("budget = {bytes}\nover-budget = 'fit'");
    assert_says(&project(&keys(71), "").build().errors, &["the least that it can be fitted into is 72 B"]);
    assert_eq!(project(&keys(72), "").build().errors, "");
}

#[test]
fn a_bad_image_fails_alone_under_a_budget() {
    let project = project("budget = '7 KiB'\nover-budget = 'fit'", "");
    project.write("bad.png", "");
    assert_eq!(project.build().counts(), [3, 0, 0, 1]);
}

#[test]
fn mistakes_in_budget_keys_are_shown() {
    for (keys, rules, cause) in [
        ("budget = 'lots'", "", "not a size"),
        ("over-budget = 'fit'", "", "needs a `budget`"),
        ("", "[[rule]]\nmatch = '*'\nweight = -1", "from 0"),
    ] {
        let project = project(keys, rules);
        assert_says(&project.try_build(project.options()).unwrap_err(), &[cause]);
    }
}

#[test]
fn a_dry_run_meets_the_budget_when_a_build_would_and_writes_nothing() {
    let fit = "\nover-budget = 'fit'";
    for (bytes, keys, failed) in [(32819, "", 1), (32820, "", 0), (71, fit, 1), (72, fit, 0)] {
        let project = project(&format!("budget = {bytes}{keys}"), "");
        let dry_run = || project.try_build(Options { dry_run: true, ..project.options() }).unwrap();
        let before = dry_run();
        assert!(!project.path("cooked").exists() && !project.path("../cache").exists());
        let built = project.build();
        assert_eq!((before.counts(), &before.errors), ([3, 0, 0, failed], &built.errors));
        assert_eq!(dry_run().counts(), [0, 0, 3, failed]);
        let written = digests(&project.path("cooked/.hotpot"));
        project.remove("busy.png");
        assert_eq!(dry_run().summary.failed, 0);
        assert_eq!(digests(&project.path("cooked/.hotpot")), written);
    }
}
