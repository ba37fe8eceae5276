//! The 8-bit and 16-bit samples of image files.

/// An unsigned normalized sample.
pub(crate) trait Sample: bytemuck::Pod + Into<u32> {
    /// The value that stands for 1.
    const MAX: u32;

    /// Converts `value`, clamping it to [`MAX`](Self::MAX).
    fn saturate(value: u32) -> Self;
}

impl Sample for u8 {
    const MAX: u32 = 255;

    fn saturate(value: u32) -> Self {
        value.try_into().unwrap_or(Self::MAX)
    }
}

impl Sample for u16 {
    const MAX: u32 = 65535;

    fn saturate(value: u32) -> Self {
        value.try_into().unwrap_or(Self::MAX)
    }
}

pub(crate) fn round_to_u8(sample: u16) -> u8 {
    ((u32::from(sample) + 128) / 257) as u8
}

/// Divides the color of `texel` by its alpha, which is its last sample, unless that is 0.
pub(crate) fn unpremultiply<T: Sample>(texel: &mut [T]) {
    let Some((&mut alpha, color)) = texel.split_last_mut() else { return };
    let alpha: u32 = alpha.into();
    for value in color {
        let straight = ((*value).into() * T::MAX + alpha / 2).checked_div(alpha);
        *value = straight.map_or(*value, T::saturate);
    }
}
