//! IDs for Rust. The file has no inner attributes, so `include!` takes it.

use super::{BANNER, Class, Constant};

pub fn module(constants: &[Constant]) -> String {
    let mut text = format!("// {BANNER}\n");
    for class in Class::ALL {
        let kind = class.name();
        text += &format!(
            "
/// An ID for each {kind}.
#[allow(dead_code, missing_docs)]
pub mod {kind} {{
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct Id {{
        pub id: u64,
        pub path: &'static str,
    }}

    impl From<Id> for u64 {{
        fn from(asset: Id) -> u64 {{
            asset.id
        }}
    }}

"
        );
        for Constant { name, id, path, .. } in constants.iter().filter(|constant| constant.class == class) {
            let prefix = if name.starts_with(|c: char| c.is_ascii_digit()) { "_" } else { "" };
            let (name, path) = (name.to_ascii_uppercase(), path.escape_default());
            text +=
                &format!("    pub const {prefix}{name}: Id = Id {{ id: {id:#018x}, path: \"{path}\" }};\n");
        }
        text += "}\n";
    }
    text
}
