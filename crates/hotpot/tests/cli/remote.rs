//! What needs no server. `checks/farm.py` has the rest.

use crate::support::Project;

#[test]
fn no_threads_and_no_farm_is_wrong_usage() {
    let project = Project::new();
    project.write("a.txt", "a");
    let outcome = project.run("build -j 0");
    assert_eq!(outcome.code, 2);
    assert!(outcome.stderr.contains("--remote-exec"), "{}", outcome.stderr);
}

#[test]
fn secrets_in_the_wrong_place_are_refused_without_being_printed() {
    let project = Project::new();
    for (manifest, flags, code) in [
        ("", " --remote-cache grpcs://me:sesame@127.0.0.1:1", 2),
        ("remote-exec = 'grpcs://me:sesame@127.0.0.1:1'", "", 1),
        ("remote-token = 'sesame'", "", 1),
    ] {
        project.write("hotpot.toml", manifest);
        let outcome = project.run(&format!("build{flags}"));
        assert_eq!(outcome.code, code, "{}", outcome.stderr);
        assert!(
            outcome.stderr.contains("HOTPOT_REMOTE_TOKEN") && !outcome.stderr.contains("sesame"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn a_manifest_cannot_choose_the_program_that_workers_run() {
    let project = Project::new();
    project.write("hotpot.toml", "remote-worker = 'tools'");
    let outcome = project.run("build");
    assert!(outcome.code == 1 && outcome.stderr.contains("HOTPOT_REMOTE_WORKER"), "{}", outcome.stderr);
}

#[cfg(feature = "remote")]
#[test]
fn a_worker_refuses_the_jobs_of_another_version() {
    use hotpot_build::job::{Job, Method, Recipe};
    use hotpot_cook::texture;

    let recipe = texture::Recipe::new(Default::default(), texture::Target::unlimited()).unwrap();
    let method = Method { version: "0.0.0".into(), recipe: Recipe::Texture(recipe) };
    let project = Project::new();
    project.write(
        "jobs.json",
        serde_json::to_vec(&[[Job { method: method.into(), inputs: Vec::new() }]]).unwrap(),
    );
    let outcome = project.run("worker");
    assert!(outcome.code == 1 && outcome.stderr.contains("the job needs 0.0.0"), "{}", outcome.stderr);
    assert!(!project.path("products").exists());
}
