//! Builds replace and remove only what they wrote.

use hotpot_build::{Event, Options};

use crate::project::{Built, Project, assert_says, digests, png};

const EVERY_KIND: &str = "source = 'assets'\nout = '.'\n[platform.desktop]\nids = ['rust']\npack = true\n\
                          [[atlas]]\nname = 'sheet'\nmatch = 's/*'";
const OUTPUTS: [&str; 6] = [
    "desktop.rs",
    "desktop.hpak",
    "desktop/a.txt",
    "desktop/b.dds",
    "desktop/sheet.json",
    "desktop/sheet-0.dds",
];

fn every_kind() -> Project {
    let project = Project::new();
    project.manifest(EVERY_KIND).write("assets/a.txt", "a").write("assets/b.png", png(1));
    project.write("assets/s/1.png", png(2));
    project
}

fn force(project: &Project) -> Built {
    project.try_build(Options { force: true, ..project.options() }).unwrap()
}

/// Gives the warnings.
fn clean(project: &Project, options: Options) -> String {
    let warnings = std::sync::Mutex::new(String::new());
    let observer = |event: Event| {
        if let Event::Warning(message) = event {
            warnings.lock().unwrap().push_str(message);
        }
    };
    hotpot_build::clean(&project.path(""), &options, &observer).unwrap();
    warnings.into_inner().unwrap()
}

fn name(path: &str) -> &str {
    path.rsplit('/').next().unwrap()
}

#[test]
fn a_users_file_at_a_planned_path_is_refused_by_name_until_forced() {
    for path in OUTPUTS {
        let project = every_kind();
        project.write(path, "mine");
        let dry_run = project.try_build(Options { dry_run: true, ..project.options() }).unwrap();
        // Until a job has run, only its main output is known.
        if !path.contains("sheet") {
            assert_says(&(dry_run.errors + &dry_run.warnings), &[name(path), "did not write"]);
        }
        for _ in 0..2 {
            let built = project.build();
            assert_eq!(built.summary.failed, 1, "{path}");
            assert_says(&built.errors, &[name(path), "did not write", "--force"]);
        }
        clean(&project, project.options());
        assert_eq!(project.text(path), "mine");

        assert_eq!(force(&project).errors, "");
        assert_ne!(project.text(path), "mine");
        assert_eq!(project.build().counts(), [0, 0, 3, 0]);
        clean(&project, project.options());
        assert!(!project.path(path).exists());
    }
}

#[test]
fn a_named_folder_keeps_the_users_files() {
    let project = Project::new();
    project.write("a.txt", "a").write("b.txt", "b").write("../art/a.txt", "mine");
    let options = || Options { platform_dir: Some(project.path("../art")), ..project.options() };
    assert_eq!(project.try_build(options()).unwrap().counts(), [1, 0, 0, 1]);
    clean(&project, options());
    assert_eq!((project.text("../art/a.txt"), project.path("../art/b.txt").exists()), ("mine".into(), false));
}

#[test]
fn with_the_state_lost_right_files_are_adopted_and_others_refused() {
    let project = every_kind();
    project.build();
    std::fs::remove_dir_all(project.path(".hotpot")).unwrap();
    assert_eq!(project.build().errors, "");
    assert_eq!(clean(&project, project.options()), "");
    assert!(OUTPUTS.iter().all(|path| !project.path(path).exists()));

    project.build();
    std::fs::remove_dir_all(project.path(".hotpot")).unwrap();
    assert_says(&project.write("assets/a.txt", "new").build().errors, &["a.txt: hotpot did not write"]);
    assert_eq!(project.text("desktop/a.txt"), "a");
}

#[test]
fn an_altered_output_is_repaired_and_a_copy_is_kept() {
    for path in OUTPUTS {
        let project = every_kind();
        project.build();
        let right = project.read(path);
        let built = project.write(path, "an edit").build();
        assert_eq!((built.errors.as_str(), project.read(path)), ("", right));
        assert_says(&built.warnings, &[name(path), "was altered"]);
        let copy = built.warnings.trim_end().rsplit_once(" is now ").unwrap().1;
        assert_says(&clean(&project, project.options()), &["copies of outputs"]);
        assert_eq!(std::fs::read(copy).unwrap(), b"an edit");
    }
}

