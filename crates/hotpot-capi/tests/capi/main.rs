//! The C API, called from Rust. `checks/capi.py` calls it from C and C++.

mod header;
mod mesh_declarations;
