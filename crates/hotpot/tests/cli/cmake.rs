use crate::support::Project;

#[test]
fn the_module_is_printed_or_written_but_not_over_the_lists() {
    let project = Project::new();
    let printed = project.succeed("cmake").stdout;
    assert!(printed.contains("function(hotpot_add_assets "));
    project.succeed("cmake -o cmake/Hotpot.cmake");
    assert_eq!(project.read("cmake/Hotpot.cmake"), printed.as_bytes());
    assert_eq!(project.run("cmake -o CMakeLists.txt").code, 2);
}
