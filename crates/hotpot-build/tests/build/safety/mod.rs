mod ownership;

use hotpot_build::Options;

use crate::project::{Project, assert_says, digests, image, png};

#[test]
fn clashing_outputs_are_refused_with_both_sources_named() {
    let jpeg = image(8, 8, 1, image::ImageFormat::Jpeg);
    for (one, other) in [
        ("Hero.png", "hero.png"),
        ("É/x.png", "é/X.png"),
        ("d.png", "d.dds/e.jpg"),
        ("\u{e9}.png", "e\u{301}.png"),
    ] {
        let project = Project::new();
        project.write(one, png(1)).write(other, &jpeg).write("fine.png", png(2));
        // A file system that ignores case cannot hold both sources.
        if project.read(one) == jpeg {
            continue;
        }
        let built = project.build();
        assert_eq!(built.counts(), [1, 0, 0, 2]);
        assert_says(&built.errors, &[one, other]);
        assert_eq!(project.outputs(), ["desktop/fine.dds"]);
    }
}

#[test]
fn litter_hidden_files_and_other_tools_outputs_are_ignored() {
    let project = Project::new();
    let litter = [
        ".a.png",
        ".git/b.png",
        "c.png~",
        "#c.png#",
        "c.png.tmp",
        "c.png.tmp42",
        "c.tmp.png",
        "~$c.png",
        "Thumbs.db",
        "c.png___jb_tmp___",
    ];
    let outputs = [
        "build/CMakeCache.txt",
        "build/a.png",
        "target/CACHEDIR.TAG",
        "earlier/.hotpot/lock",
        "earlier/desktop/a.dds",
    ];
    litter.iter().chain(&outputs).for_each(|path| _ = project.write(path, "rubbish"));
    assert_eq!(project.write("real.png", png(1)).build().counts(), [1, 0, 0, 0]);
}

#[test]
fn no_output_folder_may_hold_the_sources() {
    for (manifest, source) in [
        ("out = '.'", "desktop/a.txt"),
        ("source = 'desktop'\nout = '.'", "desktop/a.txt"),
        ("source = 'cooked/desktop/in'", "cooked/desktop/in/a.txt"),
    ] {
        let project = Project::new();
        project.manifest(manifest).write(source, "source");
        let before = digests(&project.path(""));
        assert_says(&project.try_build(project.options()).unwrap_err(), &["could overwrite sources"]);
        assert_eq!(digests(&project.path("")), before);
    }
    let project = Project::new();
    project.write("a.txt", "outer").write("inner/a.txt", "inner");
    let options = Options { platform_dir: Some(project.path("inner")), ..project.options() };
    assert_says(&project.try_build(options).unwrap_err(), &["could overwrite sources"]);
}

#[test]
fn the_output_folder_may_be_around_the_source_folder() {
    let project = Project::new();
    project.manifest("source = 'assets'\nout = '.'").write("assets/a.txt", "a");
    assert_eq!((project.build().counts(), project.text("desktop/a.txt")), ([1, 0, 0, 0], "a".into()));
}

#[test]
fn builds_of_one_folder_take_turns() {
    let project = Project::new();
    (0..12).for_each(|seed| _ = project.write(&format!("{seed}.png"), png(seed)));
    let cooked: usize = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| project.build())).map(|build| build.join().unwrap().summary.cooked)
    })
    .iter()
    .sum();
    assert_eq!((cooked, project.build_as_if_clean().counts()), (12, [0, 0, 12, 0]));
}

#[cfg(unix)]
mod symlinks {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn are_followed_without_looping() {
        let project = Project::new();
        project.write("../shared/a.txt", "a").write("d/b.txt", "b");
        let links = [
            ("../shared", "linked"),
            ("..", "d/up"),
            ("../..", "d/above"),
            ("../game/d", "../shared/back"),
            ("b.txt", "d/c.txt"),
            ("cooked", "mirror"),
        ];
        project.build();
        links.iter().for_each(|(target, link)| symlink(target, project.path(link)).unwrap());
        assert_eq!(project.build().errors, "");
        assert_eq!(
            project.outputs(),
            ["d/b.txt", "d/c.txt", "linked/a.txt", "linked/back/b.txt", "linked/back/c.txt"]
                .map(|path| format!("desktop/{path}"))
        );
        assert_eq!(project.write("../shared/a.txt", "A").build().cooked, ["linked/a.txt"]);
    }

    #[test]
    fn that_lead_nowhere_fail_and_keep_their_last_good_outputs() {
        let project = Project::new();
        symlink("../shared", project.path("linked")).unwrap();
        project.write("../shared/a.txt", "a").build();
        assert_says(
            &project.rename("../shared", "../moved").build().errors,
            &["linked: cannot follow the symlink"],
        );
        assert_eq!(project.outputs(), ["desktop/linked/a.txt"]);
    }

    #[test]
    fn in_the_output_folder_never_lead_a_build_to_a_source() {
        let project = Project::new();
        project.write("d/a.txt", "inner").write("e/a.txt", "precious").write("b.txt", "b").build();
        std::fs::remove_dir_all(project.path("cooked/desktop/d")).unwrap();
        symlink("../../e", project.path("cooked/desktop/d")).unwrap();
        symlink("../../e/a.txt", project.remove("cooked/desktop/b.txt").path("cooked/desktop/b.txt"))
            .unwrap();
        assert_says(&project.build().errors, &["a symlink leads out of the output folder"]);
        project.remove("d/a.txt").build();
        assert_eq!(project.text("e/a.txt"), "precious");
    }
}

#[cfg(unix)]
#[test]
fn a_symlink_in_the_state_is_not_written_through() {
    let project = Project::new();
    project.write("a.txt", "a").write("../precious", "precious text").write("cooked/.hotpot/x", "");
    for name in ["lock", "sources", "desktop.assets"] {
        std::os::unix::fs::symlink(project.path("../precious"), project.path("cooked/.hotpot").join(name))
            .unwrap();
    }
    project.build_as_if_clean();
    assert_eq!(project.text("../precious"), "precious text");
}

#[test]
fn a_lock_file_of_all_ones_does_not_stall_the_build() {
    let project = Project::new();
    project.write("a.txt", "a").write("cooked/.hotpot/lock", [0xFF; 64]).build_as_if_clean();
    assert_eq!(project.outputs(), ["desktop/a.txt"]);
}
