//! Signed 16-bit varints, in zigzag encoding.

use mipwave_container::{Reader, put_varint};

/// Reads what [`put_signed_varint`] wrote. `None` if it is truncated or exceeds 16 bits.
#[inline(always)]
pub fn read_signed_varint(reader: &mut Reader) -> Option<i16> {
    let zigzag = u16::try_from(reader.read_varint()?).ok()?;
    Some((zigzag >> 1) as i16 ^ -((zigzag & 1) as i16))
}

/// Appends `value` as the varint of its zigzag encoding.
pub fn put_signed_varint(output: &mut Vec<u8>, value: i16) {
    put_varint(output, u32::from((value << 1 ^ value >> 15) as u16));
}
