//! The main world's record of streamed files, and of the images that show them.

use bevy::asset::AssetPath;
use bevy::image::ImageSampler;
use bevy::platform::collections::{HashMap, HashSet};
use bevy::prelude::*;
use mipwave_wgpu::stream::{Extent, Footprint, MipLevel, Options, Residency, Source};

/// The images that show `.mwt` files.
#[derive(Resource, Default)]
pub struct StreamedImages {
    /// By the ID of the image that the loader made for the file.
    pub(crate) files: HashMap<AssetId<Image>, StreamedFile>,
    pub(crate) images: HashMap<AssetId<Image>, StreamedImage>,
    /// The images with a new GPU texture that materials have yet to bind.
    pub(crate) replaced: HashSet<AssetId<Image>>,
    /// The images that are to have their texels on the CPU.
    pub(crate) texel_requests: HashSet<AssetId<Image>>,
    pub(crate) is_sharp: bool,
}

impl StreamedImages {
    /// The mips of an image that are being drawn, once there are any.
    pub fn residency(&self, image: impl Into<AssetId<Image>>) -> Option<Residency> {
        self.images.get(&image.into())?.residency
    }

    /// Whether the last frame drew every mip that cameras, prefetch viewpoints and requests need,
    /// except those that failed or do not fit in memory. It is `false` while a spawned model, or an
    /// image of a visible material, is still loading.
    pub fn is_sharp(&self) -> bool {
        self.is_sharp
    }

    /// Decodes mip 0 of an image into `Image::data`, as RGBA8, in the background. Call it at any
    /// time after starting to load the image, and wait until `data` is `Some`.
    pub fn request_texels(&mut self, image: impl Into<AssetId<Image>>) {
        self.texel_requests.insert(image.into());
    }
}

pub(crate) struct StreamedFile {
    /// Changes whenever the file must be streamed anew.
    pub load_id: u64,
    pub path: AssetPath<'static>,
    pub source: Source,
    pub extent: Extent,
    pub options: Options,
    /// The options for a shader that samples B, until they replace `options`. `None` if they are equal.
    pub rgb_options: Option<Options>,
    pub request: Request,
    /// The last request for which the cache could load no more.
    pub settled_request: Option<MipLevel>,
}

impl StreamedFile {
    pub fn restart(&mut self) {
        self.load_id += 1;
        self.settled_request = None;
    }
}

/// What to load of a file in this frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Request {
    Idle,
    Level {
        level: MipLevel,
        priority: f32,
    },
    /// All mips, regardless of the memory budget.
    Whole,
}

impl Request {
    pub fn level(self) -> Option<MipLevel> {
        match self {
            Self::Idle => None,
            Self::Level { level, .. } => Some(level),
            Self::Whole => Some(MipLevel::FULL),
        }
    }

    /// The request that satisfies both.
    pub fn merge(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole, _) | (_, Self::Whole) => Self::Whole,
            (Self::Idle, request) | (request, Self::Idle) => request,
            (Self::Level { level, priority }, Self::Level { level: other, priority: second }) => {
                Self::Level { level: level.min(other), priority: priority.max(second) }
            }
        }
    }
}

/// An `Image` asset whose GPU texture comes from a file. It is the loader's own image, or a glTF
/// texture that has the file as its `MIPWAVE_texture` source.
pub(crate) struct StreamedImage {
    pub file_id: AssetId<Image>,
    /// Keeps the file of a glTF texture loaded.
    pub file_handle: Option<Handle<Image>>,
    pub sampler: ImageSampler,
    pub demand: Demand,
    pub residency: Option<Residency>,
    /// Whether the render world has a `GpuImage` for it.
    pub is_published: bool,
}

impl StreamedImage {
    pub fn new(file_id: AssetId<Image>, file_handle: Option<Handle<Image>>) -> Self {
        Self {
            file_id,
            file_handle,
            sampler: ImageSampler::Default,
            demand: Demand::default(),
            residency: None,
            is_published: false,
        }
    }
}

/// The uses of an image in this frame.
#[derive(Clone, Copy, Default)]
pub(crate) struct Demand {
    /// Whether it has a user that states its needs, and binds each new texture.
    pub is_measured: bool,
    /// Whether it also has a user that does not.
    pub has_unmeasured_user: bool,
    pub samples_rgb: bool,
    /// The finest footprint among its surfaces.
    pub footprint: Option<Footprint>,
    /// The finest level among its `RequestMip` components.
    pub level: Option<MipLevel>,
    pub priority: f32,
}

impl Demand {
    pub fn is_whole(&self) -> bool {
        self.has_unmeasured_user || !self.is_measured
    }
}
