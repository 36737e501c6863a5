use hotpot_runtime::PixelFormat;
use hotpot_runtime::texture::Shape;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::project::{Project, assert_says, desc, png};

const FULL: &str = r#"source = "assets"
[platform.desktop]
[platform.handheld]
preset = "gles1"
max-size = 4

[[rule]]
match = "ui/**"
usage = "ui"
format = "rgba8"

[[rule]]
match = ["ui/**"]
platforms = ["handheld"]
format = "rgba4444"

[[rule]]
match = "hd/"
not-platforms = "desktop"
skip = true

[[rule]]
match = "raw/*.png"
kind = "copy"
"#;

fn full() -> Project {
    let project = Project::new();
    ["ui/a.png", "hd/b.png", "raw/c.png", "raw/deep/d.png"]
        .iter()
        .for_each(|path| _ = project.write(&format!("assets/{path}"), png(1)));
    project.manifest(FULL);
    project
}

#[test]
fn later_rules_override_earlier_ones_key_by_key_on_their_platforms() {
    let project = full();
    assert_eq!(project.build_as_if_clean().warnings, "");
    let desktop =
        ["hd/b.dds", "raw/c.png", "raw/deep/d.dds", "ui/a.dds"].map(|path| format!("desktop/{path}"));
    let handheld = ["raw/c.png", "raw/deep/d.ktx", "ui/a.ktx"].map(|path| format!("handheld/{path}"));
    assert_eq!(project.outputs(), [&desktop[..], &handheld].concat());
    let [large, small] =
        ["cooked/desktop/ui/a.dds", "cooked/handheld/ui/a.ktx"].map(|path| desc(&project.read(path)));
    assert_eq!((large.format, large.width, large.levels), (PixelFormat::Rgba8, 8, 1));
    assert_eq!((small.format, small.width, small.levels), (PixelFormat::Rgba4444, 4, 1));
}

#[test]
fn a_manifest_saved_on_windows_means_the_same() {
    let project = full();
    project.build();
    let saved = format!("\u{feff}{}", FULL.replace('\n', "\r\n").replace("ui/**", r"ui\\**"));
    assert_eq!(project.manifest(&saved).build().counts(), [0, 0, 7, 0]);
}

#[test]
fn a_mistake_is_shown_at_its_line_with_the_nearest_valid_word() {
    let cases = [
        ("sorce = 'x'", 1, "did you mean `source`"),
        ("[[rules]]", 1, "did you mean `rule`"),
        ("source = 'nowhere'", 1, "there is no folder"),
        ("[[rule]]\nmatch = '*'\nmax_size = 3", 3, "did you mean `max-size`"),
        ("[[rule]]\nmatch = '*'\nformat = 'rgba444'", 3, "did you mean `rgba4444`"),
        ("[[rule]]\nmatch = '*'\nusage = 'colour'", 3, "did you mean `color`"),
        ("[[rule]]\nmatch = '*'\ncontainer = 'glbb'", 3, "did you mean `glb`"),
        ("[[rule]]\nmatch = '*'\nmax-size = 'big'", 3, "invalid `max-size`"),
        ("[[rule]]\nmatch = '*'\nrdo = nan", 3, "finite"),
        ("[[rule]]\nmatch = '*'\ntrim = true", 3, "such as `atlas`"),
        ("[[rule]]\nmatch = '*'\nout = 'x'", 3, "at the top"),
        ("[[rule]]\nmatch = '*'\nplatforms = ['deskop']", 3, "did you mean `desktop`"),
        ("\n[[rule]]\nusage = 'ui'", 2, "needs `match`"),
        ("[rule]\nmatch = '*'", 1, "two pairs of brackets"),
        ("[[rule]]\nmatch = '[a'", 2, "invalid pattern"),
        ("[platform.andriod]", 1, "did you mean `android`"),
        ("[platform.a]\npreset = 'gles11'", 2, "did you mean `gles1`"),
        ("[platform.desktop]\nids = ['c', 'rus']", 2, "did you mean `rust`"),
        ("[platform.'../x']\npreset = 'desktop'", 1, "cannot name a platform"),
        ("[platform.ios]\n[platform.IOS]\npreset = 'ios'", 2, "share a folder"),
        ("[[atlas]]\nname = '../x'\nmatch = '*'", 2, "not a path inside the output folder"),
        ("\n\nout = ", 3, ""),
    ];
    let project = Project::new();
    for (manifest, line, advice) in cases {
        let message = project.manifest(manifest).try_build(project.options()).unwrap_err();
        assert_says(
            &message,
            &[&format!("hotpot.toml:{line}: "), advice, manifest.lines().nth(line - 1).unwrap().trim()],
        );
    }
    assert!(!project.path("cooked").exists());
}

