//! The library as a build script uses it.

mod config;
mod directory;
mod gltf;
mod gltf_embedded;
mod gltf_uris;
mod manifest;
mod orphans;
mod overwrite;
mod project;
mod single_model;
