//! The resource saver, which writes an edited heightmap as a `.mwh` file.

use std::io::Write;

use godot::classes::{IResourceFormatSaver, ProjectSettings};
use godot::global::Error as ErrorCode;
use godot::prelude::*;
use mipwave_io::{Output, Overwrite};

use crate::error::Error;
use crate::heightmap::MipwaveHeightmap;

#[derive(GodotClass)]
#[class(init, tool, base = ResourceFormatSaver)]
pub struct MipwaveSaver;

#[godot_api]
impl IResourceFormatSaver for MipwaveSaver {
    fn recognize(&self, resource: Option<Gd<Resource>>) -> bool {
        to_heightmap(resource).is_some()
    }

    fn get_recognized_extensions(&self, resource: Option<Gd<Resource>>) -> PackedStringArray {
        to_heightmap(resource).map(|_| GString::from("mwh")).into_iter().collect()
    }

    fn save(&mut self, resource: Option<Gd<Resource>>, path: GString, _flags: u32) -> ErrorCode {
        let bytes =
            to_heightmap(resource).ok_or(Error::NoHeightmap).and_then(|map| map.bind().to_bytes());
        match bytes.and_then(|bytes| replace_file(&path, &bytes)) {
            Ok(()) => ErrorCode::OK,
            Err(error) => error.report(&path),
        }
    }
}

fn to_heightmap(resource: Option<Gd<Resource>>) -> Option<Gd<MipwaveHeightmap>> {
    resource?.try_cast().ok()
}

/// Writes a temporary file and renames it, so that a failure leaves the file at `path` intact.
pub fn replace_file(path: &GString, bytes: &[u8]) -> Result<(), Error> {
    let path = ProjectSettings::singleton().globalize_path(path).to_string();
    let output = Output::new(path, Overwrite::MipwaveFiles, &[])?;
    Ok(output.write(|file| Ok(file.write_all(bytes)?))?)
}
