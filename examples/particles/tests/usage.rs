//! What can be checked with no driver. `checks/examples.py` looks at the pictures.

#[test]
fn there_is_at_least_one_particle() {
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_example-particles"));
    let output = program.args(["--count", "0"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--count"));
}
