//! A Godot 4 extension: `.mwt` files load as textures, and `.mwh` files as `MipwaveHeightmap`s.
//! `MipwaveWorld` streams a large one.
//!
//! `docs/godot.md` is its manual, and `cargo xtask godot-addon` packages it.

mod error;
mod extension;
mod heightmap;
mod image;
mod loader;
mod saver;
mod texture;
mod world;
