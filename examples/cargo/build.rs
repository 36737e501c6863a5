fn main() {
    let hotpot = std::env::var_os("HOTPOT").unwrap_or("hotpot".into());
    let status = std::process::Command::new(hotpot).args(["build", "--cargo"]).status();
    assert!(status.expect("hotpot is on the path").success());
}
