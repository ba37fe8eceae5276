//! The numeric types of stored heights, and their conversion to `f32`.

use exr::prelude::f16;
use strum::{Display, EnumString, IntoStaticStr, VariantNames};

/// The type of a stored sample. It parses from and displays as its lower-case name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
#[allow(missing_docs, reason = "the variants are named as Rust's types")]
pub enum SampleType {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F16,
    F32,
    F64,
}

/// The order of a sample's bytes. It parses from and displays as its lower-case name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ByteOrder {
    /// Least significant byte first, which Unity calls Windows.
    Little,
    /// Most significant byte first, which Unity calls Mac.
    Big,
}

impl ByteOrder {
    pub(super) const NATIVE: Self =
        if cfg!(target_endian = "big") { Self::Big } else { Self::Little };
}

impl SampleType {
    pub(super) fn byte_count(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 | Self::F16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F16 | Self::F32 | Self::F64)
    }

    /// The stored values that the two ends of a [`HeightRange`](crate::HeightRange) stand for.
    pub(super) fn full_scale(self) -> [f64; 2] {
        let value_count = 2f64.powi(8 * self.byte_count() as i32);
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => [0.0, value_count - 1.0],
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => {
                [-value_count / 2.0, value_count / 2.0 - 1.0]
            }
            Self::F16 | Self::F32 | Self::F64 => [0.0, 1.0],
        }
    }

    /// Converts the samples in `bytes` to `values`, up to the end of the shorter.
    pub(super) fn decode(self, order: ByteOrder, bytes: &[u8], values: &mut [f32]) {
        let buffers = (order, bytes, values);
        match self {
            Self::U8 => convert(buffers, |sample| u8::from_le_bytes(sample).into()),
            Self::I8 => convert(buffers, |sample| i8::from_le_bytes(sample).into()),
            Self::U16 => convert(buffers, |sample| u16::from_le_bytes(sample).into()),
            Self::I16 => convert(buffers, |sample| i16::from_le_bytes(sample).into()),
            Self::U32 => convert(buffers, |sample| u32::from_le_bytes(sample) as f32),
            Self::I32 => convert(buffers, |sample| i32::from_le_bytes(sample) as f32),
            Self::U64 => convert(buffers, |sample| u64::from_le_bytes(sample) as f32),
            Self::I64 => convert(buffers, |sample| i64::from_le_bytes(sample) as f32),
            Self::F16 => convert(buffers, |sample| f16::from_le_bytes(sample).into()),
            Self::F32 => convert(buffers, f32::from_le_bytes),
            Self::F64 => convert(buffers, |sample| f64::from_le_bytes(sample) as f32),
        }
    }
}

fn convert<const N: usize>(
    (order, bytes, values): (ByteOrder, &[u8], &mut [f32]),
    from_le_bytes: impl Fn([u8; N]) -> f32,
) {
    for (value, mut sample) in values.iter_mut().zip(bytes.as_chunks().0.iter().copied()) {
        if order == ByteOrder::Big {
            sample.reverse();
        }
        *value = from_le_bytes(sample);
    }
}
