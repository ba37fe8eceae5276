//! A texture file's parsed header, and the selection of its GPU format.

use mipwave_container::{FileKind, Header, Limits};
use mipwave_types::{Capabilities, Channels, Compression, Extent, Format, MipLevel};

use crate::description::{Description, Kind};
use crate::error::Error;
use crate::format::{LevelParams, Metadata};
use crate::output::estimate_rms_error;

/// The verified header of a `.mwt` file. It holds none of the texels.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    header: Header,
    pub(crate) metadata: Metadata,
}

impl Texture {
    /// Parses the start of a file.
    ///
    /// # Errors
    /// If `prefix` is not a valid texture header within `limits`. If it is only too short, the error
    /// has [`Error::missing_bytes`].
    pub fn parse(prefix: &[u8], limits: &Limits) -> Result<Self, Error> {
        let header = Header::parse_as(FileKind::Texture, prefix, limits)?;
        let mut metadata =
            Metadata::parse(&header).map_err(|cause| Error::InvalidMetadata { cause })?;
        metadata.rms_error = estimate_rms_error(&header, &metadata);
        Ok(Self { header, metadata })
    }

    /// The container's header: the levels, and the bytes that each needs.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The size of mip 0.
    pub fn extent(&self) -> Extent {
        self.header.extent()
    }

    /// The channels of the source image.
    pub fn channels(&self) -> Channels {
        self.metadata.channels
    }

    /// The channels that are coded: RGB that is all gray counts as one, and opaque alpha as none.
    pub fn channels_in_use(&self) -> Channels {
        self.metadata.planes
    }

    /// How the texture is sampled.
    pub fn description(&self) -> Description {
        self.metadata.description
    }

    /// Whether a GPU should sample it as sRGB.
    pub fn is_srgb(&self) -> bool {
        self.description().kind == Kind::Color
    }

    /// Whether mip 0 is exactly the source.
    pub fn is_lossless(&self) -> bool {
        self.metadata.is_lossless
    }

    /// The error that the block encoders assume in the decoded texels, as an RMS of 8-bit values.
    pub fn assumed_rms_error(&self) -> f32 {
        self.metadata.rms_error
    }

    /// The most by which any value of mip 0 differs from the source, if the file has such a bound.
    pub fn max_error(&self) -> Option<u8> {
        if self.is_lossless() { Some(0) } else { self.metadata.max_error }
    }

    /// The format of a GPU image that holds the mips from `top_level` down to 1x1, on a device with
    /// `capabilities`. It is the smallest format that preserves all that the file records.
    ///
    /// It is uncompressed for a file with a [`max_error`](Self::max_error), and if `top_level` is
    /// not a whole number of blocks. It is an sRGB format for color.
    pub fn select_format(&self, top_level: MipLevel, capabilities: Capabilities) -> Format {
        let format = self.preferred_format(capabilities);
        format.or_fallback(self.extent().mip(top_level), capabilities)
    }

    /// [`select_format`](Self::select_format) before the size is taken into account.
    pub fn preferred_format(&self, capabilities: Capabilities) -> Format {
        let description = self.description();
        match (description.kind, self.channels_in_use()) {
            (Kind::Data, Channels::Gray) if !description.samples_rgb => {
                self.select_for_channels(1, capabilities)
            }
            (Kind::Normal, Channels::Rgb) if !description.samples_rgb => {
                self.select_for_channels(2, capabilities)
            }
            _ => self.preferred_rgb_format(capabilities),
        }
    }

    /// Like [`preferred_format`](Self::preferred_format), for a shader that samples R, G and B even
    /// if the file does not ask for that.
    pub fn preferred_rgb_format(&self, capabilities: Capabilities) -> Format {
        let channels = self.channels_in_use();
        // ETC2 varies R, G and B together, so each of several data channels would leak into the others.
        let allows_etc2 = self.description().kind == Kind::Color || !channels.has_color();
        let capabilities =
            if allows_etc2 { capabilities } else { capabilities.with(Compression::Etc2, false) };
        let channel_count = if channels.has_alpha() { 4 } else { 3 };
        self.select_for_channels(channel_count, capabilities)
    }

    fn select_for_channels(&self, channel_count: usize, capabilities: Capabilities) -> Format {
        let capabilities =
            if self.max_error().is_some() { Capabilities::UNCOMPRESSED } else { capabilities };
        Format::select(channel_count, capabilities).with_srgb(self.is_srgb())
    }

    /// The texel layout that [`select_format`](Self::select_format) gives the whole chain on a
    /// desktop GPU. [`is_srgb`](Self::is_srgb) tells how to sample it.
    pub fn default_format(&self) -> Format {
        self.select_format(MipLevel::FULL, Capabilities::BC).to_linear()
    }

    /// The sections of `level` in `file`, which `mipwave-coefficients` decodes, for analysis tools.
    /// Each strip has two, either of which may be empty: its coefficients, then its corrections.
    /// The 1x1 level has none.
    ///
    /// # Errors
    /// If `file` is corrupt or too short, or has no such `level`.
    pub fn read_sections<'a>(
        &self,
        file: &'a [u8],
        level: MipLevel,
    ) -> Result<Vec<&'a [u8]>, Error> {
        let chunks = self.header.chunks(level)?;
        let mut sections = Vec::new();
        if let Some(params) = self.metadata.levels.get(level.index()) {
            for (strip, chunk) in chunks.iter().enumerate() {
                let parts = params.split_chunk(chunk.read(file)?);
                let parts = parts.map_err(|error| error.locate(level, strip))?;
                sections.extend([parts.coefficients, parts.corrections]);
            }
        }
        Ok(sections)
    }

    /// The heap memory that this value holds.
    pub fn heap_bytes(&self) -> usize {
        let levels = &self.metadata.levels;
        self.header.heap_bytes() + levels.capacity() * size_of::<LevelParams>()
    }
}
