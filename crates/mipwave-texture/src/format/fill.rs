//! Fills: rectangles of a strip whose output values are replaced by a constant.

/// The rectangle is relative to its strip, and is never empty.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fill {
    pub top: u16,
    pub left: u16,
    pub height: u16,
    pub width: u16,
    /// The 8-bit value of each plane.
    pub values: [u8; 4],
}

impl Fill {
    /// The fields that precede the planes' values in a fill list.
    pub const GEOMETRY_FIELD_COUNT: usize = 4;

    /// The fill that `fields` code relative to `previous`.
    pub fn from_fields(previous: Self, fields: [i16; 8]) -> Self {
        let [top, left, height, width, value_differences @ ..] = fields;
        Self {
            top: previous.top.saturating_add(top.cast_unsigned()),
            left: previous.left.wrapping_add_signed(left),
            height: height.cast_unsigned().saturating_add(1),
            width: width.cast_unsigned().saturating_add(1),
            values: std::array::from_fn(|plane| {
                previous.values[plane].wrapping_add(value_differences[plane] as u8)
            }),
        }
    }

    /// The inverse of [`from_fields`](Self::from_fields).
    #[cfg(feature = "encoder")]
    pub fn to_fields(self, previous: Self) -> [i16; 8] {
        let left = self.left.wrapping_sub(previous.left);
        let geometry = [self.top - previous.top, left, self.height - 1, self.width - 1];
        std::array::from_fn(|field| match field.checked_sub(Self::GEOMETRY_FIELD_COUNT) {
            None => geometry[field].cast_signed(),
            Some(plane) => {
                self.values[plane].wrapping_sub(previous.values[plane]).cast_signed().into()
            }
        })
    }
}
