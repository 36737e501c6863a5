use std::fs::File;
use std::sync::Once;
use std::time::Duration;

use hotpot_build::{Event, Options, Session};
use hotpot_runtime::PixelFormat;

use crate::project::{Project, assert_says, desc, digests, image, png};

#[test]
fn a_plain_folder_builds_for_desktop_and_then_is_fresh() {
    let project = Project::new();
    project
        .write("a/b.png", png(1))
        .write(
            "wall_normal.PNG",
            crate::defaults::drawn(8, 8, |x, y| [100 + 8 * x as u8, 100 + 8 * y as u8, 250, 255]),
        )
        .write("a/notes.txt", "hi")
        .write("main.lua", "print(1)");
    assert_eq!(project.build_as_if_clean().counts(), [4, 0, 0, 0]);
    assert_eq!(
        project.outputs(),
        ["desktop/a/b.dds", "desktop/a/notes.txt", "desktop/main.lua", "desktop/wall_normal.dds"]
    );
    assert_eq!(desc(&project.read("cooked/desktop/wall_normal.dds")).format, PixelFormat::Bc5);
    assert_eq!(project.build().counts(), [0, 0, 4, 0]);
}

#[test]
fn stale_outputs_go_and_other_peoples_files_stay() {
    let project = Project::new();
    project.manifest("[platform.desktop]\nids = ['c']");
    project.write("gone/a.png", png(1)).write("old.png", png(2)).write("c.png", png(3)).build();
    project.write("cooked/desktop/theirs.txt", "mine").remove("gone/a.png").rename("old.png", "new.png");
    project.manifest("[platform.desktop]\nids = ['c']\n[[rule]]\nmatch = 'c.png'\ncontainer = 'ktx2'");
    assert_eq!(project.build().counts(), [1, 1, 0, 0]);
    assert_eq!(project.outputs(), ["desktop.h", "desktop/c.ktx2", "desktop/new.dds", "desktop/theirs.txt"]);
    project.remove("cooked/desktop/theirs.txt").build_as_if_clean();
}

#[test]
fn a_dropped_platform_goes_but_one_that_was_only_not_asked_for_stays() {
    let project = Project::new();
    project.manifest("[platform.desktop]\n[platform.gles1]\nids = ['rust']").write("a.png", png(1)).build();
    project.build_for("raylib");
    project.manifest("[platform.desktop]").build();
    assert_eq!(project.outputs(), ["desktop/a.dds", "raylib/a.dds"]);
}

#[test]
fn settings_and_versions_rebuild_what_they_touch_and_comments_nothing() {
    let project = Project::new();
    project.write("a.png", png(1)).write("b.png", png(2)).write("c.txt", "c");
    project.manifest("[[rule]]\nmatch = 'b.png'\nmips = 'none'").build();
    let built = project
        .manifest("[[rule]]\nmatch = 'b.png'\nmips = 'none'\n[[rule]]\nmatch = 'a.png'\neffort = 'fast'")
        .build_as_if_clean();
    assert_eq!(built.cooked, ["a.png"]);
    assert_says(
        &built.explained,
        &[
            "a.png: its settings changed",
            "effort = \"fast\" from",
            "hotpot.toml:6",
            "from the desktop preset",
        ],
    );
    assert_eq!(
        project.manifest("[[rule]]\nmatch = 'a.png'\neffort = 'fast'").build_as_if_clean().cooked,
        ["b.png"]
    );
    assert_eq!(
        project.manifest("# Hello\n[[rule]]\nmatch = 'a.png'\neffort = 'fast'").build().counts(),
        [0, 0, 3, 0]
    );
    let built = project.try_build(Options { salt: "next".into(), ..project.options() }).unwrap();
    assert_eq!(built.counts(), [3, 0, 0, 0]);
    assert_says(&built.explained, &["a.png: hotpot's version changed"]);
}