#[test]
fn an_altered_output_is_never_removed() {
    for (path, by_clean) in OUTPUTS.into_iter().flat_map(|path| [(path, false), (path, true)]) {
        let project = every_kind();
        project.build();
        // One byte in the middle, which for the pack is in an entry.
        let mut edited = project.read(path);
        let at = edited.windows(4).position(|bytes| bytes == b"DDS ").unwrap_or(edited.len() / 2);
        edited[at] ^= 1;
        project.write(path, &edited);
        let warnings = if by_clean {
            clean(&project, project.options())
        } else {
            project
                .manifest("source = 'assets'\nout = '.'\n[[rule]]\nmatch = '**'\nskip = true")
                .build()
                .warnings
        };
        assert_says(&warnings, &[name(path), "not removed"]);
        assert_eq!(project.read(path), edited);
        assert_eq!(OUTPUTS.iter().filter(|path| project.path(path).exists()).count(), 1);
        assert_says(&project.manifest(EVERY_KIND).build().errors, &[name(path), "did not write"]);
    }
}

#[test]
fn outputs_that_were_only_touched_are_still_hotpots() {
    let project = every_kind();
    project.build();
    let touch = || OUTPUTS.iter().for_each(|path| _ = project.write(path, project.read(path)));
    touch();
    let built = project.write("assets/a.txt", "new").write("assets/c.txt", "c").build();
    assert_eq!(built.errors + &built.warnings, "");
    touch();
    assert_eq!(clean(&project, project.options()), "");
    assert!(OUTPUTS.iter().all(|path| !project.path(path).exists()));
}

#[test]
fn a_build_that_stops_while_writing_still_owns_the_old_file_and_the_new() {
    let project = every_kind();
    project.build();
    let journal = ".hotpot/desktop.assets";
    let before = project.read(journal).len();
    project.write("assets/a.txt", "second").build();
    // The first frame that was added is the record made before writing: a length, a checksum and entries.
    let state = project.read(journal);
    let length = u64::from_le_bytes(state[before..][..8].try_into().unwrap()) as usize;
    for left in ["a", "second"] {
        project.write(journal, &state[..before + 16 + length]).write("desktop/a.txt", left);
        let built = project.write("assets/a.txt", "third").build();
        assert_says(&built.explained, &["did not finish"]);
        assert_eq!(
            (built.errors + &built.warnings, project.text("desktop/a.txt")),
            ("".into(), "third".into())
        );
    }

    // With the source changed back there is nothing to write, but a partial file to remove.
    let partial = format!("desktop/.hotpot-{:016x}.tmp", xxhash_rust::xxh3::xxh3_64(b"a.txt"));
    project.write(journal, &state[..before + 16 + length]).write("desktop/a.txt", "a").write(&partial, "sec");
    assert_eq!(project.write("assets/a.txt", "a").build().errors, "");
    assert!(!project.path(&partial).exists());
}

#[test]
fn a_path_passes_from_one_job_to_another() {
    let project = Project::new();
    project.manifest("[[atlas]]\nname = 'sheet'\nmatch = 's/*'").write("s/1.png", png(1)).build();
    let built = project.manifest("").write("sheet-0.png", png(2)).build_as_if_clean();
    assert_eq!(built.warnings, "");
}

#[test]
fn a_folder_of_sources_cannot_become_the_output_folder() {
    for (manifest, out) in [("", Some("assets/ui")), ("out = 'assets/ui'", None)] {
        for own in ["assets/ui/desktop/a.txt", "assets/ui/button.txt", "assets/ui/desktop.rs"] {
            let project = Project::new();
            project.manifest(&format!("source = 'assets'\n{manifest}\n[platform.desktop]\nids = ['rust']"));
            project.write("assets/a.txt", "a").write(own, "a source");
            let before = digests(&project.path(""));
            let options = Options { out: out.map(|out| project.path(out)), force: true, ..project.options() };
            assert_says(&project.try_build(options).unwrap_err(), &[name(own), "among the sources"]);
            assert_eq!(digests(&project.path("")), before);
            assert!(!project.path("assets/ui/.hotpot").exists());
        }
    }
}

