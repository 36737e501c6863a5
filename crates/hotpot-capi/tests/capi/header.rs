//! Generates `include/hotpot.h`, and checks that the committed one is current.

use std::path::Path;

use crate::mesh_declarations;

const PREFACE: &str = "\
// hotpot's runtime for C99 and C++: cooked textures, meshes, atlases and packs, with no parsing.
// Generated from the hotpot-capi crate: do not edit.
//
//     hotpot_vfs *vfs = hotpot_vfs_new();
//     hotpot_asset asset;
//     hotpot_texture texture;
//     hotpot_texels texels;
//     if (hotpot_vfs_mount(vfs, \"desktop.hpak\") || hotpot_vfs_find(vfs, \"ui/button.dds\", &asset) ||
//         hotpot_texture_open(asset.data, asset.size, 0, &texture) ||
//         hotpot_texture_image(&texture, 0, 0, 0, &texels))
//         die(hotpot_last_error());
//     upload(texture.format.vulkan, texels.width, texels.height, texels.data, texels.size);
//     hotpot_asset_release(&asset);
//     hotpot_vfs_free(vfs);
//
// The contract of every call:
// - Any bytes are safe to open. They may have any alignment.
// - A view (a pack, entry, texture, model, atlas or animation) borrows the bytes that it was opened on, as
//   do the pointers that come from it. Keep them alive and unchanged meanwhile. A view needs no freeing.
// - The last argument takes the result, and is zeroed if the call fails.
// - A pointer is NULL, which is an error and not a crash, or points to as much as the call says.
// - Strings are UTF-8, on Windows too.
// - There is no global state. Views may be shared between threads.";

fn generate() -> String {
    let mesh = mesh_declarations::generate();
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(PREFACE.into()),
        pragma_once: true,
        cpp_compat: true,
        no_includes: true,
        sys_includes: ["stdbool.h", "stddef.h", "stdint.h"].map(String::from).into(),
        after_includes: Some(mesh.records),
        trailer: Some(mesh.accessors),
        usize_is_size_t: true,
        line_length: 110,
        tab_width: 4,
        style: cbindgen::Style::Both,
        documentation_style: cbindgen::DocumentationStyle::C99,
        ..Default::default()
    };
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/lib.rs");
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source).generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

#[test]
fn the_committed_header_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/hotpot.h");
    let header = generate();
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &header).unwrap();
    }
    let is_current = std::fs::read_to_string(&path).unwrap() == header;
    assert!(is_current, "include/hotpot.h is out of date: run `UPDATE_HEADER=1 cargo test -p hotpot-capi`");
}
