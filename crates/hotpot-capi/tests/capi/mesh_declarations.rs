//! Declares the records of an `.hmesh` file in C, from the Rust that defines them.
//!
//! cbindgen does not see into the macros that hold them, and writes no accessors.

use std::collections::BTreeSet;

use hotpot_runtime::mesh::VertexFormat;

const LAYOUT: &str = include_str!("../../../hotpot-runtime/src/mesh/layout.rs");

const COMMON: &str = "
// Where a record may name another by its index, this names none.
#define HOTPOT_NONE 0xFFFFFFFFu

// The records of an .hmesh file, as they lie in it.
#pragma pack(push, 1)

// A run of records somewhere in the file. Each has an accessor at the end of this header, such as
// `hotpot_part_attributes` for `hotpot_part.attributes`.
typedef struct hotpot_span {
    // Bytes from the start of the file.
    uint32_t offset;
    // How many records there are.
    uint32_t count;
} hotpot_span;

// Numbers that are safe to read at any address.
typedef struct hotpot_u32 { uint32_t value; } hotpot_u32;
typedef struct hotpot_f32 { float value; } hotpot_f32;
";

pub struct Declarations {
    pub records: String,
    pub accessors: String,
}

/// An enum or a struct.
struct Item {
    comment: String,
    name: &'static str,
    is_enum: bool,
    /// The comment, name, and code or type of each variant or field.
    members: Vec<(String, &'static str, &'static str)>,
}

pub fn generate() -> Declarations {
    let mut out = Declarations { records: COMMON.into(), accessors: String::new() };
    out.accessors += "// What each span of a model's records holds. Names and paths end with a NUL.\n";
    out.records += "\n// How an attribute is stored: see `hotpot_describe_vertex_format`.\n";
    out.records += "typedef uint8_t hotpot_vertex_format;\nenum {\n";
    for &format in VertexFormat::ALL {
        let name = snake(&format!("{format:?}")).to_uppercase();
        out.records += &format!("    HOTPOT_VERTEX_FORMAT_{name} = {},\n", format as u8);
    }
    out.records += "};\n";
    let (items, mut declared) = (items(), BTreeSet::new());
    items.iter().for_each(|item| declare(item, &items, &mut declared, &mut out));
    out.records += "\n#pragma pack(pop)";
    out
}

fn items() -> Vec<Item> {
    let body =
        |name: &str| LAYOUT.split(&format!("\n{name}! {{\n")).nth(1).unwrap().split("\n}\n").next().unwrap();
    let (mut items, mut comment) = (Vec::<Item>::new(), String::new());
    for line in body("codes").lines().chain(body("records").lines()) {
        let (indent, text) = (if line.starts_with("        ") { "    " } else { "" }, line.trim());
        if let Some(doc) = text.strip_prefix("///") {
            comment += &format!("{indent}//{}\n", doc.replace("[`", "`").replace("`]", "`"));
        } else if let Some(rest) = text.strip_prefix("pub enum ").or(text.strip_prefix("pub struct ")) {
            let (name, tuple) = rest.split_once([' ', '(']).unwrap();
            let columns =
                tuple.strip_prefix("pub ").map(|rest| (String::new(), "columns", &rest[..rest.len() - 2]));
            let (comment, is_enum) = (std::mem::take(&mut comment), text.starts_with("pub enum"));
            items.push(Item { comment, name, is_enum, members: columns.into_iter().collect() });
        } else if let Some((name, rest)) = text.trim_start_matches("pub ").split_once([':', '=']) {
            let rest = rest.split(['"', ',']).next().unwrap().trim();
            items.last_mut().unwrap().members.push((std::mem::take(&mut comment), name.trim(), rest));
        }
    }
    items
}

/// Declares an item after those that it holds.
fn declare(item: &Item, items: &[Item], declared: &mut BTreeSet<&str>, out: &mut Declarations) {
    if !declared.insert(item.name) {
        return;
    }
    let name = c_type(item.name);
    let mut body = String::new();
    for (comment, member, rust) in &item.members {
        if item.is_enum {
            body +=
                &format!("{comment}    {}_{} = {rust},\n", name.to_uppercase(), snake(member).to_uppercase());
            continue;
        }
        // `[[f32; 4]; 3]` is `f32`, 4 and 3.
        let mut words = rust.split(['[', ']', ';', ' ']).filter(|word| !word.is_empty());
        let element = words.next().unwrap();
        let lengths: String = words.rev().map(|length| format!("[{length}]")).collect();
        if let Some(held) = items.iter().find(|other| other.name == element) {
            declare(held, items, declared, out);
        }
        body += &format!("{comment}    {} {member}{lengths};\n", c_type(element));
        let spanned = element.strip_prefix("Span<").map(|rest| c_type(rest.trim_end_matches('>')));
        if let Some(spanned) = spanned.or((element == "Text").then(|| "char".into())) {
            let (prefix, parameter, record) = match item.name {
                "Header" => ("hotpot_model", String::new(), "model->header"),
                _ => (name.as_str(), format!(", const {name} *record"), "record"),
            };
            out.accessors += &format!(
                "\nstatic inline const {spanned} *{prefix}_{member}(const hotpot_model *model{parameter}) {{\n    \
                 return (const {spanned} *)((const char *)model->header + {record}->{member}.offset);\n}}\n"
            );
        }
    }
    let comment = &item.comment;
    out.records += &if item.is_enum {
        format!("\n{comment}typedef uint8_t {name};\nenum {{\n{body}}};\n")
    } else {
        format!("\n{comment}typedef struct {name} {{\n{body}}} {name};\n")
    };
}

fn c_type(rust: &str) -> String {
    match rust {
        "bool" => "bool".into(),
        "f32" => "float".into(),
        "u8" | "u16" | "u32" => format!("uint{}_t", &rust[1..]),
        "Header" => "hotpot_model_header".into(),
        _ if rust == "Text" || rust.starts_with("Span<") => "hotpot_span".into(),
        _ => format!("hotpot_{}", snake(rust)),
    }
}

fn snake(camel: &str) -> String {
    let spelt = |(index, letter): (usize, char)| match letter.is_ascii_uppercase() && index > 0 {
        true => format!("_{letter}"),
        false => letter.into(),
    };
    camel.char_indices().map(spelt).collect::<String>().to_lowercase()
}
