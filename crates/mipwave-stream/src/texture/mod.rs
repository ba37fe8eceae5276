//! The scheduler's loader for `.mwt` textures.

mod chain;
mod decoder;
mod images;
mod loader;
mod plan;

pub use self::loader::TextureLoader;
