//! The result of encoding one image, as text and as JSON.

use std::fmt;

use mipwave::texture::{Encoded, Texture};
use mipwave::{Extent, Limits};
use serde::Serialize;

use crate::{Error, GpuFootprint, Usage};

/// The result of encoding one image.
///
/// It is displayed as one line. The alternate form, `{:#}`, adds a line for each decision.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The width of mip 0.
    pub width: u32,
    /// The height of mip 0.
    pub height: u32,
    /// How the texels were interpreted.
    #[serde(flatten)]
    pub usage: Usage,
    /// The source, and the decisions that were based on it.
    #[serde(flatten)]
    pub origin: Origin,
    /// Whether the file is lossless.
    pub lossless: bool,
    /// The most by which any value of mip 0 is off, if the file has such a bound.
    pub max_error: Option<u8>,
    /// The length of the file.
    pub bytes: usize,
    /// The file's bits for each texel of mip 0.
    pub bpp: f64,
    /// The size of mip 0 as RGBA8, divided by the length of the file.
    pub ratio: f64,
    /// The PSNR of the decoded mip 0 in decibels. Infinite if exact, which is `null` in JSON.
    pub psnr: f32,
    /// The format and the memory on a desktop GPU.
    #[serde(flatten)]
    pub gpu: GpuFootprint,
    /// The number of nonzero wavelet coefficients.
    #[serde(rename = "kept_details")]
    pub nonzero_coefficient_count: u64,
    /// The number of coefficients that `drop` or `max-weight` zeroed.
    #[serde(rename = "dropped_details")]
    pub zeroed_coefficient_count: u64,
}

/// A texture's source image, and the decisions that were based on it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The width before resizing.
    pub source_width: u32,
    /// The height before resizing.
    pub source_height: u32,
    /// The length of the source file, unless the image came from memory.
    pub source_bytes: Option<u64>,
    /// Whether the source has 16 bits a channel.
    pub rounded_from_16_bits: bool,
    /// What was done about a color profile other than sRGB, if the kind is color.
    pub color_conversion: Option<String>,
    /// The evidence for the kind.
    pub kind_reason: String,
    /// Why the file is lossless, if no option asked for that.
    pub lossless_reason: Option<&'static str>,
    /// Whether the error has a bound because the image is a distance field.
    #[serde(rename = "distance_field")]
    pub is_distance_field: bool,
}

impl Summary {
    pub(crate) fn new(encoded: &Encoded, origin: Origin) -> Result<Self, Error> {
        // The encoder can refine the description, so the header is the authority.
        let texture = Texture::parse(&encoded.bytes, &Limits::FORMAT)?;
        let extent = texture.extent();
        let bpp = 8.0 * encoded.bytes.len() as f64 / extent.area() as f64;
        Ok(Self {
            width: extent.width,
            height: extent.height,
            usage: Usage::from(&texture),
            origin,
            lossless: texture.is_lossless(),
            max_error: texture.max_error(),
            bytes: encoded.bytes.len(),
            bpp,
            ratio: 32.0 / bpp,
            psnr: encoded.psnr,
            gpu: GpuFootprint::from(&texture),
            nonzero_coefficient_count: encoded.nonzero_coefficient_count,
            zeroed_coefficient_count: encoded.zeroed_coefficient_count,
        })
    }

    /// A sentence for each change that was made to the source.
    fn source_notes(&self) -> impl Iterator<Item = String> {
        let origin = &self.origin;
        let source_extent = Extent::new(origin.source_width, origin.source_height);
        let is_resized = source_extent != Extent::new(self.width, self.height);
        let notes = [
            origin.rounded_from_16_bits.then(|| "the 16-bit source was rounded to 8 bits".into()),
            origin.color_conversion.clone(),
            is_resized.then(|| format!("resized from {source_extent}")),
        ];
        notes.into_iter().flatten()
    }

    fn write_details(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n  kind {}: {}", self.usage.kind, self.origin.kind_reason)?;
        if let Some(reason) = self.origin.lossless_reason {
            write!(f, "\n  lossless: {reason}")?;
        }
        if self.origin.is_distance_field {
            write!(f, "\n  exact outlines: it is a distance field")?;
        }
        for note in self.source_notes() {
            write!(f, "\n  {note}")?;
        }
        write!(f, "\n  {}", self.gpu)?;
        if self.gpu.is_unaligned {
            write!(f, ", as the size is not a whole number of blocks (see round-size)")?;
        }
        if let Some(source_bytes) = self.origin.source_bytes {
            let percent = 100.0 * self.bytes as f64 / source_bytes as f64;
            write!(f, "\n  {percent:.1}% of the source file's {source_bytes} bytes")?;
        }
        Ok(())
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { width, height, usage, bytes, bpp, ratio, psnr, .. } = self;
        write!(f, "{width}x{height} {usage}; {bytes} bytes, {bpp:.2} bpp, {ratio:.1}:1, ")?;
        if psnr.is_finite() { write!(f, "{psnr:.2} dB") } else { write!(f, "exact") }?;
        if let Some(max_error @ 1..) = self.max_error {
            write!(f, ", max error {max_error}")?;
        }
        if self.zeroed_coefficient_count > 0 {
            let zeroed_count = self.zeroed_coefficient_count;
            let nonzero_count = self.nonzero_coefficient_count;
            write!(f, "; {zeroed_count} coefficients dropped, {nonzero_count} kept")?;
        }
        if f.alternate() {
            return self.write_details(f);
        }
        write!(f, "; {}", self.gpu)?;
        self.source_notes().try_for_each(|note| write!(f, "; {note}"))
    }
}
