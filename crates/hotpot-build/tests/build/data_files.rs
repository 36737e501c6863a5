//! Maps and sprite sheets that name images.

use crate::defaults::{drawn, texels};
use crate::models::TRIANGLE;
use crate::project::{Project, assert_says, desc};

const MAP: &str = r#"<map width="3" height="1" tilewidth="18" tileheight="18">
 <tileset firstgid="1" tilewidth="18" tileheight="18"><image source="../art/tiles.png" width="54" height="18"/></tileset>
</map>"#;
const SHEET: &str =
    r#"{"frames": {"a": {"frame": {"x": 18, "y": 0, "w": 18, "h": 18}}}, "meta": {"image": "tiles.png"}}"#;

fn tiles() -> Vec<u8> {
    drawn(54, 18, |x, y| {
        [[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255]][(x / 18 + y / 9) as usize % 3]
    })
}

fn project() -> Project {
    let project = Project::new();
    project.write("maps/a.tmx", MAP).write("art/sheet.json", SHEET).write("art/tiles.png", tiles());
    project
}

#[test]
fn references_follow_the_cooked_names_and_every_texel_keeps_its_place() {
    for (settings, folder, extension) in [
        ("", "desktop", "dds"),
        ("[platform.desktop]\nmax-size = 16\n[[atlas]]\nname = 'all'\nmatch = 'none/*'", "desktop", "dds"),
        ("[platform.desktop]\nformat = 'bc1'", "desktop", "dds"),
        ("[platform.desktop]\nbudget = 1e6\nover-budget = 'fit'", "desktop", "dds"),
        ("[[atlas]]\nname = 'all'\nmatch = '**/*.png'", "desktop", "dds"),
        ("[platform.gles1]", "gles1", "ktx"),
        ("[platform.web]", "web", "png"),
    ] {
        let project = project();
        project.manifest(settings).build_as_if_clean();
        let name = format!("tiles.{extension}");
        assert_eq!(project.text(&format!("cooked/{folder}/maps/a.tmx")), MAP.replace("tiles.png", &name));
        assert_eq!(
            project.text(&format!("cooked/{folder}/art/sheet.json")),
            SHEET.replace("tiles.png", &name)
        );
        let (source, cooked) =
            (texels(&tiles()), texels(&project.read(&format!("cooked/{folder}/art/{name}"))));
        let is_in_place = |(x, y)| source[(x, y)] == cooked[(x, y)];
        assert!([(0, 0), (15, 7), (36, 0), (53, 17)].into_iter().all(is_in_place), "{settings}");
    }
}

#[test]
fn an_edit_of_a_data_file_is_followed() {
    let project = project();
    project.write("art/sheet.json", "{}").write("art/other.png", tiles()).build_as_if_clean();
    project.write("art/sheet.json", SHEET.replace("tiles", "other")).build_as_if_clean();
    assert_says(&project.text("cooked/desktop/art/sheet.json"), &["other.dds"]);
    assert_eq!(project.build().counts(), [0, 0, 4, 0]);
    assert_says(
        &project.remove("art/tiles.png").build_as_if_clean().warnings,
        &["maps/a.tmx", "../art/tiles.png", "missing"],
    );
    project.manifest("[[rule]]\nmatch = '**/*.json'\nkind = 'copy'").build_as_if_clean();
    assert_says(&project.text("cooked/desktop/art/sheet.json"), &["other.png"]);
}

#[test]
fn a_model_that_shares_a_maps_image_does_not_change_it() {
    let project = project();
    project
        .write("art/a.obj", format!("mtllib a.mtl\n{TRIANGLE}"))
        .write("art/a.mtl", "newmtl m\nmap_Kd tiles.png\n");
    project.manifest("[platform.desktop]\nmax-size = 16").build_as_if_clean();
    assert_eq!(texels(&project.read("cooked/desktop/art/tiles.dds")), texels(&tiles()));
    assert_says(&project.text("cooked/desktop/art/a.hmesh"), &["tiles.color.dds"]);
}

#[test]
fn a_premultiplied_page_stays_black_where_it_is_transparent() {
    let page = drawn(32, 32, |x, _| {
        if x < 14 {
            [0; 4]
        } else if x < 20 {
            [100, 60, 20, 128]
        } else {
            [200, 120, 40, 255]
        }
    });
    // Spine 3 premultiplies by default, and has no word for it.
    for (word, is_marked) in [("\tpma: true\n", true), ("", false)] {
        let project = Project::new();
        let atlas = format!(
            "hero.png\n\tsize: 32, 32\n\tfilter: Linear, Linear\n{word}head\n\tbounds: 2, 2, 28, 28\n"
        );
        project.write("hero.atlas", &atlas).write("hero.png", &page).build_as_if_clean();
        assert_eq!(project.text("cooked/desktop/hero.atlas"), atlas.replace(".png", ".dds"));
        let cooked = project.read("cooked/desktop/hero.dds");
        assert_eq!(desc(&cooked).premultiplied, is_marked);
        assert!(!is_marked || texels(&cooked) == texels(&page));
        let (source, cooked) = (texels(&page), texels(&cooked));
        assert!(
            source.iter().zip(cooked.iter()).all(|(a, b)| a.abs_diff(*b) <= 2 * u8::from(*a > 0)),
            "{word}"
        );
    }
}

#[test]
fn a_fonts_page_stays_an_image_file_for_engines_that_cut_glyphs_from_it() {
    let font = "info face=a size=16\ncommon lineHeight=16 base=12 scaleW=16 scaleH=16 pages=1\npage id=0 file=\"a.png\"\n\
                chars count=1\nchar id=65 x=0 y=0 width=8 height=8 xoffset=0 yoffset=0 xadvance=8 page=0\n";
    let page = drawn(16, 16, |x, _| if x < 8 { [255; 4] } else { [0, 0, 0, 255] });
    let project = Project::new();
    project.write("a.fnt", font).write("a.png", &page);
    for platform in ["raylib", "love", "godot"] {
        assert_eq!(project.build_for(platform).errors, "");
        assert!(project.read(&format!("cooked/{platform}/a.png")) == page, "{platform}");
        assert_eq!(project.text(&format!("cooked/{platform}/a.fnt")), font);
    }
}
