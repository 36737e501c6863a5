//! No command loses a user's file, or its own result.

use crate::support::Project;

#[cfg(target_os = "linux")]
#[test]
fn a_failed_write_to_standard_output_fails_the_command_unless_the_pipe_is_closed() {
    use std::fs::File;

    let project = Project::new();
    project.write_png("a.png", 8, 8, |_, _| [0, 200, 0, 255]);
    project.succeed("build");
    for line in [
        "schema",
        "man",
        "cmake",
        "completions bash",
        "--help",
        "--version",
        "build --help",
        "info cooked/desktop/a.dds",
        "compare a.png a.png",
        "report --json",
        "build --message-format json",
    ] {
        let run = |stdout: std::process::Stdio| {
            project.command().args(line.split(' ')).stdout(stdout).output().unwrap()
        };
        let full = run(File::create("/dev/full").unwrap().into());
        assert_eq!(full.status.code(), Some(1), "{line}");
        assert!(String::from_utf8_lossy(&full.stderr).contains("standard output: No space left"), "{line}");
        let (_, writer) = std::io::pipe().unwrap();
        assert_eq!(run(writer.into()).status.code(), Some(0), "{line}");
    }
    let read_only = File::open(project.path("a.png")).unwrap();
    assert_eq!(project.command().arg("schema").stdout(read_only).output().unwrap().status.code(), Some(1));
    let mut watch = project.command();
    watch.args(["build", "--watch", "--message-format=json"]).stdout(File::create("/dev/full").unwrap());
    assert_eq!(watch.output().unwrap().status.code(), Some(1));
}

#[test]
fn only_force_overwrites_a_users_file() {
    let project = Project::new();
    project.write("a.txt", "a");
    for (path, command) in [("cooked/desktop/a.txt", "build"), ("cooked/report.html", "report")] {
        project.write(path, "mine");
        assert_eq!((project.run(command).code, project.read(path)), (1, b"mine".into()));
        project.succeed(&format!("{command} --force"));
        assert_ne!(project.read(path), b"mine");
    }
}

#[test]
fn reports_and_modules_replace_only_their_own_kind() {
    let project = Project::new();
    for (path, text, command) in [
        ("stores.json", r#"{"platforms":["pc"]}"#, "report"),
        ("empty.json", "", "report"),
        ("Options.cmake", "set(A 1)", "cmake"),
    ] {
        project.write(path, text);
        assert_eq!((project.run(&format!("{command} -o {path}")).code, project.read(path)), (1, text.into()));
    }
    project.succeed("report -o again.json");
    project.succeed("report -o again.json");
}
