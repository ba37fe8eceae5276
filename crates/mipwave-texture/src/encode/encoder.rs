//! The encoder's entry points, which validate the input and build the reference chain.

use mipwave_container::{FileKind, Limits};
use mipwave_types::Image;

use super::encoded::Encoded;
use super::rate_control::encode_for_goal;
use super::reference::{ReferenceChain, ZSignMode};
use super::settings::Settings;
use crate::error::Error;
use crate::execution::ExecutionOptions;
use crate::mips::{MipFilter, NormalLayout};
use crate::texel::Rgba;

/// Encodes `image` with its reference mips, on every thread of rayon's current pool.
///
/// # Errors
/// As for [`Encoder::encode`].
pub fn encode(image: &Image, settings: &Settings) -> Result<Encoded, Error> {
    Encoder::new(*settings).encode(image)
}

/// [`encode`], with a choice of threads and instruction set, or of the mips themselves.
#[derive(Clone, Copy, Debug)]
pub struct Encoder {
    settings: Settings,
    execution: ExecutionOptions,
}

impl Encoder {
    /// An encoder that uses every thread of rayon's current pool.
    pub fn new(settings: Settings) -> Self {
        Self { settings, execution: ExecutionOptions::multi_threaded() }
    }

    /// Sets the instruction set and threads to use.
    pub fn with_execution(self, execution: ExecutionOptions) -> Self {
        Self { execution, ..self }
    }

    /// Encodes `image` with the mips that [`mip_chain`](crate::mip_chain) gives.
    ///
    /// # Errors
    /// If the settings are invalid, their goal cannot be met, or `image` exceeds 32768 a side.
    pub fn encode(&self, image: &Image) -> Result<Encoded, Error> {
        self.validate(image)?;
        let rgba = image.to_rgba();
        let filter = MipFilter::new(image.extent(), &rgba, &self.settings.description);
        let smaller_mips = filter.build_chain();
        let mips = std::iter::once(&rgba[..]).chain(smaller_mips.iter().map(Vec::as_slice));
        self.encode_mips(image, mips.collect(), filter.normal_layout)
    }

    /// Encodes the caller's own mips, from the largest down to 1x1.
    ///
    /// The more they differ from averages of mip 0, the more bytes they take.
    ///
    /// # Errors
    /// As for [`encode`](Self::encode), and unless `chain` has every mip with the same channels.
    pub fn encode_chain(&self, chain: &[Image]) -> Result<Encoded, Error> {
        let base = chain.first().ok_or(Error::WrongMipCount { expected: 1, found: 0 })?;
        self.validate(base)?;
        let expected = base.extent().mip_count().into();
        if chain.len() != expected {
            return Err(Error::WrongMipCount { expected, found: chain.len() });
        }
        let expected_channels = base.channels();
        for (level, mip) in base.extent().mip_levels().zip(chain) {
            let expected_extent = base.extent().mip(level);
            if mip.extent() != expected_extent || mip.channels() != expected_channels {
                return Err(Error::MismatchedMip { level, expected_extent, expected_channels });
            }
        }
        let rgba: Vec<_> = chain.iter().map(Image::to_rgba).collect();
        let filter = MipFilter::new(base.extent(), &rgba[0], &self.settings.description);
        self.encode_mips(base, rgba.iter().map(|mip| &mip[..]).collect(), filter.normal_layout)
    }

    fn validate(&self, base: &Image) -> Result<(), Error> {
        self.settings.validate()?;
        Ok(Limits::FORMAT.check(FileKind::Texture, base.extent())?)
    }

    fn encode_mips(
        &self,
        base: &Image,
        mips: Vec<&[Rgba]>,
        normal_layout: Option<NormalLayout>,
    ) -> Result<Encoded, Error> {
        let mut settings = self.settings;
        settings.description.samples_rgb |= normal_layout.is_some_and(NormalLayout::requires_blue);
        let mut reference = ReferenceChain::new(base, mips, &settings.description, normal_layout);
        let encoded = encode_for_goal(&reference, &settings, self.execution)?;
        if !encoded.has_z_sign_error {
            return Ok(encoded);
        }
        reference.z_sign_mode = ZSignMode::Enforce;
        encode_for_goal(&reference, &settings, self.execution)
    }
}
