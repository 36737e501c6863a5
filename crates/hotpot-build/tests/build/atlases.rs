use crate::project::{Project, assert_says, png};

const MANIFEST: &str = "[[atlas]]\nname = 'sheet'\nmatch = 'sprites/**/*.png'\nmax-size = 16";

#[test]
fn an_atlas_follows_the_files_that_its_pattern_matches() {
    let project = Project::new();
    project
        .manifest(MANIFEST)
        .write("sprites/a/x.png", png(1))
        .write("other.png", png(9))
        .build_as_if_clean();
    let one_page =
        ["other.dds", "sheet-0.dds", "sheet.hatlas", "sheet.json"].map(|path| format!("desktop/{path}"));
    assert_eq!(project.outputs(), one_page);
    assert_eq!(project.write("sprites/b/x.png", png(2)).build_as_if_clean().cooked, ["atlas sheet"]);
    assert!(project.path("cooked/desktop/sheet-1.dds").exists());
    assert_eq!(project.remove("sprites/b/x.png").build_as_if_clean().counts(), [0, 1, 1, 0]);
    assert_eq!(project.outputs(), one_page);
}

#[test]
fn a_bad_sprite_is_named_and_the_last_good_atlas_stays() {
    let project = Project::new();
    project.manifest(MANIFEST).write("sprites/a.png", png(1)).build();
    assert_says(&project.write("sprites/bad.png", "").build().errors, &["sprites/bad.png: "]);
    assert_eq!(project.outputs().len(), 3);
}

#[test]
fn an_atlas_reserves_the_names_of_its_pages_and_sheets() {
    for (rival, bytes) in [("Sheet-3.png", png(2)), ("sheet.json", b"{}".into())] {
        let project = Project::new();
        let built = project
            .manifest(MANIFEST)
            .write("sprites/a.png", png(1))
            .write(rival, bytes)
            .write("sheet-x.json", "")
            .build();
        assert_eq!(built.counts(), [1, 0, 0, 2]);
        assert_says(&built.errors, &["atlas sheet", rival]);
    }
}
