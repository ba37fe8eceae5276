//! `MipwaveWorld`: a streamed `.mwh` file with wavelet storage, and its queries and edits.

use std::io::{self, Read, Seek, SeekFrom};
use std::time::Duration;

use godot::classes::file_access::ModeFlags;
use godot::classes::{Image, ProjectSettings};
use godot::global::Error as ErrorCode;
use godot::prelude::*;
use godot::tools::GFile;
use mipwave::stream::{Budget, Cache, Config, Source, WorldId};
use mipwave::types::Format;
use mipwave::world::{Ray, Rect, Terrain, TileFormat};

use crate::error::Error;
use crate::heightmap::to_sample_rect;
use crate::image::create_image;
use crate::saver::replace_file;

/// A world whose tiles load around requested positions. Positions are in meters of world space.
#[derive(GodotClass)]
#[class(init, tool, base = RefCounted)]
pub struct MipwaveWorld {
    file: Option<OpenWorld>,
}

struct OpenWorld {
    path: String,
    cache: Cache,
    id: WorldId,
}

#[godot_api]
impl MipwaveWorld {
    /// Opens a file, and loads its header and its coarsest tile.
    #[func]
    fn open(&mut self, path: GString, #[opt(default = 64)] memory_mb: u16) -> ErrorCode {
        match OpenWorld::new(path.to_string(), usize::from(memory_mb) << 20) {
            Ok(file) => self.file = Some(file),
            Err(error) => return error.report(&path),
        }
        ErrorCode::OK
    }

    /// Requests full detail within `radius` of `center`, and returns whether it is loaded. Call it
    /// before each `update`.
    #[func]
    fn request_area(
        &mut self,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] priority: f32,
    ) -> bool {
        let request = |file: &mut OpenWorld| {
            Ok(file.cache.request_area(file.id, to_ground(center), radius, priority)?)
        };
        self.modify(request).unwrap_or(false)
    }

    /// Loads requested tiles for up to `milliseconds`, and logs each tile that fails.
    #[func]
    fn update(&mut self, #[opt(default = 2.0)] milliseconds: f64) {
        let time =
            Duration::try_from_secs_f64(milliseconds.max(0.0) / 1e3).unwrap_or(Duration::MAX);
        _ = self.modify(|file| {
            file.cache.update(Budget { time, ..Budget::UNLIMITED }, |_, _| {});
            for failure in file.cache.take_world_failures() {
                Error::from(failure.error).report(&file.path);
            }
            Ok(())
        });
    }

    /// The samples of mip 0.
    #[func]
    fn get_size(&self) -> Vector2i {
        let extent = self.query(|terrain| Ok(terrain.grid().extent()));
        extent.map_or(Vector2i::ZERO, |extent| {
            Vector2i::new(extent.width as i32, extent.height as i32)
        })
    }

    /// The x and z of the first sample.
    #[func]
    fn get_origin(&self) -> Vector2 {
        self.query(|terrain| Ok(to_vector2(terrain.placement().origin))).unwrap_or_default()
    }

    /// The meters between columns, and between rows.
    #[func]
    fn get_spacing(&self) -> Vector2 {
        self.query(|terrain| Ok(to_vector2(terrain.placement().spacing))).unwrap_or_default()
    }

    /// The bilinear height below or above `position`. It is NaN where a hole has any weight.
    #[func]
    fn get_height(&self, position: Vector3) -> f32 {
        let [x, z] = to_ground(position);
        self.query(|terrain| Ok(terrain.height_at(x, z))).unwrap_or(f32::NAN)
    }

    /// Like `get_height`, on the triangles that rays hit.
    #[func]
    fn get_triangle_height(&self, position: Vector3) -> f32 {
        let [x, z] = to_ground(position);
        self.query(|terrain| Ok(terrain.triangle_height_at(x, z))).unwrap_or(f32::NAN)
    }

    /// The smooth normal below or above `position`.
    #[func]
    fn get_normal(&self, position: Vector3) -> Vector3 {
        let [x, z] = to_ground(position);
        self.query(|terrain| Ok(terrain.normal_at(x, z))).map_or(Vector3::UP, Vector3::from_array)
    }

    /// The lowest and highest full-detail height in `area`, whose y is the world's z.
    #[func]
    fn get_height_bounds(&self, area: Rect2) -> Vector2 {
        let [start, end] =
            [area.position, area.end()].map(|corner| corner.to_array().map(f64::from));
        let bounds = self.query(|terrain| Ok(terrain.bounds_in(start, end)));
        bounds.map_or(Vector2::splat(f32::NAN), |bounds| Vector2::new(bounds.min, bounds.max))
    }

    /// The first hit from `from` to `to` as `position`, `normal`, `distance` and `level`, or an
    /// empty dictionary.
    #[func]
    fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let [origin, direction] = [from, to - from].map(|vector| vector.to_array().map(f64::from));
        let ray = Ray { origin, direction, max_distance: from.distance_to(to).into() };
        let Some(hit) = self.query(|terrain| Ok(terrain.cast_ray(&ray))).flatten() else {
            return VarDictionary::new();
        };
        vdict! {
            "position" => Vector3::from_array(hit.position.map(|meters| meters as f32)),
            "normal" => Vector3::from_array(hit.normal),
            "distance" => hit.distance,
            "level" => hit.level.0,
        }
    }

    /// The samples in `rect` of mip 0, which must be loaded, as `FORMAT_RF` with NaN for holes.
    #[func]
    fn get_image(&self, rect: Rect2i) -> Option<Gd<Image>> {
        self.query(|terrain| {
            let rect = to_world_rect(terrain, rect)?;
            // Checking first keeps a huge rectangle from being allocated.
            terrain.check_resident(rect)?;
            let mut heights = PackedFloat32Array::new();
            heights.resize(rect.extent().area() as usize);
            terrain.read_rect(rect, heights.as_mut_slice())?;
            create_image(rect.extent(), Format::R32Float, false, &heights.to_byte_array())
        })
    }

    /// Replaces the samples in `rect` of mip 0, which must be loaded, with `heights`, row by row.
    #[func]
    fn edit(&mut self, rect: Rect2i, heights: PackedFloat32Array) -> ErrorCode {
        let result = self.modify(|file| {
            let rect = to_world_rect(file.terrain()?, rect)?;
            Ok(file.cache.edit_world(file.id, rect, heights.as_slice())?)
        });
        result.err().unwrap_or(ErrorCode::OK)
    }

    /// Writes the world with its edits to `path`, which must not be the open file.
    #[func]
    fn save(&mut self, path: GString) -> ErrorCode {
        let result = self.modify(|file| {
            let to_absolute =
                |path: &str| ProjectSettings::singleton().globalize_path(path).simplify_path();
            if to_absolute(&path.to_string()) == to_absolute(&file.path) {
                return Err(Error::WorldFileInUse);
            }
            let mut bytes = Vec::new();
            file.terrain()?.save(GFile::open(&file.path, ModeFlags::READ)?, &mut bytes)?;
            replace_file(&path, &bytes)
        });
        result.err().unwrap_or(ErrorCode::OK)
    }
}

