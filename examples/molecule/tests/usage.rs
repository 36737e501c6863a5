//! What can be checked with no driver. `checks/examples.py` looks at the pictures.

#[test]
fn a_size_needs_two_sides() {
    let mut program = std::process::Command::new(env!("CARGO_BIN_EXE_example-molecule"));
    let output = program.args(["--size", "640"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("two sides"));
}
