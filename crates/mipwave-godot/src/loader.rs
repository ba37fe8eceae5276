//! The resource loader for both file types. Godot calls it on any thread.

use godot::classes::IResourceFormatLoader;
use godot::classes::file_access::ModeFlags;
use godot::prelude::*;
use godot::tools::GFile;
use mipwave::FileKind;

use crate::error::Error;
use crate::heightmap::MipwaveHeightmap;
use crate::texture::load_texture;

/// Each extension, with its file type and the class that it loads as.
const FILE_TYPES: [(&str, FileKind, &str); 2] =
    [("mwt", FileKind::Texture, "ImageTexture"), ("mwh", FileKind::Heightmap, "MipwaveHeightmap")];

/// The base classes of those in [`FILE_TYPES`].
const BASE_CLASSES: [&str; 3] = ["Resource", "Texture", "Texture2D"];

#[derive(GodotClass)]
#[class(init, tool, base = ResourceFormatLoader)]
pub struct MipwaveLoader;

#[godot_api]
impl IResourceFormatLoader for MipwaveLoader {
    fn get_recognized_extensions(&self) -> PackedStringArray {
        FILE_TYPES.iter().map(|&(extension, ..)| GString::from(extension)).collect()
    }

    fn handles_type(&self, class: StringName) -> bool {
        let mut classes = FILE_TYPES.iter().map(|&(.., class)| class).chain(BASE_CLASSES);
        classes.any(|handled| class == handled)
    }

    fn get_resource_type(&self, path: GString) -> GString {
        find_file_type(&path).map_or_else(GString::new, |(_, class)| class.into())
    }

    fn load(
        &self,
        path: GString,
        _original_path: GString,
        _use_sub_threads: bool,
        _cache_mode: i32,
    ) -> Variant {
        load_resource(&path).unwrap_or_else(|error| error.report(&path).to_variant())
    }
}

fn find_file_type(path: &GString) -> Option<(FileKind, &'static str)> {
    let extension = path.get_extension().to_lower();
    FILE_TYPES
        .iter()
        .find(|&&(known, ..)| extension == known)
        .map(|&(_, kind, class)| (kind, class))
}

fn load_resource(path: &GString) -> Result<Variant, Error> {
    // `GFile` also reads from the pack of an exported project.
    let mut file = GFile::open(path, ModeFlags::READ)?;
    let mut bytes = vec![0; file.length() as usize];
    std::io::Read::read_exact(&mut file, &mut bytes)?;
    Ok(match find_file_type(path) {
        Some((FileKind::Heightmap, _)) => MipwaveHeightmap::from_bytes(&bytes)?.to_variant(),
        _ => load_texture(&bytes)?.to_variant(),
    })
}
