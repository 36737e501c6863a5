//! What can be checked with no driver. `checks/viewer.py` looks at the pictures.

#[test]
fn a_screenshot_cannot_replace_a_cooked_file() {
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_hotpot-view"));
    let output = program.args(["a.dds", "--screenshot", "a.dds"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("must end in .png"));
}
