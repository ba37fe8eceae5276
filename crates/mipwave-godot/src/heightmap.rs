//! The `MipwaveHeightmap` resource: queries, edits, the GPU texture and conversions.

use godot::classes::{HeightMapShape3D, Image, ImageTexture};
use godot::global::Error as ErrorCode;
use godot::prelude::*;
use mipwave::heightmap::{Carrier, Heightmap, Rect};
use mipwave::types::Format;
use mipwave::{Extent, Limits, MipLevel};

use crate::error::Error;
use crate::image::{MAX_TEXTURE_DIMENSION, create_image, create_texture, fits_texture};

/// A `.mwh` file. It stays compressed on the CPU and the GPU, and positions count samples of mip 0.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct MipwaveHeightmap {
    /// `None` in an instance that a script or the editor has created empty.
    map: Option<Heightmap>,
    /// Created on first use, so that a server needs no GPU memory.
    texture: Option<Gd<ImageTexture>>,
    base: Base<Resource>,
}

#[godot_api]
impl MipwaveHeightmap {
    /// The samples in mip `level`.
    #[func]
    fn get_size(&self, #[opt(default = 0)] level: u8) -> Vector2i {
        let extent = self.query(|map| Ok(map.layout().level_extent(MipLevel(level))?));
        extent.map_or(Vector2i::ZERO, |Extent { width, height }| {
            Vector2i::new(width as i32, height as i32)
        })
    }

    /// The number of mips, counting mip 0.
    #[func]
    fn get_mip_count(&self) -> u8 {
        self.query(|map| Ok(map.layout().level_count())).unwrap_or(0)
    }

    /// The bilinear height, clamped to the map. It is NaN where a hole has any weight.
    #[func]
    fn get_height(&self, position: Vector2) -> f32 {
        self.query(|map| Ok(map.height_at(position.x, position.y))).unwrap_or(f32::NAN)
    }

    /// The smooth normal, for samples that lie `spacing` apart.
    #[func]
    fn get_normal(&self, position: Vector2, #[opt(default = 1.0)] spacing: f32) -> Vector3 {
        let normal = self.query(|map| Ok(map.normal_at(position.x, position.y, spacing)));
        normal.map_or(Vector3::UP, Vector3::from_array)
    }

    /// The `map` argument of the shader functions.
    #[func]
    fn get_constants(&self) -> Vector4i {
        self.query(|map| Ok(map.layout().shader_constants()))
            .map_or(Vector4i::ZERO, Vector4i::from_array)
    }

    /// The compressed blocks for the shader functions. The same texture follows every edit.
    #[func]
    fn get_texture(&mut self) -> Option<Gd<ImageTexture>> {
        if self.texture.is_none() {
            self.texture = self.query(|map| {
                let (extent, format, bytes) = get_texture_data(map)?;
                create_texture(extent, format, false, &bytes)
            });
        }
        self.texture.clone()
    }

    /// A copy of those blocks, as for a layer of a `Texture2DArray`.
    #[func]
    fn get_block_image(&self) -> Option<Gd<Image>> {
        self.query(|map| {
            let (extent, format, bytes) = get_texture_data(map)?;
            create_image(extent, format, false, &bytes)
        })
    }

    /// The heights in `rect` of mip `level` as `FORMAT_RF`, with NaN for holes. An empty `rect`
    /// stands for the whole mip.
    #[func]
    fn get_image(
        &self,
        #[opt(default = Rect2i::default())] rect: Rect2i,
        #[opt(default = 0)] level: u8,
    ) -> Option<Gd<Image>> {
        self.query(|map| {
            let (extent, heights) = decode_rect(map, rect, MipLevel(level))?;
            create_image(extent, Format::R32Float, false, &heights.to_byte_array())
        })
    }