#[test]
fn an_output_folder_among_the_sources_survives_the_loss_of_its_state() {
    let project = Project::new();
    project.manifest("out = 'built'\n[platform.desktop]\npack = true").write("a.png", png(1)).build();
    std::fs::remove_dir_all(project.path("built/.hotpot")).unwrap();
    let built = project.build();
    assert_eq!((built.counts(), built.warnings.as_str()), ([0, 1, 0, 0], ""));
}

#[test]
fn a_users_own_cooked_folder_is_not_passed_over_in_silence() {
    let project = Project::new();
    project.write("raw/steak.png", png(1)).write("cooked/steak.png", png(2));
    let elsewhere =
        || project.try_build(Options { out: Some(project.path("../out")), ..project.options() }).unwrap();
    assert_eq!(elsewhere().cooked, ["cooked/steak.png", "raw/steak.png"]);
    for built in [project.build(), project.build(), elsewhere()] {
        assert_says(&built.warnings, &["cooked", "steak.png", "does not build it"]);
    }
    assert_eq!(project.remove("cooked/steak.png").build().warnings, "");

    let project = Project::new();
    assert_says(
        &project.write("cooked/desktop/wall.png", png(1)).build().warnings,
        &["wall.png", "does not build it"],
    );
}

#[cfg(unix)]
mod symlinks {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn that_are_pointed_elsewhere_give_no_right_to_what_is_there() {
        let project = Project::new();
        project.write("a.txt", "a").write("b.txt", "b").write("../first/x", "").write("cooked/.keep", "");
        symlink("../../first", project.path("cooked/desktop")).unwrap();
        assert_eq!(project.build().counts(), [2, 0, 0, 0]);
        project
            .write("../second/a.txt", "mine")
            .write("../second/b.txt", "mine too")
            .remove("cooked/desktop");
        symlink("../../second", project.path("cooked/desktop")).unwrap();
        assert_says(&project.remove("b.txt").build().errors, &["a.txt: hotpot did not write"]);
        clean(&project, project.options());
        assert_eq!([project.text("../second/a.txt"), project.text("../second/b.txt")], ["mine", "mine too"]);
    }

    #[test]
    fn at_an_outputs_path_are_the_users() {
        for (path, target) in OUTPUTS.into_iter().zip(["../theirs", "../missing"].into_iter().cycle()) {
            let project = every_kind();
            project.write("../theirs", "theirs").build();
            symlink(project.path(target), project.remove(path).path(path)).unwrap();
            assert_says(&project.build().errors, &[name(path), "did not write"]);
            clean(&project, project.options());
            assert!(project.path(path).is_symlink());
            assert_eq!(force(&project).errors, "");
            assert_eq!(
                (project.path(path).is_symlink(), project.text("../theirs")),
                (false, "theirs".into())
            );
        }
    }

    #[test]
    fn make_sources_that_force_does_not_overwrite() {
        let project = every_kind();
        symlink("../desktop.rs", project.write("desktop.rs", "mine").path("assets/code.rs")).unwrap();
        assert_says(&force(&project).errors, &["desktop.rs: this is a source"]);
        assert_eq!(project.text("desktop.rs"), "mine");

        let project = Project::new();
        project.write("a.txt", "a").write("../art/a.txt", "mine");
        symlink("../art", project.path("ui")).unwrap();
        let options =
            Options { platform_dir: Some(project.path("../art")), force: true, ..project.options() };
        assert_says(&project.try_build(options).unwrap_err(), &["a.txt", "among the sources"]);
        assert_eq!(project.text("../art/a.txt"), "mine");
    }
}
