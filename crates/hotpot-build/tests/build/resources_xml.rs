use hotpot_runtime::PixelFormat;

use crate::project::{Project, assert_says, desc, image, png};

fn write(project: &Project, resources: &str) {
    project.write(
        "Resources.xml",
        format!("\u{feff}<?xml version='1.0'?>\r\n<gailresources>\r\n{resources}\r\n</gailresources>"),
    );
}

#[test]
fn each_platform_gets_its_resources_and_their_header() {
    let project = Project::new();
    write(
        &project,
        r#"<resource alias="pauseMenu" type='Gail::UI::UIType' command='copy' input='Resources\pause.ui' output='UI/pause.ui'/>
        <resource alias="pond" type='Image' command='pngToPVR' platform='ios, iphone' input='pond.png' output='pond.pvr'/>
        <resource alias="pond" type='Image' command='copy' not_platform='ios iphone' output='pond.png'/>
        <resource alias="small" command='texture' platform='pc' input='pond.png' output='small.ktx2' max-size='4' format='bc1'/>
        <resource alias="tri" command='mesh' platform='pc' input='a.obj' output='tri.glb'/>"#,
    );
    project.write("Resources/pause.ui", "ui").write("pond.png", image(16, 8, 1, image::ImageFormat::Png));
    project.write("a.obj", crate::models::TRIANGLE).write("unlisted.png", png(1));
    assert_eq!(project.build_for("ios").errors + &project.build_for("pc").errors, "");
    let ios = ["Resource.h", "UI/pause.ui", "pond.pvr"].map(|path| format!("ios/{path}"));
    let pc =
        ["Resource.h", "UI/pause.ui", "pond.png", "small.ktx2", "tri.glb"].map(|path| format!("pc/{path}"));
    assert_eq!(project.outputs(), [&ios[..], &pc].concat());
    let pond = desc(&project.read("cooked/ios/pond.pvr"));
    assert!(pond.format.is_pvrtc() && pond.width == pond.height);
    let small = desc(&project.read("cooked/pc/small.ktx2"));
    assert_eq!((small.format, small.width), (PixelFormat::Bc1, 4));
    assert!(project.read("cooked/pc/tri.glb").starts_with(b"glTF"));
    assert_says(
        &project.text("cooked/ios/Resource.h"),
        &["Resource_pauseMenu", "\"Gail::UI::UIType\"", "\"pond.pvr\""],
    );
    assert_eq!(project.build_for("iphone").counts(), [0, 2, 0, 0]);
}

#[test]
fn a_mistake_is_shown_at_its_line() {
    let cases = [
        ("<resource command='zip' output='a'/>", "copy, mesh, pngToPVR, texture"),
        ("<resource command='copy' output='../a'/>", "not a path inside the output folder"),
        ("<resource command='copy' output='/a'/>", "not a path inside the output folder"),
        ("<resource command='copy'/>", "needs `output`"),
        ("<resource command='copy' ouput='a'/>", "did you mean `output`"),
        ("<resource command='texture' output='a.dds' usage='norml'/>", "did you mean `normal`"),
        ("<resorce/>", "did you mean `resource`"),
        ("<resource output=a/>", ""),
    ];
    let project = Project::new();
    for (resource, advice) in cases {
        write(&project, resource);
        assert_says(&project.try_build(project.options()).unwrap_err(), &["Resources.xml:3: ", advice]);
    }
}

#[test]
fn bad_resources_fail_alone() {
    let project = Project::new();
    write(
        &project,
        "<resource alias='x' command='copy' output='a'/><resource alias='x' command='copy' output='b'/>
        <resource command='copy' output='missing'/><resource command='copy' input='cooked/desktop/c' output='c'/>",
    );
    let built = project.write("a", "a").write("b", "b").write("cooked/desktop/c", "c").build();
    assert_eq!(built.counts(), [2, 0, 0, 3]);
    assert_says(
        &built.errors,
        &["same alias `x`", "missing: there is no such file", "it is in the output folder"],
    );
}
