//! The real program, run in a temporary folder.

mod atlas;
mod build;
mod cmake;
mod mesh;
mod remote;
mod safety;
mod support;
mod texture;
