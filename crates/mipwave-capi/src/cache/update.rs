//! A cache's update, and the events that it sends to the engine.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::time::Duration;

use mipwave::stream::{self, Budget, Residency};

use super::lock_cache;
use crate::arguments::required;
use crate::status::{Failure, guard};
use crate::{Cache, Format, Size, Status};

/// What to do for a texture. It has up to two images on the GPU: the shown one, which is always
/// whole, and a hidden one that is being filled, perhaps over many updates.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// Create `image`, and keep it hidden.
    Begin = 0,
    /// Write `rows` to the hidden image, which `image` describes.
    Upload = 1,
    /// Copy the smallest `kept_levels` from the shown image to the hidden one, which `image`
    /// describes. Show that, and free the one shown so far, if any.
    Show = 2,
    /// Replace the shown image with `image`, a copy of its smallest `kept_levels`.
    Shrink = 3,
    /// Free the hidden image.
    Cancel = 4,
    /// Free the shown image, as the texture was removed.
    Free = 5,
    /// The texture stays at its last good mip. `status` and `message` say why.
    Failed = 6,
}

/// A GPU image that holds a texture's mips from `top_mip` down to 1x1.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GpuImage {
    /// Of its level 0.
    pub size: Size,
    /// The file's mip that is its level 0.
    pub top_mip: u32,
    /// Its levels.
    pub level_count: u32,
    /// A block format only if both sides are multiples of 4, so it can differ between images.
    pub format: Format,
    /// Whether to sample it as sRGB.
    pub srgb: bool,
}

/// Whole rows of one level, tightly packed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Rows {
    /// The level of the GPU image.
    pub level: u32,
    /// The first row, in texels. In a block format, a multiple of 4.
    pub y: u32,
    /// In texels: the level's width, and the number of rows.
    pub size: Size,
    /// The bytes in a row of blocks, or of plain texels.
    pub row_bytes: usize,
    /// The texels.
    pub data: *const u8,
    /// The bytes at `data`: at most 256 KiB.
    pub data_size: usize,
}

/// One thing to do for one texture. Fields that its kind does not name are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Event {
    /// The texture.
    pub id: u64,
    /// What to do.
    pub kind: EventKind,
    /// The image to create, fill or show.
    pub image: GpuImage,
    /// How many levels, counted from 1x1, the old image supplies. It then has the same format.
    pub kept_levels: u32,
    /// The rows to write.
    pub rows: Rows,
    /// Why the texture failed.
    pub status: Status,
    /// The same in UTF-8.
    pub message: *const c_char,
}

/// Applies an event. It, and all that it points to, last only until the call returns.
pub type EventFn = Option<unsafe extern "C" fn(user: *mut c_void, event: *const Event)>;

/// Does a frame's work, most visible shortfall first, and passes each event to `on_event` in order.
///
/// It keeps to `microseconds` on the calling thread, callbacks included, and to `upload_bytes`; 2000
/// and 4 MiB suit 60 frames a second. Unless one is 0, an update with work takes at least one step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_cache_update(
    cache: Option<&Cache>,
    microseconds: u64,
    upload_bytes: usize,
    on_event: EventFn,
    user: *mut c_void,
) -> Status {
    guard(|| {
        let on_event = required("on_event", on_event)?;
        // SAFETY: the contract of `EventFn`.
        let send = |event: Event| unsafe { on_event(user, &event) };
        let budget = Budget { time: Duration::from_micros(microseconds), upload_bytes };
        lock_cache(cache)?.update(budget, |id, event| send_event(id.to_bits(), event, send));
        Ok(())
    })
}

fn send_event(id: u64, event: stream::Event, send: impl Fn(Event)) {
    let event_of_kind = |kind| Event {
        id,
        kind,
        image: GpuImage::default(),
        kept_levels: 0,
        rows: Rows::default(),
        status: Status::Ok,
        message: ptr::null(),
    };
    let image_event = |kind, image: Residency| Event { image: image.into(), ..event_of_kind(kind) };
    match event {
        stream::Event::Begin(image) => send(image_event(EventKind::Begin, image)),
        stream::Event::Upload(upload) => {
            send(Event { rows: (&upload).into(), ..image_event(EventKind::Upload, upload.image) });
        }
        stream::Event::Show { image, kept } => {
            let kept_levels =
                kept.map_or(0, |level| image.base_extent.mip_count() - level.0).into();
            send(Event { kept_levels, ..image_event(EventKind::Show, image) });
        }
        stream::Event::Shrink(image) => {
            let kept_levels = image.levels().len() as u32;
            send(Event { kept_levels, ..image_event(EventKind::Shrink, image) });
        }
        stream::Event::Cancel => send(event_of_kind(EventKind::Cancel)),
        stream::Event::Free => send(event_of_kind(EventKind::Free)),
        stream::Event::Failed(error) => {
            let Failure { status, message, .. } = error.into();
            send(Event { status, message: message.as_ptr(), ..event_of_kind(EventKind::Failed) });
        }
    }
}

impl From<Residency> for GpuImage {
    fn from(image: Residency) -> Self {
        Self {
            size: image.extent().into(),
            top_mip: image.first_level.0.into(),
            level_count: image.levels().len() as u32,
            format: image.format.into(),
            srgb: image.srgb,
        }
    }
}

impl From<&stream::Upload<'_>> for Rows {
    fn from(upload: &stream::Upload) -> Self {
        let width = upload.image.base_extent.mip(upload.level).width;
        Self {
            level: upload.image.gpu_level(upload.level),
            y: upload.rows.start,
            size: Size { width, height: upload.rows.len() as u32 },
            row_bytes: upload.row_bytes(),
            data: upload.bytes.as_ptr(),
            data_size: upload.bytes.len(),
        }
    }
}
