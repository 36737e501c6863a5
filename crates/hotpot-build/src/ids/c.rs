//! IDs for C and C++.

use super::{BANNER, Class, Constant};
use crate::manifest::Resource;

pub fn c_header(constants: &[Constant]) -> String {
    let mut body = String::from("#include <stdint.h>\n\n");
    for class in Class::ALL.map(Class::name) {
        body += &format!("typedef struct {{ uint64_t id; const char *path; }} hotpot_{class}_id;\n");
    }
    body += "\n";
    for constant in constants {
        let class = constant.class.name();
        let name = format!("asset_{class}_{}", constant.name).to_ascii_uppercase();
        body += &format!("static const hotpot_{class}_id {name} = {};\n", initialiser(constant));
    }
    guarded("HOTPOT_IDS_H", &body)
}

pub fn cpp_header(constants: &[Constant]) -> String {
    let mut body = String::from("#include <cstdint>\n\nnamespace assets {\n");
    for class in Class::ALL {
        body += &format!(
            "\nnamespace {} {{\nstruct Id {{ std::uint64_t id; const char *path; }};\n",
            class.name()
        );
        for constant in constants.iter().filter(|constant| constant.class == class) {
            // The prefix keeps a name clear of digits at the start, of keywords and of macros.
            body += &format!("constexpr Id k_{}{};\n", constant.name, initialiser(constant));
        }
        body += "}\n";
    }
    guarded("HOTPOT_IDS_HPP", &(body + "\n}\n"))
}

pub fn resource_header(resources: &[(String, &Resource)]) -> String {
    let mut body = String::from(
        "#include <stdint.h>\n\n\
         typedef struct { uint64_t id; const char *path; const char *alias; const char *type; } hotpot_resource;\n\n",
    );
    for (name, resource) in resources {
        let id = hotpot_runtime::id_of(&resource.output);
        let texts = [&resource.output, resource.alias.as_ref().unwrap_or(name), &resource.type_name];
        let texts = texts.map(|text| literal(text)).join(", ");
        body += &format!("static const hotpot_resource Resource_{name} = {{{id:#018x}ull, {texts}}};\n");
    }
    guarded("HOTPOT_RESOURCE_H", &body)
}

fn guarded(guard: &str, body: &str) -> String {
    format!("/* {BANNER} */\n#ifndef {guard}\n#define {guard}\n\n{body}\n#endif\n")
}

fn initialiser(constant: &Constant) -> String {
    format!("{{{:#018x}ull, {}}}", constant.id, literal(constant.path))
}

/// A string literal of the UTF-8 bytes, whatever the compiler's character set. `?` could start a
/// trigraph, and an octal escape, unlike a hexadecimal one, ends by itself.
fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for byte in text.bytes() {
        match byte {
            b' '..=b'~' if !br#""\?"#.contains(&byte) => literal.push(byte.into()),
            _ => literal += &format!("\\{byte:03o}"),
        }
    }
    literal + "\""
}
