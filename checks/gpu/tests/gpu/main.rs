//! The format tables against other people's headers, uploads against Mesa's drivers, and the manual's samples.

#![cfg(target_os = "linux")]
#![allow(unsafe_code, reason = "every call into OpenGL is unsafe; each test has its own current context")]

mod formats;
mod meshes;
mod samples;
mod shapes;
mod tables;
mod vulkan;
