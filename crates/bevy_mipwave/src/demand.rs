//! Turns the uses of images in a frame into a request for each file.

use bevy::prelude::*;
use mipwave_wgpu::stream::{Extent, Footprint, MipLevel};

use crate::images::{Demand, Request, StreamedFile, StreamedImage};
use crate::{LoadWhole, RequestMip, StreamedImages, StreamingSettings};

/// That of a surface that fills the screen.
const MANUAL_PRIORITY: f32 = 1.0;
/// That of a surface of a few pixels.
const MIN_RESIDENT_PRIORITY: f32 = 1e-6;
/// The cache loads mips up to this size without a request.
const MIP_TAIL_SIZE: u32 = 16;

/// The stages of a frame's requests, in order.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub enum DemandSystems {
    /// Follows asset events, and clears the last frame's demand.
    Track,
    /// Adds to the demand of images, and clears `is_sharp` if assets are still loading.
    Measure,
    Resolve,
}

pub fn reset_demand(mut streamed: ResMut<StreamedImages>) {
    streamed.is_sharp = true;
    for image in streamed.images.values_mut() {
        image.demand = Demand::default();
    }
    // A file's own image must not load whole only because materials use a glTF texture in its place.
    let textures = streamed.images.values().filter(|image| image.file_handle.is_some());
    for file_id in textures.map(|image| image.file_id).collect::<Vec<_>>() {
        streamed.images.entry(file_id).and_modify(|image| image.demand.is_measured = true);
    }
}

pub fn add_manual_demand(
    mut streamed: ResMut<StreamedImages>,
    load_whole: Query<&LoadWhole>,
    requests: Query<&RequestMip>,
    server: Res<AssetServer>,
) {
    for LoadWhole(image) in &load_whole {
        if let Some(demand) = streamed.find_needed_demand(image.id(), &server) {
            demand.has_unmeasured_user = true;
        }
    }
    for RequestMip { image, level } in &requests {
        if let Some(demand) = streamed.find_needed_demand(image.id(), &server) {
            demand.is_measured = true;
            demand.level = Some(demand.level.map_or(*level, |finest| finest.min(*level)));
            demand.priority = MANUAL_PRIORITY;
        }
    }
}

pub fn resolve_requests(mut streamed: ResMut<StreamedImages>, settings: Res<StreamingSettings>) {
    let StreamedImages { files, images, is_sharp, .. } = &mut *streamed;
    for file in files.values_mut() {
        file.request = Request::Idle;
    }
    for image in images.values() {
        let Some(file) = files.get_mut(&image.file_id) else {
            *is_sharp = false;
            continue;
        };
        if let Some(options) = file.rgb_options.take_if(|_| image.demand.samples_rgb) {
            file.options = options;
            file.restart();
        }
        let request = select_request(&image.demand, file.extent, &settings);
        file.request = file.request.merge(request);
        *is_sharp &= request.level().is_none_or(|level| is_satisfied(image, file, level));
    }
    if settings.is_changed() {
        restart_oversized_files(&mut streamed, settings.max_size);
    }
}

fn select_request(demand: &Demand, extent: Extent, settings: &StreamingSettings) -> Request {
    if demand.is_whole() {
        return Request::Whole;
    }
    let finest_level = find_level_within(extent, settings.max_size);
    let surface_level = demand.footprint.map(|Footprint(footprint)| {
        Footprint(footprint * settings.mip_bias.exp2()).mip(extent).max(finest_level)
    });
    let manual_level = demand.level.map(|level| level.min(find_level_within(extent, 1)));
    let resident_level = (settings.min_resident_size > MIP_TAIL_SIZE)
        .then(|| find_level_within(extent, settings.min_resident_size).max(finest_level));
    let priority = demand.priority.max(MIN_RESIDENT_PRIORITY);
    let levels = [surface_level, manual_level, resident_level].into_iter().flatten();
    levels.min().map_or(Request::Idle, |level| Request::Level { level, priority })
}

/// The finest level whose width and height are at most `size`, or else the last level.
pub fn find_level_within(extent: Extent, size: u32) -> MipLevel {
    let is_within = |mip: Extent| mip.width.max(mip.height) <= size.max(1);
    extent.mip_levels().find(|&level| is_within(extent.mip(level))).expect("the last mip is 1x1")
}

fn is_satisfied(image: &StreamedImage, file: &StreamedFile, level: MipLevel) -> bool {
    image.is_published && image.residency.is_some_and(|residency| residency.first_level <= level)
        || file.settled_request.is_some_and(|settled| settled <= level)
}

/// The cache frees a mip only when memory is short, so a file above `max_size` starts again.
fn restart_oversized_files(streamed: &mut StreamedImages, max_size: u32) {
    for (id, file) in &mut streamed.files {
        let finest_level = find_level_within(file.extent, max_size);
        let finest_level =
            file.request.level().map_or(finest_level, |level| level.min(finest_level));
        let residency = streamed.images.get(id).and_then(|image| image.residency);
        if residency.is_some_and(|residency| residency.first_level < finest_level) {
            file.restart();
        }
    }
}

impl StreamedImages {
    /// The demand of an image that this frame needs. If it is still loading, the view is not sharp.
    pub(crate) fn find_needed_demand(
        &mut self,
        id: AssetId<Image>,
        server: &AssetServer,
    ) -> Option<&mut Demand> {
        let image = self.images.get_mut(&id);
        if image.is_none() && self.is_sharp && server.load_state(id).is_loading() {
            self.is_sharp = false;
        }
        Some(&mut image?.demand)
    }
}
