use hotpot_build::Session;
use hotpot_build::report::Analysis;

use crate::project::{Project, png};

fn rgba(texel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_fn(32, 32, |x, y| texel(x, y).into())
        .write_to(&mut bytes, image::ImageFormat::Png)
        .unwrap();
    bytes.into_inner()
}

fn speckled(x: u32, y: u32) -> [u8; 4] {
    (x * 32 + y + 1).wrapping_mul(0x9E37_79B9).rotate_left(9).wrapping_mul(0x85EB_CA6B).to_le_bytes()
}

fn analyze(project: &Project) -> Analysis {
    let mut session = Session::new(project.path(""), project.options());
    assert_eq!(session.build(&|_| {}).unwrap().failed, 0);
    session.analyze()
}

#[test]
fn each_kind_of_waste_gets_its_advice_and_a_good_texture_none() {
    let project = Project::new();
    project.manifest("[[rule]]\nmatch = 'opaque.png'\nformat = 'bc3'");
    project.write("a.png", png(1)).write("b.png", png(1)).write("good.png", rgba(speckled));
    project
        .write("solid.png", rgba(|_, _| [9, 9, 9, 9]))
        .write("doubled.png", rgba(|x, y| speckled(x / 2, y / 2)));
    project.write("opaque.png", rgba(|x, y| [speckled(x, y)[2], 0, 0, 255]));
    let analysis = analyze(&project);
    let mut advice: Vec<_> =
        analysis.platforms[0].advice.iter().map(|it| (&*it.path, &*it.kind, it.saves_bytes > 0)).collect();
    advice.sort_unstable();
    let expected = [
        ("b.dds", "duplicate"),
        ("doubled.dds", "upscaled"),
        ("opaque.dds", "opaque-alpha"),
        ("solid.dds", "solid-color"),
    ];
    assert_eq!(advice, expected.map(|(path, kind)| (path, kind, true)));
}

#[test]
fn quality_counts_shrinking_and_meshes_are_counted() {
    let project = Project::new();
    project.manifest(
        "[platform.desktop]\nformat = 'rgba8'\nusage = 'data'\n[[rule]]\nmatch = 'small.png'\nmax-size = 16",
    );
    let stripes = rgba(|x, _| [[0, 0, 0, 255], [255; 4]][x as usize % 2]);
    project
        .write("whole.png", &stripes)
        .write("small.png", &stripes)
        .write("t.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let platform = analyze(&project).platforms.remove(0);
    let [small, mesh, whole] = &platform.assets[..] else { panic!("{:?}", platform.assets) };
    assert_eq!(whole.texture.as_ref().unwrap().psnr, None);
    // Stripes become grey, which is half the range away from every texel.
    assert!((small.texture.as_ref().unwrap().psnr.unwrap() - 6.02).abs() < 0.3);
    assert_eq!((mesh.mesh.as_ref().unwrap().triangles, whole.gpu_bytes), (1, 5460));
    assert_eq!(platform.close_ups.iter().map(|it| &*it.path).collect::<Vec<_>>(), ["small.dds"]);
}

#[test]
fn changes_are_found_against_an_earlier_report() {
    let project = Project::new();
    project.write("gone.png", png(1)).write("same.png", png(2)).write("grown.png", png(3));
    let old = serde_json::to_string(&analyze(&project)).unwrap();
    project.remove("gone.png").write("grown.png", rgba(speckled)).write("new.png", png(4));
    let mut new = analyze(&project);
    new.compare_with(&serde_json::from_str(&old).unwrap());
    let changes: Vec<_> =
        new.changes.iter().flatten().map(|it| (&*it.path, &*it.change, it.gpu_bytes)).collect();
    assert_eq!(
        changes,
        [("grown.dds", "changed", 5348), ("new.dds", "added", 112), ("gone.dds", "removed", -112)]
    );
}
