use crate::support::Project;

fn project() -> Project {
    let project = Project::new();
    project.write_png("art/a/x.png", 6, 4, |_, _| [255, 0, 0, 255]);
    project.write_png("art/b/x.png", 4, 6, |_, _| [0, 0, 255, 255]);
    project.write("art/notes.txt", "not a sprite");
    project.write("art/._x.png", "litter");
    project
}

fn names(project: &Project, hatlas: &str) -> Vec<String> {
    let info = project.succeed(&format!("info {hatlas} --json")).json();
    info["sprites"].as_array().unwrap().iter().map(|sprite| sprite["name"].as_str().unwrap().into()).collect()
}

#[test]
fn sprites_are_named_from_the_folder_that_holds_them_all() {
    let project = project();
    for inputs in ["art", "art/", "art/b/x.png ./art/a/x.png", "art/a art/b", "art art/a/../a/x.png"] {
        project.succeed(&format!("atlas {inputs} -o out/sheet.json"));
        assert_eq!(names(&project, "out/sheet.hatlas"), ["a/x.png", "b/x.png"], "{inputs}");
    }
    project.succeed("atlas art/a/x.png -o one.json");
    assert_eq!(names(&project, "one.hatlas"), ["x.png"]);
}

#[test]
fn pages_are_png_unless_the_settings_or_the_output_say_otherwise() {
    let project = project();
    for (arguments, page) in [
        ("a.json", "a-0.png"),
        ("b.json --format bc1 --mips 3", "b-0.dds"),
        ("c.json --container ktx2", "c-0.ktx2"),
        ("d.json --platform gles1", "d-0.ktx"),
        ("e.hatlas", "e-0.dds"),
    ] {
        project.succeed(&format!("atlas art -o {arguments}"));
        let sheet: serde_json::Value =
            serde_json::from_slice(&project.read(&format!("{}.json", &page[..1]))).unwrap();
        assert!(sheet["meta"]["image"] == page && project.path(page).is_file(), "{arguments}");
    }
    assert_eq!(project.run("atlas art -o sheet.png").code, 2);
    assert_eq!(project.run("atlas art -o sheet.json --rdo 50").code, 2);
}

#[test]
fn pages_among_the_sprites_are_not_packed_and_sprites_are_not_overwritten() {
    let project = project();
    for _ in 0..2 {
        project.succeed("atlas art -o art/sheet.json");
        assert_eq!(names(&project, "art/sheet.hatlas").len(), 2);
    }
    project.write_png("art/hero-0.png", 2, 2, |_, _| [9; 4]);
    let before = project.read("art/hero-0.png");
    for output in ["art/hero.json", "new/../art/hero.json"] {
        let refused = project.run(&format!("atlas art -o {output}"));
        assert!(refused.code == 1 && refused.stderr.contains("hero-0.png"), "{}", refused.stderr);
    }
    assert!(project.read("art/hero-0.png") == before && !project.path("art/hero.json").exists());
}

#[test]
fn a_bad_sprite_is_named_and_nothing_is_written() {
    let project = project();
    project.write("art/bad.png", "");
    for (inputs, culprit) in [("art", "bad.png"), ("art/a --max-size 4", "x.png"), ("missing", "missing")] {
        let refused = project.run(&format!("atlas {inputs} -o out/sheet.json"));
        assert!(refused.code == 1 && refused.stderr.contains(culprit), "{}", refused.stderr);
    }
    assert!(!project.path("out").exists());
}

#[test]
fn a_page_replaces_only_an_earlier_page() {
    let project = project();
    project.write("o-0.png", "mine");
    let refused = project.run("atlas art -o o.json");
    assert!(
        refused.code == 1 && refused.stderr.contains("o-0.png: hotpot did not write"),
        "{}",
        refused.stderr
    );
    assert!(project.read("o-0.png") == b"mine" && !project.path("o.json").exists());
    project.succeed("atlas art -o p.json");
    project.succeed("atlas art/a -o p.json");
    std::fs::remove_file(project.path("p.hatlas")).unwrap();
    project.succeed("atlas art/b -o p.json");
}