#[test]
fn no_damage_to_a_manifest_panics() {
    let project = full();
    let edits = proptest::collection::vec((0..FULL.len(), 0..12usize, "[\\[\\]\"=.\n*{}é0a-]{0,3}"), 1..4);
    let check = |edits: Vec<(usize, usize, String)>| {
        let mut text = FULL.to_owned();
        for (at, length, new) in edits {
            text.replace_range(text.floor_char_boundary(at)..text.floor_char_boundary(at + length), &new);
        }
        let outcome =
            project.manifest(&text).try_build(hotpot_build::Options { dry_run: true, ..Default::default() });
        prop_assert!(outcome.err().is_none_or(|message| message.contains("hotpot.toml:")));
        Ok(())
    };
    TestRunner::deterministic().run(&edits, check).unwrap();
}

#[test]
fn a_pattern_that_matches_nothing_is_a_warning() {
    let project = Project::new();
    let built =
        project.manifest("[[rule]]\nmatch = '*.png'\nusage = 'ui'").write("deep/a.png", png(1)).build();
    assert_says(&built.warnings, &["hotpot.toml:2: `*.png` matches nothing", "**"]);
    assert_eq!(built.counts(), [1, 0, 0, 0]);
}

#[test]
fn with_makes_one_texture_of_several_images() {
    let project = Project::new();
    project.manifest("[[rule]]\nmatch = '**/*_px.png'\nwith = ['*_nx.png', '*_py.png', '*_ny.png', '*_pz.png', '*_nz.png']\nname = '*'\nshape = 'cube'");
    ["px", "nx", "py", "ny", "pz"]
        .iter()
        .zip(0..)
        .for_each(|(face, seed)| _ = project.write(&format!("d/sky_{face}.png"), png(seed)));
    assert_says(&project.build().errors, &["d/sky_nz.png: there is no such file", "hotpot.toml:3"]);
    project.write("d/sky_nz.png", png(9)).build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/d/sky.dds"]);
    assert_eq!(desc(&project.read("cooked/desktop/d/sky.dds")).shape, Shape::Cube);
    assert_says(
        &project.write("d/sky_py.png", png(10)).build_as_if_clean().explained,
        &["d/sky_py.png changed"],
    );
}

#[test]
fn init_writes_a_manifest_that_builds_and_never_replaces_one() {
    let project = Project::new();
    project
        .write("assets/UI/a.png", png(1))
        .write("assets/[x]/sprites/b.png", png(2))
        .write("src/main.c", "");
    hotpot_build::init(&project.path(""), &["gles1".into()]).unwrap();
    assert_eq!(project.build_as_if_clean().warnings, "");
    assert_eq!(project.outputs(), ["gles1/UI/a.ktx", "gles1/[x]/sprites/b.ktx"]);
    assert_eq!(desc(&project.read("cooked/gles1/UI/a.ktx")).levels, 1);
    assert_says(&hotpot_build::init(&project.path(""), &[]).unwrap_err().to_string(), &["already"]);
}

#[test]
fn the_schema_has_the_keys_of_every_table() {
    let schema = hotpot_build::schema();
    let rule = &schema["properties"]["rule"]["items"]["properties"];
    assert!(
        ["match", "not-platforms", "max-size", "lods"].iter().all(|key| rule[key]["description"].is_string())
    );
    assert_says(&rule["container"].to_string(), &["ktx2", "glb"]);
}