    /// A collision shape of the heights in `rect`, which Godot centers on the rectangle. An empty
    /// `rect` stands for the whole map.
    ///
    /// The heights are divided by `spacing`, for a shape that is scaled uniformly by `spacing`.
    #[func]
    fn create_shape(
        &self,
        #[opt(default = Rect2i::default())] rect: Rect2i,
        #[opt(default = 1.0)] spacing: f32,
    ) -> Option<Gd<HeightMapShape3D>> {
        self.query(|map| {
            let (extent, mut heights) = decode_rect(map, rect, MipLevel::FULL)?;
            heights.as_mut_slice().iter_mut().for_each(|height| *height /= spacing);
            let size = Vector2i::new(extent.width as i32, extent.height as i32);
            if size.x.min(size.y) < 2 {
                return Err(Error::ShapeTooSmall { size });
            }
            let mut shape = HeightMapShape3D::new_gd();
            shape.set_map_width(size.x);
            shape.set_map_depth(size.y);
            shape.set_map_data(&heights);
            Ok(shape)
        })
    }

    /// Replaces the samples in `rect` with `heights`, row by row, and emits `changed`.
    #[func]
    fn edit(&mut self, rect: Rect2i, heights: PackedFloat32Array) -> ErrorCode {
        if let Err(error) = self.apply_edit(rect, heights.as_slice()) {
            return error.report(self.describe());
        }
        self.base_mut().emit_changed();
        ErrorCode::OK
    }

    /// Frees the uncompressed heights that keep repeated edits from drifting.
    #[func]
    fn finish_edits(&mut self) {
        self.map.iter_mut().for_each(Heightmap::finish_edits);
    }
}

impl MipwaveHeightmap {
    pub fn from_bytes(file: &[u8]) -> Result<Gd<Self>, Error> {
        let map = Some(Heightmap::from_bytes(file, &Limits::default())?);
        Ok(Gd::from_init_fn(|base| Self { map, texture: None, base }))
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.map.as_ref().ok_or(Error::NoHeightmap)?.to_bytes())
    }

    /// Runs `query` on the map, and logs its error.
    fn query<T>(&self, query: impl FnOnce(&Heightmap) -> Result<T, Error>) -> Option<T> {
        let result = self.map.as_ref().ok_or(Error::NoHeightmap).and_then(query);
        result.map_err(|error| error.report(self.describe())).ok()
    }

    fn describe(&self) -> String {
        format!("MipwaveHeightmap {}", self.base().get_path()).trim_end().to_owned()
    }

    fn apply_edit(&mut self, rect: Rect2i, heights: &[f32]) -> Result<(), Error> {
        let map = self.map.as_mut().ok_or(Error::NoHeightmap)?;
        map.edit(to_sample_rect(map.extent(), rect, MipLevel::FULL)?, heights)?;
        if let Some(texture) = &mut self.texture {
            // `ImageTexture` has no partial update.
            let (extent, format, bytes) = get_texture_data(map)?;
            texture.update(&create_image(extent, format, false, &bytes)?);
        }
        Ok(())
    }
}

fn get_texture_data(map: &Heightmap) -> Result<(Extent, Format, PackedByteArray), Error> {
    let extent = map.layout().texture_extent();
    if !fits_texture(extent) {
        return Err(Error::TextureTooLarge { extent, limit: MAX_TEXTURE_DIMENSION });
    }
    Ok((
        extent,
        map.layout().texture_format(Carrier::Float),
        PackedByteArray::from(&*map.texture()),
    ))
}

/// Checks that `rect` is within mip `level`, of `extent`. The default, empty rectangle gives the whole mip.
pub fn to_sample_rect(extent: Extent, rect: Rect2i, level: MipLevel) -> Result<Rect, Error> {
    if rect == Rect2i::default() {
        return Ok(extent.into());
    }
    let is_within = |start: i32, len: i32, limit: u32| {
        start >= 0 && len > 0 && start as u32 + len as u32 <= limit
    };
    let Rect2i { position, size } = rect;
    if is_within(position.x, size.x, extent.width) && is_within(position.y, size.y, extent.height) {
        Ok(Rect::new(position.x as u32, position.y as u32, size.x as u32, size.y as u32))
    } else {
        Err(Error::RectOutOfBounds { rect, extent, level: level.0 })
    }
}

fn decode_rect(
    map: &Heightmap,
    rect: Rect2i,
    level: MipLevel,
) -> Result<(Extent, PackedFloat32Array), Error> {
    let rect = to_sample_rect(map.layout().level_extent(level)?, rect, level)?;
    let mut heights = PackedFloat32Array::new();
    heights.resize(rect.extent().area() as usize);
    map.decode_rect(level, rect, heights.as_mut_slice())?;
    Ok((rect.extent(), heights))
}
