//! Decoding of a mip or a whole chain into newly allocated buffers.

use mipwave_types::{Format, Image, MipLevel};

use super::decoder::Decoder;
use crate::buffer::allocate_zeroed;
use crate::error::Error;
use crate::output::Target;

/// Decodes one mip, with the source's channels, from a file or a long enough prefix of it.
///
/// # Errors
/// If `file` is not a texture, is corrupt or too short, or has no such `level`.
pub fn decode(file: &[u8], level: MipLevel) -> Result<Image<'static>, Error> {
    Decoder::new(file)?.decode_image(file, level)
}

/// Decodes every mip, with the source's channels. The result starts with mip 0.
///
/// # Errors
/// If `file` is not a texture, or is corrupt or truncated.
pub fn decode_mip_chain(file: &[u8]) -> Result<Vec<Image<'static>>, Error> {
    Decoder::new(file)?.decode_image_chain(file, MipLevel::FULL)
}

impl Decoder {
    /// Like [`decode_mip`](Self::decode_mip), into a new image with the source's channels.
    ///
    /// # Errors
    /// If `file` is corrupt or too short, or has no such `level`.
    pub fn decode_image(&mut self, file: &[u8], level: MipLevel) -> Result<Image<'static>, Error> {
        let rgba = self.decode_to_vec(file, level, Format::Rgba8)?;
        Ok(Image::from_rgba(self.texture().extent().mip(level), self.texture().channels(), rgba)?)
    }

    /// Decodes the mips from `top_level` down to 1x1 into images with the source's channels.
    /// The result starts with `top_level`.
    ///
    /// # Errors
    /// If `file` is corrupt or too short, or has no such `top_level`.
    pub fn decode_image_chain(
        &mut self,
        file: &[u8],
        top_level: MipLevel,
    ) -> Result<Vec<Image<'static>>, Error> {
        self.map_levels(file, top_level, |decoder, level| decoder.decode_image(file, level))
    }

    /// Decodes the mips from `top_level` down to 1x1 into tightly packed buffers of `format`.
    /// The result starts with `top_level`.
    ///
    /// # Errors
    /// If `file` is corrupt or too short, has no such `top_level`, or `format` is not 8-bit.
    pub fn decode_mip_chain(
        &mut self,
        file: &[u8],
        top_level: MipLevel,
        format: Format,
    ) -> Result<Vec<Vec<u8>>, Error> {
        self.map_levels(file, top_level, |decoder, level| {
            decoder.decode_to_vec(file, level, format)
        })
    }

    /// Like [`decode_mip_chain`](Self::decode_mip_chain), into one buffer: the mips lie end to end,
    /// `top_level` first, and take [`Format::chain_bytes`] of its extent.
    ///
    /// # Errors
    /// As for [`decode_mip_chain`](Self::decode_mip_chain), and if `output` is too short.
    pub fn decode_mip_chain_into(
        &mut self,
        file: &[u8],
        top_level: MipLevel,
        format: Format,
        output: &mut [u8],
    ) -> Result<(), Error> {
        let extent = self.texture().extent();
        let mut end = format.chain_bytes(extent.mip(top_level));
        if output.len() < end {
            return Err(Error::WrongBufferSize { len: output.len(), needed: end });
        }
        self.map_levels(file, top_level, |decoder, level| {
            end -= format.image_bytes(extent.mip(level));
            decoder.decode_mip(file, level, Target::new(&mut output[end..], format))
        })?;
        Ok(())
    }

    fn decode_to_vec(
        &mut self,
        file: &[u8],
        level: MipLevel,
        format: Format,
    ) -> Result<Vec<u8>, Error> {
        self.check_prefix(file, level)?;
        let mut bytes = allocate_zeroed(format.image_bytes(self.texture().extent().mip(level)))?;
        self.decode_mip(file, level, Target::new(&mut bytes, format))?;
        Ok(bytes)
    }

    /// Calls `decode_level` from 1x1 up to `top_level`, and returns the results in reverse.
    fn map_levels<T>(
        &mut self,
        file: &[u8],
        top_level: MipLevel,
        mut decode_level: impl FnMut(&mut Self, MipLevel) -> Result<T, Error>,
    ) -> Result<Vec<T>, Error> {
        self.check_prefix(file, top_level)?;
        let levels = self.texture().extent().mip_levels().skip(top_level.index()).rev();
        let mut mips =
            levels.map(|level| decode_level(self, level)).collect::<Result<Vec<_>, _>>()?;
        mips.reverse();
        Ok(mips)
    }
}
