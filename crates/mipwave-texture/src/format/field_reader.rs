//! Reads metadata fields with range checks, and names the field in each error.

use std::ops::RangeInclusive;

use mipwave_coefficients::read_signed_varint;
use mipwave_container::Reader;
use mipwave_types::MipLevel;

use crate::error::MetadataError;

pub struct FieldReader<'a> {
    reader: Reader<'a>,
    /// The level whose parameters are being read.
    pub level: Option<MipLevel>,
}

impl<'a> FieldReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { reader: Reader::new(bytes), level: None }
    }

    pub fn read_bytes(
        &mut self,
        field: &'static str,
        len: usize,
    ) -> Result<&'a [u8], MetadataError> {
        self.reader.read_bytes(len).ok_or(MetadataError::InvalidField { field, level: self.level })
    }

    pub fn read_u8(
        &mut self,
        field: &'static str,
        range: RangeInclusive<i16>,
    ) -> Result<u8, MetadataError> {
        let value = self.reader.read_u8();
        self.check_range(field, value.map(i64::from), range).map(|value| value as u8)
    }

    pub fn read_varint(
        &mut self,
        field: &'static str,
        range: RangeInclusive<i16>,
    ) -> Result<i16, MetadataError> {
        let value = self.reader.read_varint();
        self.check_range(field, value.map(i64::from), range)
    }

    pub fn read_signed_varint(
        &mut self,
        field: &'static str,
        range: RangeInclusive<i16>,
    ) -> Result<i16, MetadataError> {
        let value = read_signed_varint(&mut self.reader);
        self.check_range(field, value.map(i64::from), range)
    }

    /// Checks that no bytes are left.
    pub fn finish(self) -> Result<(), MetadataError> {
        match self.reader.remaining().len() {
            0 => Ok(()),
            len => Err(MetadataError::TrailingBytes { len }),
        }
    }

    fn check_range(
        &self,
        field: &'static str,
        value: Option<i64>,
        range: RangeInclusive<i16>,
    ) -> Result<i16, MetadataError> {
        let level = self.level;
        let value = value.ok_or(MetadataError::InvalidField { field, level })?;
        let checked = i16::try_from(value).ok().filter(|value| range.contains(value));
        checked.ok_or(MetadataError::OutOfRange { field, level, value, range })
    }
}
