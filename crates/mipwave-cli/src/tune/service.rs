//! Handles the page's requests: encodes, decodes, scores and saves the selected image.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use mipwave::MipLevel;
use mipwave::texture::{Cutoff, Decoder, ExecutionOptions, Format, Image, Quality, mip_chain};
use mipwave_assets::{Comparison, MipScores, Options, Source, Summary};

use super::cache::SingleEntryCache;
use super::catalog::{Catalog, ImageFile};
use super::protocol::{ImageEntry, MipInfo, MipResponse, PreviewInfo, Selection};

pub struct TuningService {
    catalog: Mutex<Catalog>,
    source_cache: SingleEntryCache<ImageFile, Source>,
    encoding_cache: SingleEntryCache<(ImageFile, Options), (Vec<u8>, Summary)>,
}

/// A [`Selection`] resolved against the files on disk.
struct EncodeRequest {
    file: ImageFile,
    revision: u64,
    options: Options,
}

impl TuningService {
    pub fn open(input: &Path) -> Result<Self> {
        Ok(Self {
            catalog: Mutex::new(Catalog::open(input)?),
            source_cache: SingleEntryCache::new(),
            encoding_cache: SingleEntryCache::new(),
        })
    }

    pub fn list_images(&self) -> Result<Vec<ImageEntry>> {
        self.lock_catalog().rescan()
    }

    /// Returns the mip that the encoder approximates.
    pub fn render_reference_mip(&self, selection: Selection) -> Result<MipResponse<MipInfo>> {
        let request = self.resolve(selection)?;
        let source = self.read_source(&request)?;
        let prepared = source.prepare(&request.options)?;
        let mip_info = MipInfo::new(prepared.image.extent(), selection.mip);
        let rgba = match mip_info.level().finer() {
            None => to_rgba_bytes(&prepared.image),
            // The chain starts at mip 1.
            Some(finer_level) => {
                let chain = mip_chain(&prepared.image, &prepared.settings.description);
                to_rgba_bytes(&chain[finer_level.index()])
            }
        };
        Ok(MipResponse { metadata: mip_info, rgba })
    }

    /// Encodes the image, and returns the decoded mip.
    pub fn render_preview(&self, selection: Selection) -> Result<MipResponse<PreviewInfo>> {
        let request = self.resolve(selection)?;
        let (bytes, summary) = &*self.encode(&request)?;
        let mut decoder = Decoder::new(bytes)?.with_execution(ExecutionOptions::multi_threaded());
        let mip_info = MipInfo::new(decoder.texture().extent(), selection.mip);
        let rgba = to_rgba_bytes(&decoder.decode_image(bytes, mip_info.level())?);
        let texture = decoder.texture();
        let metadata = PreviewInfo {
            mip_info,
            revision: (request.revision, request.file.fingerprint),
            options: Options { lossless: Some(texture.is_lossless()), ..request.options },
            default_quality: Quality::DEFAULT.get(),
            alpha_cutoff: texture.description().cutoff.map(Cutoff::to_u8),
            reconstructs_z: texture.default_format().channel_count() == 2,
            summary: summary.clone(),
        };
        Ok(MipResponse { metadata, rgba })
    }

    pub fn score_mip(&self, selection: Selection) -> Result<Option<MipScores>> {
        let request = self.resolve(selection)?;
        let source = self.read_source(&request)?;
        let reference = source.prepare(&request.options)?.image;
        let (bytes, _) = &*self.encode(&request)?;
        Ok(Comparison::new(&reference, bytes, Format::Rgba8)?.mip_scores(MipLevel(selection.mip)))
    }

    /// Computes one point of the plot, without evicting the displayed encoding from the cache.
    pub fn measure_size(&self, selection: Selection) -> Result<Summary> {
        let request = self.resolve(selection)?;
        let (_, summary) = self.read_source(&request)?.encode(&request.options)?;
        Ok(summary)
    }

    /// Saves the changes if the image can be encoded with them, and returns the file's path.
    pub fn save_changes(&self, selection: Selection) -> Result<String> {
        self.encode(&self.resolve(selection)?)?;
        // Holding the lock serializes the read-modify-write of `mipwave.toml`.
        let catalog = self.lock_catalog();
        let (input, _) = catalog.get(selection.image)?;
        Ok(input.save_changes(&selection.changes)?.display().to_string())
    }

    fn resolve(&self, selection: Selection) -> Result<EncodeRequest> {
        let (input, revision) = self.lock_catalog().get(selection.image)?;
        let options = input.resolve_options(&selection.changes)?;
        Ok(EncodeRequest { file: input.file, revision, options })
    }

    fn read_source(&self, request: &EncodeRequest) -> Result<Arc<Source>> {
        self.source_cache.get_or_compute(request.file.clone(), || request.file.read())
    }

    fn encode(&self, request: &EncodeRequest) -> Result<Arc<(Vec<u8>, Summary)>> {
        self.encoding_cache.get_or_compute((request.file.clone(), request.options), || {
            Ok(self.read_source(request)?.encode(&request.options)?)
        })
    }

    /// The next scan repairs whatever a panic has left half updated.
    fn lock_catalog(&self) -> MutexGuard<'_, Catalog> {
        self.catalog.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn to_rgba_bytes(image: &Image) -> Vec<u8> {
    image.to_rgba().into_owned().into_flattened()
}
