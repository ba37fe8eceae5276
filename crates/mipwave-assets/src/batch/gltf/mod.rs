//! Reads glTF models, and rewrites them to use `.mwt` textures through `MIPWAVE_texture`.
//!
//! A [`file`] becomes a [`model`] with its images located and removed from its [`buffers`]. Once
//! the build has named the textures it is [`converted`], and once they are encoded it is serialized
//! with its [`fallback`]s. The document stays untyped JSON, so that unknown extensions pass through.

mod blob;
mod buffers;
mod compaction;
mod converted;
mod fallback;
mod file;
mod glb;
mod images;
mod json;
mod materials;
mod model;
mod uri;
mod webp;

pub use self::blob::{Blob, concatenate};
pub use self::converted::{ConvertedModel, Dependency};
pub use self::file::{has_model_extension, list_referenced_paths};
pub use self::images::{EmbeddedImage, ModelImage};
pub use self::materials::{ImageUse, SampledChannels};
pub use self::model::Model;

/// The name of the extension that `docs/gltf-extension.md` specifies.
const EXTENSION: &str = "MIPWAVE_texture";
