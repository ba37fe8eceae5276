//! The requests and responses that `page/api.js` exchanges with the server.

use mipwave::{Extent, MipLevel};
use mipwave_assets::{Options, Summary};
use serde::{Deserialize, Serialize};

/// Browsers cannot allocate larger canvases, so the page starts at the first mip that fits.
const MAX_CANVAS_DIMENSION: u32 = 8192;

/// Identifies an image until the command exits. Requests never carry a path.
pub type ImageId = usize;

/// The state of the page's controls.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Selection {
    pub image: ImageId,
    pub mip: u8,
    /// The unsaved changes to the image's entry in `mipwave.toml`.
    pub changes: Options,
}

/// One row of the image list.
#[derive(Serialize)]
pub struct ImageEntry {
    pub id: ImageId,
    pub name: String,
    /// Increases whenever the image's file or its saved settings change.
    pub revision: u64,
}

/// A mip's RGBA8 texels, and the metadata that is sent with them.
pub struct MipResponse<Metadata> {
    pub metadata: Metadata,
    pub rgba: Vec<u8>,
}

/// The displayed mip, and the range of mips that can be displayed.
#[derive(Serialize)]
pub struct MipInfo {
    mip: u8,
    width: u32,
    height: u32,
    first_mip: u8,
    mip_count: u8,
}

/// Describes a decoded mip and the file that it came from.
#[derive(Serialize)]
pub struct PreviewInfo {
    #[serde(flatten)]
    pub mip_info: MipInfo,
    /// The list's revision and the file's fingerprint: the page's cache key for the source mip.
    pub revision: (u64, u64),
    /// The options in force. `lossless` also reflects what was detected from the texels.
    pub options: Options,
    pub default_quality: u8,
    /// The lowest 8-bit alpha that a cutout draws.
    pub alpha_cutoff: Option<u8>,
    /// Whether the GPU format stores only X and Y of a normal.
    pub reconstructs_z: bool,
    pub summary: Summary,
}

impl MipInfo {
    /// Selects the displayable mip that is nearest to `requested_mip`.
    pub fn new(base_extent: Extent, requested_mip: u8) -> Self {
        let mip_count = base_extent.mip_count();
        let max_dimension = base_extent.width.max(base_extent.height);
        let is_too_large = |&mip: &u8| max_dimension >> mip > MAX_CANVAS_DIMENSION;
        let first_mip = (0..mip_count).take_while(is_too_large).count() as u8;
        let mip = requested_mip.clamp(first_mip, mip_count - 1);
        let Extent { width, height } = base_extent.mip(MipLevel(mip));
        Self { mip, width, height, first_mip, mip_count }
    }

    pub fn level(&self) -> MipLevel {
        MipLevel(self.mip)
    }
}
