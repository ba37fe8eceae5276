//! Selecting one of a TIFF file's directories, and presenting it to the `tiff` crate.
//!
//! The crate returns gray bands untouched. Under other color models, version 0.11 refuses palettes
//! and masks, inverts white-is-zero heights, and drops extra bands. So it is shown a view of the
//! file in which the selected directory comes first and is gray.

use std::collections::HashSet;

use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, IfdPointer, PhotometricInterpretation, Tag};

use crate::Error;
use crate::patched::Patched;
use crate::source::Source;

/// Bits of `NewSubfileType`.
const REDUCED_RESOLUTION: u32 = 1;
pub(super) const TRANSPARENCY_MASK: u32 = 4;
/// The value of the older `SubfileType` for reduced resolution.
const OLD_REDUCED_RESOLUTION: u32 = 2;
/// The search stops after this many directories, far more than any pyramid of overviews has.
const MAX_DIRECTORY_COUNT: usize = 256;

/// Finds the first full-resolution directory whose mask bit equals `mask_bit`, following both the
/// main chain and `SubIFDs`.
pub(super) fn find_directory(
    source: &mut impl Source,
    mask_bit: u32,
) -> Result<Option<IfdPointer>, Error> {
    source.rewind()?;
    let mut decoder = Decoder::new(source)?;
    let mut pending = Vec::from_iter(decoder.ifd_pointer());
    let mut visited = HashSet::new();
    while let Some(pointer) = pending.pop() {
        if pointer.0 == 0 || visited.len() == MAX_DIRECTORY_COUNT || !visited.insert(pointer.0) {
            continue;
        }
        let directory = decoder.read_directory(pointer)?;
        let mut tags = decoder.read_directory_tags(&directory);
        let mut get_flags = |tag| tags.find_tag_unsigned::<u32>(tag).ok().flatten().unwrap_or(0);
        if get_flags(Tag::NewSubfileType) & (REDUCED_RESOLUTION | TRANSPARENCY_MASK) == mask_bit
            && get_flags(Tag::SubfileType) != OLD_REDUCED_RESOLUTION
        {
            return Ok(Some(pointer));
        }
        pending.extend(directory.next());
        let children = tags.find_tag(Tag::SubIfd)?.and_then(|value| value.into_u64_vec().ok());
        pending.extend(children.into_iter().flatten().rev().map(IfdPointer));
    }
    Ok(None)
}

/// A view of `source` whose first directory is `pointer` with a gray color model, and the model
/// that it really has. `None` selects the file's own first directory.
pub(super) fn view_as_gray<S: Source>(
    mut source: S,
    pointer: Option<IfdPointer>,
) -> Result<(Patched<S>, PhotometricInterpretation), Error> {
    source.rewind()?;
    let is_big_tiff = source.fill_buf()?.iter().take(4).any(|&byte| byte == b'+');
    let mut decoder = Decoder::new(&mut source)?;
    let pointer = pointer.or(decoder.ifd_pointer()).ok_or(Error::Truncated)?;
    let directory = decoder.read_directory(pointer)?;
    let code =
        decoder.read_directory_tags(&directory).get_tag_unsigned(Tag::PhotometricInterpretation)?;
    let photometric = PhotometricInterpretation::from_u16(code)
        .ok_or_else(|| Error::invalid_data("TIFF", format_args!("unknown color model {code}")))?;

    // An entry is a 2-byte tag, a 2-byte type, and a count and a value of `offset_len` bytes each.
    // The header's pointer to the first directory starts at `offset_len` too.
    let (entry_count_len, offset_len) = if is_big_tiff { (8, 8) } else { (2, 4) };
    let mut entry_offset = pointer.0 + entry_count_len;
    loop {
        decoder.goto_offset_u64(entry_offset)?;
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            break;
        }
        entry_offset += 4 + 2 * offset_len;
    }
    let byte_order = decoder.byte_order();
    let encode = |value: u64, len: u64| {
        let mut bytes = value.to_le_bytes()[..len as usize].to_vec();
        if byte_order == ByteOrder::BigEndian {
            bytes.reverse();
        }
        bytes
    };
    let gray = PhotometricInterpretation::BlackIsZero.to_u16();
    let patches = vec![
        (offset_len, encode(pointer.0, offset_len)),
        (entry_offset + 4 + offset_len, encode(gray.into(), 2)),
    ];
    Ok((Patched::new(source, patches)?, photometric))
}
