//! A model of one texture on a GPU. It panics on an invalid event, and on any wrong texel.

use mipwave_stream::{Config, Error, Event, MipLevel, Residency, Upload};

use crate::files::TestFile;

pub struct GpuTexture {
    file: &'static TestFile,
    pub errors: Vec<Error>,
    /// Every image that has been shown, in order.
    pub history: Vec<Residency>,
    pub shown: Option<Residency>,
    hidden: Option<HiddenImage>,
}

struct HiddenImage {
    image: Residency,
    first_upload_level: Option<MipLevel>,
    /// The level and the row at which the next upload must start.
    next_position: Option<(MipLevel, u32)>,
}

impl GpuTexture {
    pub fn new(file: &'static TestFile) -> Self {
        Self { file, errors: Vec::new(), history: Vec::new(), shown: None, hidden: None }
    }

    pub fn allocated_bytes(&self) -> usize {
        let hidden_image = self.hidden.as_ref().map(|hidden| hidden.image);
        self.shown.into_iter().chain(hidden_image).map(Residency::bytes).sum()
    }

    pub fn apply(&mut self, event: Event, config: &Config) {
        match event {
            Event::Begin(image) => {
                self.validate_image(image, config);
                let hidden = HiddenImage { image, first_upload_level: None, next_position: None };
                assert!(self.hidden.replace(hidden).is_none());
            }
            Event::Upload(upload) => self.apply_upload(&upload),
            Event::Show { image, kept } => {
                let hidden = self.hidden.take().unwrap();
                assert_eq!(hidden.image, image);
                assert_eq!(hidden.next_position, Some((image.first_level, image.extent().height)));
                let first_kept_index = kept.map_or(image.base_extent.mip_count(), |kept| kept.0);
                assert_eq!(hidden.first_upload_level, Some(MipLevel(first_kept_index - 1)));
                if let Some(first_level) = kept {
                    assert_eq!(self.shown, Some(Residency { first_level, ..image }));
                }
                self.show_image(image);
            }
            Event::Shrink(image) => {
                self.validate_image(image, config);
                let previous = self.shown.unwrap();
                assert!(self.hidden.is_none() && previous.first_level < image.first_level);
                assert_eq!(Residency { first_level: image.first_level, ..previous }, image);
                self.show_image(image);
            }
            Event::Cancel => assert!(self.hidden.take().is_some()),
            Event::Free => assert!(self.shown.take().is_some() && self.hidden.is_none()),
            Event::Failed(error) => self.errors.push(error),
        }
    }

    fn apply_upload(&mut self, upload: &Upload) {
        let hidden = self.hidden.as_mut().unwrap();
        let &Upload { image, level, ref rows, bytes } = upload;
        let block_height = image.format.block_dimension();
        assert_eq!(image, hidden.image);
        assert_eq!(hidden.next_position.unwrap_or((level, 0)), (level, rows.start));
        assert!(rows.start.is_multiple_of(block_height) && bytes.len() <= 256 << 10);

        let row_offset = |row: u32| row.div_ceil(block_height) as usize * upload.row_bytes();
        let expected = self.file.decode_level(level, image.format);
        assert!(bytes == &expected[row_offset(rows.start)..row_offset(rows.end)]);

        let is_level_complete = rows.end == image.base_extent.mip(level).height;
        hidden.next_position = if is_level_complete && level > image.first_level {
            Some((MipLevel(level.0 - 1), 0))
        } else {
            Some((level, rows.end))
        };
        hidden.first_upload_level.get_or_insert(level);
    }

    fn validate_image(&self, image: Residency, config: &Config) {
        let extent = image.extent();
        let is_aligned = |dimension: u32| dimension.is_multiple_of(image.format.block_dimension());
        assert_eq!(image.base_extent, self.file.texture.extent());
        assert!(is_aligned(extent.width) && is_aligned(extent.height), "{image:?} needs padding");
        assert!(extent.width.max(extent.height) <= config.max_side);
        assert!(image.format.is_supported(config.capabilities));
        assert!(config.block_formats || !image.format.is_compressed());
    }

    fn show_image(&mut self, image: Residency) {
        self.shown = Some(image);
        self.history.push(image);
    }
}
