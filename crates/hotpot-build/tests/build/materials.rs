//! Models whose files must be searched for, or whose images must be inspected or combined.

use hotpot_cook::texture::{Usage, read_rgba8};
use hotpot_runtime::mesh::{AlphaMode, Model, Slot};

use crate::models::TRIANGLE;
use crate::project::{Project, assert_says, png};

fn with_library(statements: &str) -> Project {
    let project = Project::new();
    project
        .write("m/a.obj", format!("mtllib a.mtl\n{TRIANGLE}"))
        .write("m/a.mtl", format!("newmtl m\n{statements}"));
    project
}

/// An image whose left half is one texel and whose right half is another.
fn halves(left: [u8; 4], right: [u8; 4]) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::RgbaImage::from_fn(8, 8, |x, _| if x < 4 { left } else { right }.into());
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// The cooked model's alpha mode, and the path of its texture in `slot`.
fn material(project: &Project, slot: Slot) -> (AlphaMode, String) {
    let bytes = project.read("cooked/desktop/m/a.hmesh");
    let model = Model::open(&bytes).unwrap();
    let material = model.materials()[0];
    let texture = model.get(material.textures).iter().find(|texture| texture.slot == slot).unwrap();
    (material.factors.alpha_mode, model.text(model.images()[texture.image as usize].path).into())
}

#[test]
fn a_guess_follows_the_files_as_they_come_and_go() {
    let project = with_library("map_Kd wood.tga");
    assert_says(&project.build_as_if_clean().warnings, &["wood.tga", "missing"]);
    for (path, cooked) in [("Textures/wood.png", "../Textures/wood.dds"), ("m/wood.png", "wood.dds")] {
        assert_eq!(project.write(path, png(1)).build_as_if_clean().warnings, "");
        assert_eq!(material(&project, Slot::BaseColor).1, cooked);
    }
    project.write("m/a.obj", format!("mtllib untitled.mtl\n{TRIANGLE}"));
    assert_eq!(project.build_as_if_clean().warnings, "");
    assert!(!project.outputs().contains(&"desktop/m/a.mtl".into()));
}

#[test]
fn editing_a_texture_cooks_its_model_again_only_if_the_alpha_mode_changes() {
    let project = with_library("map_Kd leaf.png");
    project.write("m/leaf.png", halves([0, 9, 0, 255], [0; 4])).build_as_if_clean();
    assert_eq!(material(&project, Slot::BaseColor).0, AlphaMode::Mask);
    project.write("m/leaf.png", halves([0, 200, 0, 255], [0; 4]));
    assert_eq!(project.build_as_if_clean().cooked, ["m/leaf.png"]);
    project.write("m/leaf.png", halves([0, 200, 0, 255], [0, 200, 0, 100]));
    assert_eq!(project.build_as_if_clean().cooked, ["m/a.obj", "m/leaf.png"]);
    assert_eq!(material(&project, Slot::BaseColor).0, AlphaMode::Blend);
}

#[test]
fn packed_maps_are_cooked_in_place_of_their_inputs() {
    let project = with_library("map_Kd c.png\nmap_d o.png");
    project.write("m/c.png", png(1));
    let ([white, black], packed) = ([[255; 4], [0, 0, 0, 255]], "desktop/m/a.textures/c-alpha.dds");
    for (map, alphas) in [(halves(white, black), [255, 0]), (halves(black, white), [0, 255])] {
        assert_eq!(project.write("m/o.png", map).build_as_if_clean().warnings, "");
        assert_eq!(project.outputs(), ["desktop/m/a.hmesh", packed]);
        let image = read_rgba8(&project.read(&format!("cooked/{packed}")), Usage::Data).unwrap();
        assert_eq!([image[(1, 1)][3], image[(6, 1)][3]], alphas);
    }
    assert_says(&project.write("m/c.png", "not an image").build().errors, &["m/c.png"]);
}

#[test]
fn an_image_that_is_colour_and_bump_map_gives_each_slot_its_own() {
    let project = with_library("map_Kd c.png\nmap_bump c.png");
    assert_eq!(
        project.write("m/c.png", halves([200, 100, 50, 255], [9, 9, 9, 255])).build_as_if_clean().warnings,
        ""
    );
    assert_eq!(material(&project, Slot::BaseColor).1, "c.dds");
    assert_eq!(material(&project, Slot::Normal).1, "a.textures/c-normal.dds");
}

#[test]
fn models_share_an_image_that_is_packed_from_the_same_maps() {
    let project = with_library("map_Pr r.png\nmap_Pm m.png");
    project.write("m/b.obj", project.text("m/a.obj")).write("m/r.png", png(1)).write("m/m.png", png(2));
    project.build_as_if_clean();
    let packed = "a.textures/r-metallic-roughness.dds";
    assert_eq!(project.outputs(), ["a.hmesh", packed, "b.hmesh"].map(|name| format!("desktop/m/{name}")));
    assert_says(&project.text("cooked/desktop/m/b.hmesh"), &[packed]);
    assert_eq!(project.remove("m/a.obj").build_as_if_clean().errors, "");
}

#[test]
fn a_path_from_the_artists_machine_is_only_a_missing_texture() {
    let built = with_library(r"map_Kd ..\..\..\Users\me\wood.png").build_as_if_clean();
    assert_says(&built.warnings, &["wood.png", "missing"]);
    assert_eq!(built.errors, "");
}
