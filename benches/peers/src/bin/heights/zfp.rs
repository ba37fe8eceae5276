//! zfp in fixed-rate mode, which allows random access, on integers that span the map's range.
//!
//! On floats, zfp spends bits on each block's exponent and on the heights' common offset.

use std::ptr;

use anyhow::Result;
use mipwave_types::{Extent, Heights};
use zfp_sys::{
    bitstream, stream_close, stream_open, zfp_compress, zfp_decompress, zfp_field, zfp_field_2d,
    zfp_field_free, zfp_stream, zfp_stream_close, zfp_stream_maximum_size, zfp_stream_open,
    zfp_stream_rewind, zfp_stream_set_bit_stream, zfp_stream_set_rate,
    zfp_type_zfp_type_int32 as INT32,
};

use crate::range::RangeMapping;

/// zfp's transform needs one bit of headroom, so 32-bit inputs must lie within this magnitude.
const MAX_MAGNITUDE: f64 = ((1 << 30) - 1) as f64;

/// One map's integer samples, and a buffer for their compressed blocks.
pub struct Zfp {
    extent: Extent,
    mapping: RangeMapping,
    samples: Vec<i32>,
    stream: *mut zfp_stream,
    bits: *mut bitstream,
    /// Accessed only through `bits`.
    _buffer: Vec<u64>,
}

impl Zfp {
    pub fn new(source: Heights<&[f32]>, bits_per_sample: u32) -> Self {
        let extent = source.extent();
        let mapping = RangeMapping::new(source.samples, 2.0 * MAX_MAGNITUDE);
        let to_integer = |height| (mapping.to_value(height) - MAX_MAGNITUDE).round() as i32;
        let samples = fill_holes(source).into_iter().map(to_integer).collect();
        // SAFETY: the buffer has the size that zfp asks for, and lives as long as the stream.
        unsafe {
            let stream = zfp_stream_open(ptr::null_mut());
            zfp_stream_set_rate(stream, bits_per_sample.into(), INT32, 2, 0);
            let len =
                with_field(extent, ptr::null_mut(), |field| zfp_stream_maximum_size(stream, field));
            let mut buffer = vec![0_u64; len.div_ceil(size_of::<u64>())];
            let bits = stream_open(buffer.as_mut_ptr().cast(), len);
            zfp_stream_set_bit_stream(stream, bits);
            Self { extent, mapping, samples, stream, bits, _buffer: buffer }
        }
    }

    pub fn encode(&self) {
        // SAFETY: the stream is open, and zfp only reads the samples, which fill the extent.
        with_field(self.extent, self.samples.as_ptr().cast_mut(), |field| unsafe {
            zfp_stream_rewind(self.stream);
            zfp_compress(self.stream, field)
        });
    }

    /// Decodes what [`encode`](Self::encode) wrote.
    pub fn decode(&self, output: &mut [i32]) {
        assert_eq!(output.len(), self.samples.len());
        // SAFETY: the stream is open, and `output` fills the extent.
        with_field(self.extent, output.as_mut_ptr(), |field| unsafe {
            zfp_stream_rewind(self.stream);
            zfp_decompress(self.stream, field)
        });
    }

    /// Converts the output of [`decode`](Self::decode) to meters.
    pub fn to_heights(&self, decoded: &[i32]) -> Result<Heights> {
        let to_height = |&value: &i32| self.mapping.to_height(f64::from(value) + MAX_MAGNITUDE);
        Ok(Heights::new(self.extent, decoded.iter().map(to_height).collect())?)
    }
}

impl Drop for Zfp {
    fn drop(&mut self) {
        // SAFETY: both were opened in `new`, and are not used again.
        unsafe {
            zfp_stream_close(self.stream);
            stream_close(self.bits);
        }
    }
}

/// Calls a zfp `function` on a field that describes `samples`, and returns its byte count.
fn with_field(
    extent: Extent,
    samples: *mut i32,
    function: impl FnOnce(*mut zfp_field) -> usize,
) -> usize {
    let Extent { width, height } = extent;
    // SAFETY: creating a field only stores the pointer.
    let field = unsafe { zfp_field_2d(samples.cast(), INT32, width as usize, height as usize) };
    let len = function(field);
    // SAFETY: the field is not used again.
    unsafe { zfp_field_free(field) };
    assert!(len > 0, "zfp failed on a field of {extent}");
    len
}

/// zfp has no holes, so this fills each from its border inward with the mean of its neighbors.
fn fill_holes(source: Heights<&[f32]>) -> Vec<f32> {
    let width = source.extent().width as usize;
    let mut filled = source.samples.to_vec();
    loop {
        let interpolate = |index: usize| {
            let left = (!index.is_multiple_of(width)).then(|| index - 1);
            let right = (!(index + 1).is_multiple_of(width)).then_some(index + 1);
            let neighbors = [left, right, index.checked_sub(width), Some(index + width)]
                .into_iter()
                .filter_map(|neighbor| filled.get(neighbor?))
                .filter(|height| !height.is_nan());
            let count = neighbors.clone().count();
            (count > 0).then(|| (index, neighbors.sum::<f32>() / count as f32))
        };
        let holes = (0..filled.len()).filter(|&index| filled[index].is_nan());
        let updates: Vec<_> = holes.filter_map(interpolate).collect();
        if updates.is_empty() {
            return filled;
        }
        updates.into_iter().for_each(|(index, height)| filled[index] = height);
    }
}
