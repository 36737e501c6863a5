use std::io::Write;
use std::ops::ControlFlow;
use std::sync::mpsc;
use std::time::Duration;

use hotpot_build::{Event, Session};

use crate::project::{Project, digests, png};

/// Runs `saves` while the project is watched. Its argument waits until the outputs are right.
fn watching(project: &Project, saves: impl FnOnce(&dyn Fn())) {
    let (sender, builds) = mpsc::channel();
    let mut session = Session::new(project.path(""), project.options());
    // A thread that is never joined, since a failed test would leave it waiting for a change.
    std::thread::spawn(move || {
        let observer =
            |event: Event| assert!(!matches!(event, Event::Job(report) if report.source.contains("tmp")));
        session.watch(&observer, |_, _| sender.send(()).map_or(ControlFlow::Break(()), ControlFlow::Continue))
    });
    let settle = || {
        let clean = project.clean_build();
        while digests(&project.path("cooked")) != clean {
            if builds.recv_timeout(Duration::from_secs(30)).is_err() {
                assert_eq!(digests(&project.path("cooked")), clean, "no build gave the right outputs");
            }
        }
    };
    settle();
    saves(&settle);
}

#[test]
fn every_way_of_saving_is_seen_twice_over() {
    let project = Project::new();
    project.write("d/a.png", png(0));
    let pause = || std::thread::sleep(Duration::from_millis(60));
    watching(&project, |settle| {
        for round in [0, 10] {
            project.write("d/a.png.tmp", png(round + 1));
            pause();
            project.rename("d/a.png.tmp", "d/a.png");
            settle();

            project.remove("d/a.png");
            settle();
            project.write("d/a.png", png(round + 2));
            settle();

            let mut file = std::fs::File::create(project.path("d/a.png")).unwrap();
            for piece in png(round + 3).chunks(100) {
                pause();
                file.write_all(piece).unwrap();
            }
            drop(file);
            settle();

            project.rename("d/a.png", "d/a.png~").write("d/a.png", png(round + 4));
            settle();
        }
    });
}

#[test]
fn folders_manifests_and_what_models_name_are_followed() {
    let project = Project::new();
    project.manifest("allow = '../common'").write("../common/wood.png", png(1)).write("a.png", png(2));
    project.write("m.obj", format!("mtllib m.mtl\n{}", crate::models::TRIANGLE)).write("m.mtl", "newmtl m");
    watching(&project, |settle| {
        project.write("new/deep/b.png", png(3));
        settle();
        project.rename("new", "moved").write("moved/deep/b.png", png(4));
        settle();
        project.write("m.mtl", "newmtl m\nmap_Kd ../common/wood.png");
        settle();
        project.write("../common/wood.png", png(5));
        settle();
        project.manifest("not toml");
        std::thread::sleep(Duration::from_millis(60));
        project.manifest("allow = '../common'\n[platform.gles1]");
        settle();
        project.write("a.png", png(6)).build_for("gles1");
        project.write("a.png", png(7));
        settle();
    });
}

#[test]
fn files_come_and_go_and_the_next_save_mends_the_outputs() {
    let project = Project::new();
    project.manifest("out = 'cooked'\nsource = 'art'\n[[atlas]]\nname = 'sheet'\nmatch = 's*'");
    project.write("art/a.png", png(1)).write("art/d/b.png", png(2)).write("art/s1.png", png(3));
    project.write("art/m.obj", format!("mtllib m.mtl\n{}", crate::models::TRIANGLE));
    watching(&project, |settle| {
        project.write("art/d/a.png", png(4)).write("art/s2.png", png(5));
        settle();
        project.write("art/m.mtl", "newmtl m\nnorm a.png");
        settle();
        project.rename("art/d/a.png", "art/c.png").remove("art/m.mtl");
        settle();
        project.write("cooked/desktop/d/b.dds", "damaged").write("art/a.png", png(6));
        settle();
        project.remove("cooked/desktop/sheet-0.dds").write("art/a.png", png(7));
        settle();
        for seed in [8, 9] {
            project.rename("cooked/desktop", &format!("../moved{seed}")).write("art/a.png", png(seed));
            settle();
        }
    });
}

#[cfg(unix)]
#[test]
fn a_symlink_is_followed_again_when_its_target_returns() {
    let project = Project::new();
    project.write("../shared/deep/a.txt", "0").write("../shared/deep/folder/b.txt", "0");
    let symlink = |target, path| std::os::unix::fs::symlink(target, project.path(path)).unwrap();
    symlink("shared/deep/a.txt", "../hop");
    symlink("../hop", "a.txt");
    symlink("../shared/deep/folder", "linked");
    watching(&project, |settle| {
        let gone = ["../shared/deep/a.txt", "../shared/deep/folder", "../shared/deep", "../shared"];
        for (round, path) in gone.into_iter().enumerate() {
            project.rename(path, &format!("../away/{round}"));
            std::thread::sleep(Duration::from_millis(150));
            for text in [format!("{round} is back"), format!("{round} is edited")] {
                if !path.ends_with("folder") {
                    project.write("../shared/deep/a.txt", &text);
                }
                if !path.ends_with("a.txt") {
                    project.write("../shared/deep/folder/b.txt", &text);
                }
                settle();
            }
        }
        project.write("../other.txt", "other").remove("../hop");
        symlink("other.txt", "../hop");
        settle();
    });
}
