use hotpot_build::job::{Input, Job, Method, Recipe};
use hotpot_build::{Cache, Digest, Options};
use hotpot_cook::texture::{self, Target, TextureSettings};

use crate::project::{Project, assert_says, digests, png};

#[test]
fn renames_reverts_and_second_checkouts_cook_nothing() {
    let project = Project::new();
    project.write("a.png", png(1)).write("b.txt", "b").build();
    assert_eq!(
        project.rename("a.png", "deep/z.png").rename("b.txt", "c.txt").build_as_if_clean().counts(),
        [0, 2, 0, 0]
    );
    project.write("deep/z.png", png(2)).build();
    assert_eq!(project.write("deep/z.png", png(1)).build_as_if_clean().counts(), [0, 1, 1, 0]);
    let other = Project::new();
    other.write("deep/z.png", png(1)).write("c.txt", "b");
    assert_eq!(other.try_build(project.options()).unwrap().counts(), [0, 2, 0, 0]);
    assert_eq!(digests(&other.path("cooked")), digests(&project.path("cooked")));
}

#[test]
fn a_damaged_entry_or_state_is_repaired() {
    let project = Project::new();
    project.write("a.png", png(1)).build();
    let entry = digests(&project.path("../cache")).into_keys().max_by_key(String::len).unwrap();
    let entry = format!("../cache/{entry}");
    let whole = project.read(&entry);
    for at in [0, 20, 39, 60, whole.len() / 2, whole.len() - 1] {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x80;
        for damaged in [&whole[..at], &flipped] {
            assert_eq!(
                project.write(&entry, damaged).remove("cooked/desktop/a.dds").build_as_if_clean().cooked,
                ["a.png"]
            );
        }
    }
    for name in digests(&project.path("cooked/.hotpot")).keys() {
        let path = format!("cooked/.hotpot/{name}");
        let whole = project.read(&path);
        project.write(&path, &whole[..whole.len() / 2]).build_as_if_clean();
        project.write(&path, "rubbish").build_as_if_clean();
    }
}

#[test]
fn the_cache_stays_within_its_limit() {
    let project = Project::new();
    (0..30).for_each(|seed| _ = project.write(&format!("{seed}.png"), png(seed)));
    let cache = Some(Cache::new(&project.path("../cache"), 10 * 4096));
    assert_eq!(project.try_build(Options { cache, ..Options::default() }).unwrap().counts(), [30, 0, 0, 0]);
    let entries = digests(&project.path("../cache")).into_keys().filter(|path| path.len() > 64).count();
    assert!((1..=10).contains(&entries), "{entries} entries of a block each");
}

#[test]
fn a_cache_that_cannot_be_written_costs_one_warning() {
    let project = Project::new();
    let built =
        project.write("../cache", "a file").write("a.png", png(1)).write("b.png", png(2)).build_as_if_clean();
    assert_says(&built.warnings, &["cannot write to the cache"]);
    assert_eq!(built.warnings.lines().count(), 1);
}

#[test]
fn a_job_sent_elsewhere_has_the_key_and_bytes_of_a_build() {
    let project = Project::new();
    project.write("a.png", png(1)).build();
    let recipe =
        texture::Recipe::new(TextureSettings::default(), Target::preset("desktop").unwrap()).unwrap();
    let inputs = vec![Input { name: String::new(), digest: Digest::of(&png(1)) }];
    let job = Job { method: Method::new(Recipe::Texture(recipe)).into(), inputs };
    let sent: Job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
    let output = project.read("cooked/desktop/a.dds");
    assert_eq!(sent.run(&[&png(1)]).unwrap().outputs[0].bytes, output);
    assert_eq!(project.options().cache.unwrap().get(&sent.key()).unwrap().outputs[0].bytes, output);
}
