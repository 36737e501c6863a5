//! Builds of small projects in temporary folders, through the library.

mod atlases;
mod budget;
mod cache;
mod data_files;
mod defaults;
mod equals_clean;
mod ids;
mod incremental;
mod manifest;
mod materials;
mod models;
mod packer;
mod packs;
mod project;
mod report;
mod resources_xml;
mod safety;
mod watch;