#[test]
fn content_decides_and_not_times() {
    let project = Project::new();
    let bmp = |seed| image(8, 8, seed, image::ImageFormat::Bmp);
    let set_time =
        |time| File::options().write(true).open(project.path("a.bmp")).unwrap().set_modified(time).unwrap();
    project.write("a.bmp", bmp(0)).build();
    for seed in 1..6 {
        assert_eq!(
            project.write("a.bmp", bmp(seed)).build().cooked,
            ["a.bmp"],
            "the same size, a moment later"
        );
    }
    // Once a file has been still for a tick of the clock, its metadata is trusted.
    std::thread::sleep(Duration::from_millis(30));
    project.build();
    let time = project.path("a.bmp").metadata().unwrap().modified().unwrap();
    for (seed, time) in [(6, time), (7, time - Duration::from_secs(9999))] {
        project.write("a.bmp", bmp(seed));
        set_time(time);
        assert_says(&project.build_as_if_clean().explained, &["a.bmp: a.bmp changed"]);
    }
    set_time(time + Duration::from_secs(5));
    assert_eq!(project.build().counts(), [0, 0, 1, 0]);
}

#[test]
fn a_source_edited_during_a_build_poisons_nothing() {
    for at_start in [true, false] {
        let project = Project::new();
        project.write("a.png", png(1)).write("twin.png", png(1)).write("b.txt", "one");
        let once = Once::new();
        let edit = |event: Event| {
            if matches!(event, Event::Job(_)) || at_start && matches!(event, Event::Started { .. }) {
                once.call_once(|| _ = project.write("a.png", png(2)).write("b.txt", "two"));
            }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
        assert_eq!(
            pool.install(|| Session::new(project.path(""), project.options()).build(&edit)).unwrap().failed,
            0
        );
        project.build_as_if_clean();
        project.write("a.png", png(1)).write("b.txt", "one").build_as_if_clean();
    }
}

#[test]
fn altered_and_missing_outputs_are_repaired() {
    let project = Project::new();
    project.write("a.png", png(1)).write("d/b.txt", "text").write("c.txt", "c").build();
    project
        .write("cooked/desktop/d/b.txt", "TEXT")
        .remove("cooked/desktop/a.dds")
        .write("cooked/desktop/c.txt", "c");
    let built = project.build_as_if_clean();
    assert_eq!(built.counts(), [0, 2, 1, 0]);
    assert_says(&built.explained, &["a.png: an output is missing or was altered"]);
}

#[test]
fn a_bad_asset_fails_alone_every_time_and_keeps_its_last_good_output() {
    let project = Project::new();
    project.write("bad.png", "").write("grön gräs 草.png", png(1)).write("was.png", png(2));
    assert_eq!(project.build().counts(), [2, 0, 0, 1]);
    let before = digests(&project.path("cooked"));
    project.write("was.png", "no image");
    for manifest in [
        "",
        "[[rule]]\nmatch = 'was.png'\ncontainer = 'ktx2'",
        "[[rule]]\nmatch = 'was.png'\nformat = 'pvrtc-4'",
    ] {
        let built = project.manifest(manifest).build();
        assert_eq!(built.counts(), [0, 0, 1, 2]);
        assert_says(&built.errors, &["bad.png: ", "was.png: "]);
        assert_eq!(digests(&project.path("cooked")), before);
    }
    assert_eq!(project.outputs(), ["desktop/grön gräs 草.dds", "desktop/was.dds"]);
}

#[test]
fn a_file_and_a_folder_can_trade_names() {
    let project = Project::new();
    project.write("a", "file").build();
    project.remove("a").write("a/b/c", "inner").build_as_if_clean();
    std::fs::remove_dir_all(project.path("a")).unwrap();
    project.write("a", "file").build_as_if_clean();
}

#[test]
fn a_dry_run_tells_and_writes_nothing() {
    let project = Project::new();
    let dry_run = || project.try_build(Options { dry_run: true, ..project.options() }).unwrap();
    project.write("a.png", png(1)).write("b.png", png(2));
    assert_eq!(dry_run().counts(), [2, 0, 0, 0]);
    assert!(!project.path("cooked").exists() && !project.path("../cache").exists());
    project.build();
    project.rename("a.png", "c.png").write("b.png", png(3));
    let before = [digests(&project.path("..")), digests(&project.path("cooked/.hotpot"))];
    let built = dry_run();
    assert_eq!((built.counts(), built.summary.removed), ([1, 1, 0, 0], 1));
    assert_eq!([digests(&project.path("..")), digests(&project.path("cooked/.hotpot"))], before);
}

#[test]
fn what_a_target_cannot_load_is_fitted_or_refused() {
    let project = Project::new();
    project
        .write("wide.png", image(4100, 4, 1, image::ImageFormat::Png))
        .write("odd.png", image(6, 6, 1, image::ImageFormat::Png));
    let built = project.build_for("gles2");
    let size = |path| desc(&project.read(path)).level_size(0);
    assert_eq!((size("cooked/gles2/wide.ktx")[0], size("cooked/gles2/odd.ktx")[0]), (2048, 6));
    assert_says(&built.explained, &["4100", "gles2"]);
    let built = project.manifest("[platform.gles2]\nformat = 'bc7'").build();
    assert_says(&built.errors, &["odd.png: gles2 cannot load bc7", "hotpot.toml:2"]);
}

#[test]
fn threads_folders_and_order_of_creation_leave_no_trace() {
    let build = |threads, reversed| {
        let project = Project::new();
        let mut files: Vec<_> = (0..8)
            .map(|seed| (format!("{}/{seed}.png", ["a", "sprites"][usize::from(seed % 2)]), png(seed)))
            .collect();
        files.push(("m.obj".into(), crate::models::TRIANGLE.into()));
        if reversed {
            files.reverse();
        }
        files.iter().for_each(|(path, bytes)| _ = project.write(path, bytes));
        project.manifest(
            "[platform.desktop]\nids = ['c', 'cpp', 'rust']\nrdo = 1.0\n[platform.gles3]\n[[atlas]]\nname = 's'\nmatch = 'sprites/*'",
        );
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert_eq!(pool.install(|| project.build()).errors, "");
        digests(&project.path("cooked"))
    };
    assert_eq!(build(1, false), build(8, true));
}

#[test]
fn clean_removes_only_what_was_built() {
    let project = Project::new();
    let clean = |platforms: &[&str]| {
        let options =
            Options { platforms: platforms.iter().map(|&name| name.into()).collect(), ..Options::default() };
        hotpot_build::clean(&project.path(""), &options, &|_| {}).unwrap().removed
    };
    project.manifest("[platform.desktop]\nids = ['c']\n[platform.gles1]").write("a/b.png", png(1)).build();
    project.write("cooked/desktop/a/theirs.txt", "mine");
    assert_eq!((clean(&["gles1"]), clean(&[])), (1, 2));
    assert_eq!(project.outputs(), ["desktop/a/theirs.txt"]);
    project.remove("cooked/desktop/a/theirs.txt").build();
    clean(&[]);
    assert!(!project.path("cooked").exists());
}

#[test]
fn a_named_folder_follows_the_platform_built_into_it() {
    let project = Project::new();
    project.write("a.png", png(1));
    for (platform, output) in [("desktop", "a.dds"), ("gles1", "a.ktx")] {
        let platform_dir = Some(project.path("../bin/assets"));
        project
            .try_build(Options { platforms: vec![platform.into()], platform_dir, ..project.options() })
            .unwrap();
        assert_eq!(digests(&project.path("../bin/assets")).into_keys().collect::<Vec<_>>(), [output]);
    }
}

#[test]
fn what_is_up_to_date_explains_its_choices_as_when_it_was_cooked() {
    let project = Project::new();
    project.write("é.png", png(1)).write("b_normal.png", png(2));
    let choices = || {
        let built = project.try_build(Options { explain: true, ..Options::default() }).unwrap();
        let mut lines: Vec<_> =
            built.explained.lines().filter(|line| line.contains("first choice")).map(String::from).collect();
        lines.sort();
        lines
    };
    let cooked = choices();
    assert_eq!((cooked.len(), &cooked), (2, &choices()));
}
