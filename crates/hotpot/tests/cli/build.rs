use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::Project;

fn summary(cooked: u32, cached: u32, fresh: u32, failed: u32) -> Value {
    json!({"event": "summary", "cooked": cooked, "cached": cached, "fresh": fresh, "failed": failed})
}

#[test]
fn a_bad_asset_is_named_and_the_exit_code_remembers() {
    let project = Project::new();
    project.write("art/bad.png", "");
    project.write_png("art/grön gräs 草.png", 8, 8, |_, _| [0, 200, 0, 255]);
    for expected in [summary(1, 0, 0, 1), summary(0, 0, 1, 1)] {
        let outcome = project.run("build art --out out --message-format json");
        assert_eq!((outcome.code, outcome.json()), (1, expected));
        assert!(outcome.stderr.contains("bad.png"), "{}", outcome.stderr);
    }
    assert!(project.path("out/desktop/grön gräs 草.dds").exists());
}

#[test]
fn the_closing_line_has_counts_bytes_saved_and_time() {
    let project = Project::new();
    project.write_png("a_ui.png", 64, 64, |x, y| [x as u8, y as u8, 0, 255]);
    let outcome = project.succeed("build");
    let start = "1 cooked, 0 cached, 0 fresh, 0 failed; 4.0 KiB on the GPU, 12.0 KiB saved; ";
    assert!(outcome.stderr.starts_with(start) && outcome.stderr.ends_with(" s\n"), "{}", outcome.stderr);
    assert_eq!((outcome.stdout, project.succeed("build --quiet").stderr), Default::default());
}

#[test]
fn a_wrong_manifest_exits_1_and_a_wrong_platform_2() {
    let project = Project::new();
    assert_eq!(project.run("build --platform deskop").code, 2);
    assert_eq!(project.run("build nowhere").code, 1);
    project.write("hotpot.toml", "\n[platform.deskop]");
    let outcome = project.run("build");
    assert!(outcome.code == 1 && outcome.stderr.starts_with("error: hotpot.toml:2: "), "{}", outcome.stderr);
}

#[test]
fn a_killed_build_leaves_no_partial_file_and_the_next_repairs_all() {
    let project = Project::new();
    let content = |index: usize| format!("{index:08}").repeat(4096);
    (0..300).for_each(|index| project.write(&format!("art/{index}.txt"), content(index)));
    let names = || {
        project
            .path("out/desktop")
            .read_dir()
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
    };
    for _ in 0..3 {
        let arguments = "build art --out out --message-format json".split(' ');
        let mut child = project.command().args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).lines().nth(10);
        child.kill().unwrap();
        child.wait().unwrap();
        for name in names() {
            if let Some(index) = name.strip_suffix(".txt") {
                assert!(
                    project.read(&format!("out/desktop/{name}"))
                        == content(index.parse().unwrap()).as_bytes()
                );
            }
        }
    }
    // Whatever the killed builds wrote is still theirs to remove.
    std::fs::remove_dir_all(project.path("art")).unwrap();
    project.write("art/7.txt", content(7));
    project.succeed("build art --out out");
    assert_eq!(names().collect::<Vec<_>>(), ["7.txt"]);
}

#[test]
fn watching_tells_a_game_what_to_reload() {
    let project = Project::new();
    project.write("a.txt", "one");
    let arguments = ["build", "--watch", "--message-format", "json"];
    let mut child = project.command().args(arguments).stdout(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    events.find(|event| event["event"] == "summary");
    project.write(".a.txt.swp", "two");
    std::fs::rename(project.path(".a.txt.swp"), project.path("a.txt")).unwrap();
    let events: Vec<_> = events.take(2).collect();
    child.kill().unwrap();
    child.wait().unwrap();
    let cooked = json!({"event": "cooked", "platform": "desktop", "source": "a.txt", "outputs": ["a.txt"]});
    assert_eq!(events, [cooked, summary(1, 0, 0, 0)]);
    assert_eq!(project.read("cooked/desktop/a.txt"), b"two");
}

#[test]
fn clean_removes_the_report_but_not_a_page_of_the_users() {
    let project = Project::new();
    project.write_png("a.png", 8, 8, |_, _| [0, 200, 0, 255]);
    project.succeed("report --platform desktop,gles3");
    project.succeed("clean --dry-run");
    project.succeed("clean --platform gles3");
    assert!(project.path("cooked/report.html").exists());
    project.succeed("clean");
    assert!(!project.path("cooked").exists());

    project.write("cooked/report.html", "mine");
    assert_eq!(project.run("report").code, 1);
    project.succeed("clean");
    assert_eq!(project.read("cooked/report.html"), b"mine");
}

#[test]
fn the_example_builds() {
    let project = Project::new();
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/kitchen");
    let output = project.command().args(["build", example, "--out", "out"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && !said.contains("warning"), "{said}");
    assert!(
        ["desktop/models/pot.hmesh", "gles3/steam-0.ktx", "handheld/ui/button.ktx"]
            .iter()
            .all(|path| project.path("out").join(path).exists())
    );
}
