//! Options whose value is a number or a short text.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// How many of the lowest-weight coefficients to zero: `5000` or `"30%"`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "NumberOrText", into = "NumberOrText")]
pub enum DropAmount {
    /// A number of coefficients.
    Count(u64),
    /// A percentage of the coefficients that would otherwise be kept.
    Percent(f32),
}

/// The number of learned reconstruction values that a level may use: `16` or `"off"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "NumberOrText", into = "NumberOrText")]
pub enum PaletteSize {
    /// No limit. This overrides a limit from a lower layer.
    Off,
    /// At most this many values.
    Limit(u8),
}

impl FromStr for DropAmount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let amount = match text.strip_suffix('%') {
            Some(percent) => percent.parse().map(Self::Percent).ok(),
            None => text.parse().map(Self::Count).ok(),
        };
        amount
            .ok_or_else(|| invalid_value(text, "a count such as 5000 or a percentage such as 30%"))
    }
}

impl FromStr for PaletteSize {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let size = if text == "off" { Ok(Self::Off) } else { text.parse().map(Self::Limit) };
        size.map_err(|_| invalid_value(text, "a size from 3 to 255, or off"))
    }
}

fn invalid_value(text: &str, expected: &str) -> Error {
    Error::InvalidValue { text: text.into(), expected: expected.into() }
}

/// The serialized form of a [`DropAmount`] or a [`PaletteSize`].
#[derive(Deserialize, Serialize)]
#[serde(untagged, expecting = "expected a whole number or a string")]
enum NumberOrText {
    Number(u64),
    Text(String),
}

impl NumberOrText {
    fn parse<T: FromStr>(self) -> Result<T, T::Err> {
        match self {
            Self::Number(number) => number.to_string().parse(),
            Self::Text(text) => text.parse(),
        }
    }
}

impl TryFrom<NumberOrText> for DropAmount {
    type Error = Error;

    fn try_from(value: NumberOrText) -> Result<Self, Error> {
        value.parse()
    }
}

impl TryFrom<NumberOrText> for PaletteSize {
    type Error = Error;

    fn try_from(value: NumberOrText) -> Result<Self, Error> {
        value.parse()
    }
}

impl From<DropAmount> for NumberOrText {
    fn from(amount: DropAmount) -> Self {
        match amount {
            DropAmount::Count(count) => Self::Number(count),
            DropAmount::Percent(percent) => Self::Text(format!("{percent}%")),
        }
    }
}

impl From<PaletteSize> for NumberOrText {
    fn from(size: PaletteSize) -> Self {
        match size {
            PaletteSize::Off => Self::Text("off".into()),
            PaletteSize::Limit(size) => Self::Number(size.into()),
        }
    }
}
