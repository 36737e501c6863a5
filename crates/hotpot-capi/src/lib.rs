//! hotpot's runtime for C and C++. `include/hotpot.h` is generated from this crate.

#![allow(unsafe_code, reason = "every export needs `no_mangle`, and C passes raw pointers")]
#![allow(non_camel_case_types, reason = "the names are those of the header")]
#![allow(clippy::missing_safety_doc, reason = "the top of the header gives the one contract of all calls")]

mod arguments;
pub mod atlas;
pub mod mesh;
pub mod pack;
pub mod status;
pub mod texture;
pub mod vfs;
