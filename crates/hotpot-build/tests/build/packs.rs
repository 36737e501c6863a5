//! `pack = true`.

use hotpot_runtime::pack::Pack;

use crate::project::{Project, png};

const MANIFEST: &str = "[platform.desktop]\npack = true\n[[atlas]]\nname = 'sheet'\nmatch = 's/*'\n";

/// The pack's paths, having checked that each entry is the file of that path.
fn packed(project: &Project) -> Vec<String> {
    let pack = project.read("cooked/desktop.hpak");
    let entries = Pack::open(&pack).unwrap().entries().inspect(|entry| {
        assert!(entry.bytes().unwrap() == project.read(&format!("cooked/desktop/{}", entry.path())));
    });
    entries.map(|entry| entry.path().into()).collect()
}

#[test]
fn stale_outputs_leave_the_pack_and_other_peoples_files_never_enter_it() {
    let project = Project::new();
    project.manifest(MANIFEST).write("a.png", png(1)).write("b.png", png(2)).write("c.png", png(3));
    project.write("s/1.png", png(4)).build_as_if_clean();
    assert_eq!(packed(&project), ["a.dds", "b.dds", "c.dds", "sheet-0.dds", "sheet.hatlas", "sheet.json"]);

    project.remove("a.png").rename("b.png", "d.png");
    project.manifest(&format!("{MANIFEST}[[rule]]\nmatch = 'c.png'\ncontainer = 'ktx2'")).build_as_if_clean();
    project.write("cooked/desktop/mine.txt", "kept").build();
    assert_eq!(packed(&project), ["c.ktx2", "d.dds", "sheet-0.dds", "sheet.hatlas", "sheet.json"]);
}

#[test]
fn a_broken_source_leaves_its_last_good_output_in_the_pack() {
    let project = Project::new();
    project.manifest("[platform.desktop]\npack = true").write("a.png", png(1)).build();
    assert_eq!(project.write("a.png", "").write("b.txt", "new").build().summary.failed, 1);
    assert_eq!(packed(&project), ["a.dds", "b.txt"]);
}

#[test]
fn a_pack_goes_with_its_setting_and_with_clean() {
    let project = Project::new();
    project.manifest("[platform.desktop]\npack = true").write("a.txt", "a").build();
    project.remove("cooked/desktop.hpak").build_as_if_clean();
    project.manifest("[platform.desktop]").build();
    assert_eq!(project.outputs(), ["desktop/a.txt"]);
    project.manifest("[platform.desktop]\npack = true").build();
    hotpot_build::clean(&project.path(""), &project.options(), &|_| {}).unwrap();
    assert!(!project.path("cooked").exists());
}

#[test]
fn a_pack_is_the_same_for_any_folder_threads_and_order_of_files() {
    let build = |threads, seeds: &mut dyn Iterator<Item = u8>| {
        let project = Project::new();
        project.manifest(&MANIFEST.replace("true", "true\npack-compression = 'zstd'"));
        for seed in seeds {
            project.write(&format!("{}/{seed}.png", ["s", "t"][usize::from(seed % 2)]), png(seed % 7));
        }
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| project.build());
        project.read("cooked/desktop.hpak")
    };
    assert!(build(1, &mut (0..20)) == build(8, &mut (0..20).rev()));
}