impl MipwaveWorld {
    /// Runs `query` on the terrain, and logs its error.
    fn query<T>(&self, query: impl FnOnce(&Terrain) -> Result<T, Error>) -> Option<T> {
        let result =
            self.file.as_ref().ok_or(Error::NoWorld).and_then(|file| query(file.terrain()?));
        result.map_err(|error| error.report(self.describe())).ok()
    }

    /// Runs `change` on the open world, and logs its error.
    fn modify<T>(
        &mut self,
        change: impl FnOnce(&mut OpenWorld) -> Result<T, Error>,
    ) -> Result<T, ErrorCode> {
        let result = self.file.as_mut().ok_or(Error::NoWorld).and_then(change);
        result.map_err(|error| error.report(self.describe()))
    }

    fn describe(&self) -> &str {
        self.file.as_ref().map_or("MipwaveWorld", |file| &file.path)
    }
}

impl OpenWorld {
    fn new(path: String, memory_bytes: usize) -> Result<Self, Error> {
        // `GFile` also reads from the pack of an exported project, but cannot be shared by threads.
        let source_path = path.clone();
        let read = move |offset: u64, buffer: &mut [u8]| -> io::Result<usize> {
            let mut file = GFile::open(&source_path, ModeFlags::READ)?;
            file.seek(SeekFrom::Start(offset.min(file.length())))?;
            file.read(buffer)
        };
        let mut cache = Cache::new(Config { memory_bytes, ..Config::default() });
        let id = cache.add_world(Source::polled(read), TileFormat::Heights);
        while !cache.stats().settled {
            cache.update(Budget::UNLIMITED, |_, _| {});
        }
        if let Some(failure) = cache.take_world_failures().pop() {
            return Err(failure.error.into());
        }
        Ok(Self { path, cache, id })
    }

    fn terrain(&self) -> Result<&Terrain, Error> {
        self.cache.terrain(self.id).ok_or(Error::NoWorld)
    }
}

fn to_world_rect(terrain: &Terrain, rect: Rect2i) -> Result<Rect, Error> {
    to_sample_rect(terrain.grid().extent(), rect, mipwave::MipLevel::FULL)
}

fn to_ground(position: Vector3) -> [f64; 2] {
    [position.x.into(), position.z.into()]
}

fn to_vector2([x, y]: [f64; 2]) -> Vector2 {
    Vector2::new(x as f32, y as f32)
}
