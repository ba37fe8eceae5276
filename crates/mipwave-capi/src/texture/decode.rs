//! Decoding a texture from coarse to fine, into the caller's memory.

use std::mem::MaybeUninit;

use mipwave::texture::{self, Texture};

use super::capabilities::parse_capabilities;
use crate::arguments::{level, required, slice, slice_mut};
use crate::status::guard;
use crate::{Format, Limits, Size, Status, TextureInfo, mipwave_limits};

/// Decodes one .mwt file on the calling thread. It holds the last mip, and none of the file.
#[derive(Debug)]
pub struct Decoder {
    decoder: texture::Decoder,
    limits: mipwave::Limits,
}

/// What one mip takes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MipInfo {
    /// In texels.
    pub size: Size,
    /// The bytes in a row.
    pub row_bytes: usize,
    /// The bytes in all its rows, tightly packed.
    pub bytes: usize,
    /// How much of the file decoding it needs. For mip 0, that is all of it.
    pub prefix_size: u64,
}

/// Where decoded texels go. Bytes between and after the rows are left as they are.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The first row. It needs no alignment.
    pub data: *mut u8,
    /// The bytes at `data`.
    pub size: usize,
    /// The bytes from one row's start to the next's, or 0 for tightly packed rows.
    pub pitch: usize,
    /// A MipwaveFormat.
    pub format: u32,
}

/// Starts on a file, or on any prefix that holds its header.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_decoder_new(
    prefix: *const u8,
    prefix_size: usize,
    decoder: Option<&mut MaybeUninit<*mut Decoder>>,
) -> Status {
    // SAFETY: the same rules hold for both functions.
    unsafe {
        mipwave_decoder_new_with_limits(prefix, prefix_size, Some(&mipwave_limits()), decoder)
    }
}

/// Like mipwave_decoder_new(), and refuses files over `limits`, also in mipwave_decoder_reset().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_decoder_new_with_limits(
    prefix: *const u8,
    prefix_size: usize,
    limits: Option<&Limits>,
    decoder: Option<&mut MaybeUninit<*mut Decoder>>,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let prefix = unsafe { slice("prefix", prefix, prefix_size) }?;
        let limits = (*required("limits", limits)?).into();
        let handle = required("decoder", decoder)?;
        let decoder = texture::Decoder::for_texture(Texture::parse(prefix, &limits)?);
        handle.write(Box::into_raw(Box::new(Decoder { decoder, limits })));
        Ok(())
    })
}

/// Starts on another file, keeping the decoder's memory. On an error it stays with the old file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_decoder_reset(
    decoder: Option<&mut Decoder>,
    prefix: *const u8,
    prefix_size: usize,
) -> Status {
    guard(|| {
        // SAFETY: the header's rule for pointers.
        let prefix = unsafe { slice("prefix", prefix, prefix_size) }?;
        let Decoder { decoder, limits } = required("decoder", decoder)?;
        decoder.reset(Texture::parse(prefix, limits)?);
        Ok(())
    })
}

/// Describes the texture.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_decoder_info(
    decoder: Option<&Decoder>,
    info: Option<&mut MaybeUninit<TextureInfo>>,
) -> Status {
    guard(|| {
        required("info", info)?.write(required("decoder", decoder)?.decoder.texture().into());
        Ok(())
    })
}

/// Selects the format of a GPU image whose largest level is `top_mip`: the smallest that preserves
/// what the file records. `capabilities` holds the MIPWAVE_CAPABILITY_ flags of the GPU.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_decoder_select_format(
    decoder: Option<&Decoder>,
    top_mip: u32,
    capabilities: u32,
    format: Option<&mut MaybeUninit<Format>>,
) -> Status {
    guard(|| {
        let texture = required("decoder", decoder)?.decoder.texture();
        let top_level = level(top_mip)?;
        texture.header().chunks(top_level)?;
        let capabilities = parse_capabilities(capabilities)?;
        required("format", format)?.write(texture.select_format(top_level, capabilities).into());
        Ok(())
    })
}

/// Describes one mip in `format`, a MipwaveFormat.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_decoder_mip_info(
    decoder: Option<&Decoder>,
    mip: u32,
    format: u32,
    info: Option<&mut MaybeUninit<MipInfo>>,
) -> Status {
    guard(|| {
        let (texture, level) = (required("decoder", decoder)?.decoder.texture(), level(mip)?);
        let (extent, format) = (texture.extent().mip(level), Format::parse(format)?);
        required("info", info)?.write(MipInfo {
            size: extent.into(),
            row_bytes: format.row_bytes(extent.width as usize),
            bytes: format.image_bytes(extent),
            prefix_size: texture.header().prefix_len(level)?,
        });
        Ok(())
    })
}

/// Decodes one mip. `prefix` starts at the file's first byte, and may move and grow between calls.
///
/// Go from the smallest mip to the largest, and each costs only its own details. Skipping ahead
/// passes through the mips between, and going back starts again from 1x1.
///
/// After an error the call can be repeated. A damaged file may leave the target partly written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mipwave_decoder_decode(
    decoder: Option<&mut Decoder>,
    prefix: *const u8,
    prefix_size: usize,
    mip: u32,
    target: Option<&Target>,
) -> Status {
    guard(|| {
        let &Target { data, size, pitch, format } = required("target", target)?;
        // SAFETY: the header's rule for pointers.
        let (prefix, bytes) = unsafe {
            (slice("prefix", prefix, prefix_size)?, slice_mut("target->data", data, size)?)
        };
        let packed = texture::Target::new(bytes, Format::parse(format)?);
        let target = if pitch == 0 { packed } else { packed.with_pitch(pitch) };
        Ok(required("decoder", decoder)?.decoder.decode_mip(prefix, level(mip)?, target)?)
    })
}

/// Frees a decoder.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_decoder_free(decoder: Option<Box<Decoder>>) {
    drop(decoder);
}
