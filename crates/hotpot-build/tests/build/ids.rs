use crate::project::{Project, assert_says, png};

const MANIFEST: &str = "[platform.desktop]\nids = ['c', 'cpp', 'rust']";

#[test]
fn ids_are_typed_and_hold_the_runtimes_id() {
    let project = Project::new();
    project
        .manifest(MANIFEST)
        .write("ui/button.png", png(1))
        .write("3 lives.txt", "")
        .write("草.obj", crate::models::TRIANGLE)
        .build();
    let value = format!("{:#018x}", hotpot_runtime::id_of("ui/button.dds"));
    let texture = format!("hotpot_texture_id ASSET_TEXTURE_UI_BUTTON = {{{value}ull, \"ui/button.dds\"}}");
    assert_says(
        &project.text("cooked/desktop.h"),
        &[&texture, "ASSET_FILE_3_LIVES_TXT", "ASSET_MESH_U8349", r"\350\215\211.hmesh"],
    );
    assert_says(&project.text("cooked/desktop.hpp"), &["Id k_ui_button{", &value]);
    assert_says(
        &project.text("cooked/desktop.rs"),
        &["const UI_BUTTON: Id", "const _3_LIVES_TXT: Id", &value],
    );
}

#[test]
fn the_file_is_rewritten_only_when_it_changes() {
    let project = Project::new();
    let written = || project.path("cooked/desktop.h").metadata().unwrap().modified().unwrap();
    project.manifest(MANIFEST).write("a.png", png(1)).write("b.png", png(2)).build();
    let first = written();
    project.write("a.png", png(3)).write("b.png", "broken").build();
    assert_eq!(written(), first);
    project.remove("b.png").build_as_if_clean();
    assert!(!project.text("cooked/desktop.h").contains("TEXTURE_B"));
    project.manifest("[platform.desktop]").build_as_if_clean();
}

#[test]
fn names_that_give_one_identifier_are_refused_every_time() {
    let project = Project::new();
    project.manifest(MANIFEST).write("a-b.png", png(1)).write("a_b.png", png(2));
    for _ in 0..2 {
        assert_says(&project.build().errors, &["a-b.png and a_b.png"]);
    }
}
