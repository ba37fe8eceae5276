//! Bounds-checked reading of little-endian fields and varints.

/// Appends `value` as LEB128: seven bits a byte, low bits first.
pub fn put_varint(out: &mut Vec<u8>, mut value: u32) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// A cursor over bytes. Every read gives `None` when the bytes run out.
#[derive(Clone, Debug)]
pub struct Reader<'a> {
    remaining: &'a [u8],
}

impl<'a> Reader<'a> {
    /// Starts at the first of `bytes`.
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { remaining: bytes }
    }

    /// The bytes not yet read.
    pub fn remaining(&self) -> &'a [u8] {
        self.remaining
    }

    /// The next `len` bytes.
    #[inline]
    pub fn read_bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.remaining.split_off(..len)
    }

    /// The next `N` bytes, for `from_le_bytes`.
    pub fn read_array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.read_bytes(N)?.try_into().ok()
    }

    /// The next byte.
    #[inline]
    pub fn read_u8(&mut self) -> Option<u8> {
        self.remaining.split_off_first().copied()
    }

    /// A number written by [`put_varint`]; `None` too if it overflows or is padded with zeros.
    #[inline]
    pub fn read_varint(&mut self) -> Option<u32> {
        let mut value = 0u64;
        for shift in (0..35).step_by(7) {
            let byte = self.read_u8()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return value.try_into().ok().filter(|_| byte != 0 || shift == 0);
            }
        }
        None
    }

    /// A varint length and then that many bytes.
    pub fn read_length_prefixed(&mut self) -> Option<&'a [u8]> {
        let len = self.read_varint()?;
        self.read_bytes(len as usize)
    }
}
