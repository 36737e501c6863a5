//! The usage that a name, its siblings and its texels come to.

use hotpot_cook::texture::Usage::{self, Cutout, Data, Hdr, Height, Mask, Normal, PixelArt, Ui};
use hotpot_cook::texture::usage::{Siblings, guess};
use image::RgbaImage;
use proptest::prelude::*;

use super::noise;

fn image(texel: impl Fn(u32, u32) -> [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(32, 32, |x, y| texel(x, y).into())
}

fn packed(vector: [f32; 3]) -> [u8; 4] {
    let length = vector.iter().map(|part| part * part).sum::<f32>().sqrt();
    let [r, g, b] = vector.map(|part| (part / length * 127.5 + 127.5).round() as u8);
    [r, g, b, 255]
}

fn hills() -> RgbaImage {
    image(|x, y| packed([(x as f32 * 0.785).sin() * 0.6, (y as f32 * 0.393).cos() * 0.6, 1.0]))
}

fn colorful() -> RgbaImage {
    let quarters = [[200, 60, 40, 255], [50, 160, 70, 255], [230, 190, 50, 255], [110, 50, 150, 255]];
    image(|x, y| quarters[(y / 16 * 2 + x / 16) as usize])
}

fn grey() -> RgbaImage {
    image(|x, y| [noise(x, y)[0], noise(x, y)[0], noise(x, y)[0], 255])
}

fn flat() -> RgbaImage {
    image(|_, _| [128, 128, 255, 255])
}

fn cut_out(whole: &RgbaImage) -> RgbaImage {
    image(|x, y| if x.abs_diff(16).pow(2) + y.abs_diff(16).pow(2) < 200 { whole[(x, y)].0 } else { [0; 4] })
}

/// The usage of the first of some names in one folder, which have `|` between them.
fn usage(folder: &str, texels: &RgbaImage) -> Option<Usage> {
    let name = folder.split('|').next().unwrap();
    guess(name, || Siblings::new(folder.split('|')))?.0.confirm(texels).usage
}

#[track_caller]
fn assert_all(wanted: Option<Usage>, texels: &RgbaImage, folders: &[&str]) {
    let wrong: Vec<_> = folders.iter().filter(|folder| usage(folder, texels) != wanted).collect();
    assert!(wrong.is_empty(), "not {wanted:?}: {wrong:?}");
}

#[test]
fn normal_maps_are_found_in_every_spelling() {
    let names = "wall_normal.png|a/Wall-Normal.PNG|WALL_NORMAL.TGA|BrickNormal.png|brickNormalMap.png|normal.png|\
        Normal Map.png|wall.normal.png|T_Crate_N.png|crate_n.png|Barrel_NM.png|Hero_Normal.1001.png|\
        Hero_Normal_1002.png|hero_normal_u1_v1.png|wall_normal2.png|wall_normal_01.png|wall_normal@2x.png|\
        wall_normal@0.5x.png|wall_normal (1).png|wall_normal_1024x1024.png|wall_normal_v2.png|wall_normal_b.png|\
        rock_4K_Normal_LOD0.jpg|rock_nor_gl_4k.exr|Bricks076_2K-JPG_NormalGL.jpg|Crate_Normal_OpenGL.png|\
        Tiles05_NRM16_3K.tif|Tiles05_NRM_2K_METALNESS.png|wall_norm.tga|wall_local.tga|wall_ddn.tif|\
        wall_normal.tga.png|normal_brick.png|wall_normal_damaged.png|wall_bump.png|стена_normal.png|Rock01N.png";
    assert_all(Some(Normal), &hills(), &names.split('|').collect::<Vec<_>>());
}

#[test]
fn directx_normal_maps_have_green_down() {
    let green_down = |name| guess(name, Siblings::default).unwrap().0.green_down;
    for name in ["rock_nor_dx_4k", "a_NormalDX", "a_normaldx", "a_Normal_DirectX", "a_DX_Normal", "T_A_N_DX"]
    {
        assert!(green_down(name), "{name}");
    }
    for name in ["rock_nor_gl_4k", "a_NormalGL", "a_Normal_OpenGL", "a_normal", "dx/a_normal", "a_ao_dx"] {
        assert!(!green_down(name), "{name}");
    }
}

#[test]
fn grey_maps_are_found_in_every_spelling() {
    let masks = [
        "roughness.png",
        "CrateRoughness.png",
        "Crate_Mixed_AO.png",
        "crate ambient occlusion.png",
        "Metal032_2K_Metalness.jpg",
        "Crate_Metallic.1001.png",
        "rusty_metal_rough_4k.jpg",
        "plate_metal_4k.png",
        "wall_rough.png",
        "wall_bump.png",
        "cloud_mask.png",
        "Tiles05_GLOSS_3K.jpg",
        "T_Crate_R.png",
        "crate_r.png|crate_d.png",
        "crate_m.png|crate_albedo.png|crate_l.png",
        "wall_metal.png|wall_normal.png",
        "metal.png|albedo.png",
    ];
    assert_all(Some(Mask), &grey(), &masks);
    let heights =
        ["island_height.png", "heightmap_island.png", "a_disp_4k.png", "A_DISP16_3K.tif", "a_h.tga|a_d.tga"];
    assert_all(Some(Height), &grey(), &heights);
}

#[test]
fn packed_maps_are_found_though_they_look_like_pictures() {
    let packed = [
        "crate-orm.tga",
        "Pipe_MRO.png",
        "Tank_MRAO.png",
        "Door_ARM.png",
        "door_arm.png|door_basecolor.png",
        "brick_arm_2k.jpg",
        "Crate_OcclusionRoughnessMetallic.png",
        "crate_metallic_roughness.png",
        "Roughness Metallic.png",
        "Crate_MetallicSmoothness.png",
        "Crate_MaskMap.png",
        "panel_data.tif",
    ];
    assert_all(Some(Data), &colorful(), &packed);
    let masks = ["T_Crate_M.png|T_Crate_D.png", "crate_mask.png|crate_albedo.png", "helmet_metal_rough.png"];
    assert_all(Some(Mask), &colorful(), &masks);
    assert_eq!(
        usage("terrain_mask.png", &image(|x, _| [x as u8 * 8, 255 - x as u8 * 8, 0, 255])),
        Some(Mask)
    );
}

#[test]
fn pictures_with_a_map_s_word_stay_color() {
    let names = "play_normal.png|normal.png|normal_map.png|hero_normal_01.png|hero_normal_idle.png|abnormal.png|\
        btn_nrm.png|gate_nor.png|walk_n.png|arm.png|robot_arm.png|RobotArm.png|ROBOT_ARM.PNG|T_Robot_Arm.png|\
        robot_arm_256.png|arrow_r.png|gas_mask.png|sword_metal.png|rough_metal.png|sea_rough.png|speed_bump.png|\
        jump_height.png|lip_gloss.png|paint_metallic.png|icon_data.png|data.png|icon_roughness.png|\
        Tiles05_COL_2K_METALNESS.png|Crate_AlbedoTransparency.png|Crate_SpecularSmoothness.png|normals/wall.png";
    assert_all(None, &colorful(), &names.split('|').collect::<Vec<_>>());
    let folders = [
        "robot_arm.png|robot_leg.png|robot_color.png",
        "robot_arm.png|robot_arm_normal.png|robot_albedo.png",
        "robot_arm.png|robot.png",
        "robot_arm.png|robot_albedo.txt",
        "play_normal.png|play_color.png",
        "sword_metal.png|sword_albedo.png",
        "wall_gloss.tga|wall_norm.tga|wall_diffuse.tga",
    ];
    assert_all(None, &colorful(), &folders);
}

#[test]
fn grey_sprites_stay_color() {
    let folders = [
        "button_normal.png|button_hover.png",
        "sword_metal.png",
        "floor_metal.png|floor_wood.png|floor_normal.png",
        "rusty_metal_4k.png|rusty_metal_normal_4k.png",
        "stone_rough.png|stone_smooth.png",
        "arrow_r.png",
        "arrow_r.png|arrow_l.png|arrow_d.png",
        "T_Arrow_R.png|T_Arrow_L.png",
        "key_m.png|key_n.png|key_d.png|key_q.png",
        "r.png|d.png",
    ];
    assert_all(None, &grey(), &folders);
    assert_all(None, &cut_out(&grey()), &["gas_mask.png", "sword_metal.png|sword_d.png", "jump_height.png"]);
    assert_eq!(usage("robot_arm.png|robot_albedo.png", &cut_out(&colorful())), None);
}

#[test]
fn a_flat_pale_blue_image_is_a_normal_map_unless_it_is_one_of_a_series() {
    assert_all(Some(Normal), &flat(), &["wall_normal.png", "T_Flat_N.png", "tab_normal.png|tab_albedo.png"]);
    let series = ["play_normal.png|play_hover.png", "button_normal.png", "walk_n.png|walk_w.png"];
    assert_all(None, &flat(), &series);
    assert_all(Some(Normal), &hills(), &series);
}

#[test]
fn normals_are_told_from_blue_pictures() {
    let hills = hills();
    let changed =
        |change: fn([u8; 4], [u8; 4]) -> [u8; 4]| image(|x, y| change(hills[(x, y)].0, noise(x, y)));
    let maps = [
        cut_out(&hills),
        changed(|[r, g, _, a], _| [r, g, 0, a]),
        changed(|[r, g, _, a], _| [r, g, 255, a]),
        changed(|[r, g, b, a], noise| [r + noise[0] % 9, g - noise[1] % 9, b - noise[2] % 20, a]),
        image(|x, y| if x < 16 { hills[(x, y)].0 } else { [0, 0, 0, 255] }),
        image(|x, _| packed([x as f32 / 16.0, 0.0, 1.0])),
    ];
    for (index, map) in maps.iter().enumerate() {
        assert_eq!(usage("a_normal.png", map), Some(Normal), "map {index}");
    }
    let pictures = [
        image(|_, _| [135, 206, 235, 255]),
        image(|_, _| [100, 149, 237, 255]),
        image(|_, y| [90 + y as u8 * 2, 100 + y as u8 * 2, 250, 255]),
        image(|x, _| if x % 4 == 0 { [255; 4] } else { [128, 128, 255, 255] }),
        image(|x, y| [noise(x, y)[0], noise(x, y)[1], noise(x, y)[2], 255]),
    ];
    for (index, picture) in pictures.iter().enumerate() {
        assert_eq!(usage("a_normal.png", picture), None, "picture {index}");
    }
    let sphere = image(|x, y| packed([0, 1, 2].map(|axis| f32::from(noise(x, y)[axis]) - 127.5)));
    assert_eq!(usage("statue_normal.png", &sphere), Some(Data));
}

#[test]
fn suffixes_and_extensions_need_no_texels() {
    for (name, wanted) in [
        ("leaves_cutout.png", Cutout),
        ("button_ui@2x.png", Ui),
        ("street_pixelart.png", PixelArt),
        ("street-pixel-art.png", PixelArt),
        ("sky.HDR", Hdr),
        ("rusty_metal.exr", Hdr),
    ] {
        let (guess, _) = guess(name, Siblings::default).unwrap();
        assert_eq!((guess.usage, guess.check), (wanted, None), "{name}");
    }
}

#[test]
fn ordinary_names_never_ask_for_their_siblings() {
    for name in ["hero_walk_03.png", "wall_albedo.png", "arrow_l.png", "sky.hdr", "", ".png", "12.png"] {
        guess(name, || -> Siblings { panic!("{name} asked") });
    }
}

#[test]
fn the_reasons_name_the_evidence() {
    let (guess, reason) = guess("T_Crate_N.png", || Siblings::new(["T_Crate_D.png"])).unwrap();
    assert_eq!(reason.to_string(), "`n` in the file's name, beside other maps of the same material");
    assert_eq!(guess.confirm(&colorful()).reason, Some("its texels are not normals"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn whatever_comes_before_a_technical_word_it_decides(start in "[a-zA-Z0-9é木Ж_. @-]{0,24}") {
        let name = format!("{start}_orm.png");
        prop_assert_eq!(usage(&format!("{name}|{start}.png"), &grey()), Some(Data));
    }
}
