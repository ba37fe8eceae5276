//! Enums as their `strum` names, in `mipwave.toml` and on the command line.

use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use strum::VariantNames;

use crate::Error;

/// Parses `name`, with an error that lists the valid names.
fn parse<T: FromStr + VariantNames>(name: &str) -> Result<T, Error> {
    name.parse().map_err(|_| Error::InvalidValue {
        text: name.to_owned(),
        expected: format!("one of {}", T::VARIANTS.join(", ")),
    })
}

/// Parses a flag's value, and lists the names in its help.
#[cfg(feature = "clap")]
pub fn value_parser<T>() -> impl clap::builder::TypedValueParser<Value = T>
where
    T: FromStr + VariantNames + Clone + Send + Sync + 'static,
{
    use clap::builder::{PossibleValuesParser, TypedValueParser};
    PossibleValuesParser::new(T::VARIANTS).try_map(|name| parse(&name))
}

pub fn serialize<S: Serializer>(
    value: &Option<impl Into<&'static str> + Copy>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    value.map(Into::<&str>::into).serialize(serializer)
}

pub fn deserialize<'de, T: FromStr + VariantNames, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?;
    name.map(|name| parse(&name).map_err(serde::de::Error::custom)).transpose()
}
