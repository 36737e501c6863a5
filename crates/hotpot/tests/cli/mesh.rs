use serde_json::json;

use crate::support::Project;

const SQUARE: &str =
    "mtllib a.mtl\nv 0 0 0\nv 2 0 0\nv 2 1 0\nv 0 1 0\nvt 0 0\nusemtl wood\nf 1/1 2/1 3/1 4/1\n";

fn project() -> Project {
    let project = Project::new();
    project.write("art/a.OBJ", SQUARE);
    project.write("art/a.mtl", "newmtl wood\nmap_Kd wood.png\n");
    project.write_png("art/wood.png", 2, 2, |_, _| [200, 100, 50, 255]);
    project
}

#[test]
fn a_model_cooks_is_described_and_decodes() {
    let project = project();
    let status = project.succeed("mesh art/a.OBJ -o art/a.hmesh --platform gles1 --scale 2").stderr;
    assert!(status.contains("2 triangles, 4 vertices, 1 part") && !status.contains("warning"), "{status}");
    let info = project.succeed("info art/a.hmesh --json").json();
    assert_eq!(info["bounds"], json!({"min": [0.0, 0.0, 0.0], "max": [4.0, 2.0, 0.0]}));
    assert_eq!(info["parts"][0]["attributes"]["position"], "fixed32x3");
    assert_eq!(info["materials"][0]["textures"]["base-color"], "wood.png");

    for decoded in ["b.obj", "b.glb"] {
        project.succeed(&format!("decode art/a.hmesh -o {decoded}"));
        project.succeed(&format!("mesh {decoded} -o b.hmesh"));
        assert_eq!(project.succeed("info b.hmesh --json").json()["bounds"], info["bounds"]);
    }
    assert_eq!(project.succeed("info b.glb --json").json()["triangles"], 2);
    assert!(project.succeed("info b.hmesh").stdout.contains("embedded_bytes"));
    assert_eq!(project.run("decode b.hmesh -o c.obj --level 1").code, 1);
}

#[test]
fn a_texture_is_found_in_any_case_and_named_from_the_output() {
    let project = project();
    project.write("art/a.mtl", "newmtl wood\nmap_Kd ..\\ART\\Wood.PNG\nmap_Ks gone.png\n");
    for (out, way) in [("a.hmesh", "art/"), ("new/deep/a.hmesh", "../../art/")] {
        let status = project.succeed(&format!("mesh art/a.OBJ -o {out}")).stderr;
        assert!(status.contains("gone.png") && !status.contains("Wood"), "{status}");
        let info = project.succeed(&format!("info {out} --json")).json();
        let textures = &info["materials"][0]["textures"];
        let path = textures["base-color"].as_str().unwrap();
        assert!(path.eq_ignore_ascii_case(&format!("{way}wood.png")), "{path}");
        assert!(project.path(out).with_file_name(path).exists());
        assert_eq!(textures["specular"], "gone.png");
    }
}

#[test]
fn faults_name_the_file_and_line_and_leave_no_output() {
    let project = project();
    project.write("art/a.mtl", "newmtl wood\nKd brown\n");
    let outcome = project.run("mesh art/a.OBJ -o a.hmesh");
    assert!(outcome.code == 1 && outcome.stderr.contains("a.mtl:2: expected a number"), "{}", outcome.stderr);
    assert!(!project.path("a.hmesh").exists());
    assert_eq!(project.run("mesh art/a.OBJ -o a.dds").code, 2);
    assert_eq!(project.run("mesh art/a.OBJ -o a.hmesh --smooth-angle 200").code, 2);
    assert_eq!(project.run("mesh art/wood.png -o a.hmesh").code, 1);
}

#[test]
fn no_file_of_a_model_is_written_over() {
    let project = project();
    for source in ["art/a.OBJ", "art/a.mtl", "art/wood.png"] {
        let before = project.read(source);
        assert_eq!(project.run(&format!("mesh art/a.OBJ -o {source} --container glb")).code, 1);
        assert_eq!(project.read(source), before);
    }
}
