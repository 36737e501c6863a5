use crate::support::Project;

fn with_image(name: &str) -> Project {
    let project = Project::new();
    project.write_png(name, 10, 6, |x, y| [x as u8 * 20, y as u8 * 40, 77, 255]);
    project
}

#[test]
fn a_texture_is_cooked_described_decoded_and_compared() {
    let project = with_image("wall.png");
    project.succeed("texture wall.png -o new/wall.KTX2 --format rgba8 --zstd");
    let info = project.succeed("info new/wall.KTX2 --json").json();
    assert_eq!([&info["format"], &info["color_space"], &info["supercompression"]], ["rgba8", "srgb", "zstd"]);
    assert_eq!([&info["width"], &info["height"], &info["levels"]], [10, 6, 4]);
    project.succeed("decode new/wall.KTX2 -o back.png");
    assert_eq!(
        project.succeed("compare wall.png back.png").stdout,
        "PSNR inf dB (r inf, g inf, b inf, a inf)\nSSIM 1.00000\n"
    );
    project.succeed("decode new/wall.KTX2 -o small.exr --level 1");
    assert_eq!(image::image_dimensions(project.path("small.exr")).unwrap(), (5, 3));
    assert!(project.run("decode new/wall.KTX2 -o none.png --level 4").stderr.contains("0 to 3"));
}

#[test]
fn compare_measures_a_known_error() {
    let project = with_image("a.png");
    project.write_png("b.png", 10, 6, |x, y| [x as u8 * 20 + 10, y as u8 * 40, 77, 255]);
    let result = project.succeed("compare a.png b.png --json --diff diff.png").json();
    let hundredths = |key: &str| (result["psnr"][key].as_f64().unwrap() * 100.0).round();
    assert_eq!([hundredths("r"), hundredths("rgb"), hundredths("g")], [2813.0, 3290.0, 99_900.0]);
    assert!((0.99..1.0).contains(&result["ssim"].as_f64().unwrap()));
    assert_eq!(image::open(project.path("diff.png")).unwrap().into_rgb8()[(0, 0)].0, [80, 0, 0]);
}

#[test]
fn the_name_gives_the_usage_and_only_a_platform_brings_limits() {
    let project = Project::new();
    project.write_png("wall_normal.png", 10, 6, |x, y| [110 + x as u8 * 4, 110 + y as u8 * 6, 252, 255]);
    for (flags, format, width, container) in
        [("-q", "bc5", 10, "dds"), ("--platform desktop-legacy --resize blocks", "bc1", 12, "dds-legacy")]
    {
        project.succeed(&format!("texture wall_normal.png -o out.dds {flags}"));
        let info = project.succeed("info out.dds --json").json();
        assert_eq!(
            [&info["format"], &info["container"], &info["color_space"]],
            [format, container, "linear"]
        );
        assert_eq!(info["width"], width);
    }
}

#[test]
fn a_bad_source_is_named_and_leaves_the_old_output() {
    let project = with_image("good.png");
    project.write("out.dds", "old");
    for (bytes, cause) in
        [(&b""[..], "empty"), (b"hello", "not an image"), (&project.read("good.png")[..60], "PNG")]
    {
        project.write("bad.png", bytes);
        let outcome = project.run("texture bad.png -o out.dds");
        assert!(
            outcome.code == 1 && outcome.stderr.contains("bad.png: ") && outcome.stderr.contains(cause),
            "{}",
            outcome.stderr
        );
    }
    assert_eq!(project.read("out.dds"), b"old");
}

#[test]
fn a_source_is_never_overwritten() {
    let project = with_image("wall.png");
    let before = project.read("wall.png");
    project.write("level.json", "{}");
    for command in [
        "texture wall.png -o ./wall.png",
        "texture wall.png -o new/../wall.png",
        "report -o wall.png",
        "report -o level.json",
    ] {
        assert_ne!(project.run(command).code, 0, "{command}");
    }
    assert_eq!(project.read("level.json"), b"{}");
    assert_eq!(project.read("wall.png"), before);
}

#[test]
fn wrong_usage_exits_with_2() {
    let project = with_image("a.png");
    for flags in [
        "-o a.xyz",
        "-o a.dds --format bc9",
        "-o a.dds --container ktx",
        "-o a.dds --max-size 0",
        "-o a.dds -j 0",
        "-o a.dds --alpha-cutoff 128",
        "-o a.dds --rdo 50",
        "-o a.dds --min-psnr NaN",
        "-o a.png --format bc7",
    ] {
        assert_eq!(project.run(&format!("texture a.png {flags}")).code, 2, "{flags}");
    }
}

#[test]
fn a_switch_takes_true_or_false_but_not_a_file() {
    let project = with_image("a.png");
    for (flags, first_row) in
        [("--flip-y a.png", "bottom"), ("--flip-y true a.png", "bottom"), ("a.png --flip-y false", "top")]
    {
        project.succeed(&format!("texture {flags} -o a.ktx"));
        assert_eq!(project.succeed("info a.ktx --json").json()["first_row"], first_row);
    }
}

#[cfg(unix)]
#[test]
fn an_output_that_is_not_a_plain_file_is_left_alone() {
    let project = with_image("a.png");
    let _socket = std::os::unix::net::UnixListener::bind(project.path("out.dds")).unwrap();
    assert_eq!(project.run("texture a.png -o out.dds").code, 1);
    assert!(!project.path("out.dds").is_file());
}
