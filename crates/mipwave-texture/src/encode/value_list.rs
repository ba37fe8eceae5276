//! Encodes the value lists that hold a strip's block modes and fills.

/// The count of `values`, and their section.
pub fn encode_value_list(values: &[i16]) -> Vec<u8> {
    let mut bytes = Vec::new();
    mipwave_container::put_varint(&mut bytes, values.len() as u32);
    bytes.extend(mipwave_coefficients::encode(values));
    bytes
}
