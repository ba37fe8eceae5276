//! Vertical units, by name and by EPSG code.

use crate::Error;

const FOOT: f64 = 0.3048;
const US_SURVEY_FOOT: f64 = 1200.0 / 3937.0;
/// The GeoKey value for a unit that EPSG does not list.
const USER_DEFINED: u16 = 32767;

/// Names the EPSG unit `unit_code`, or else the unit of the vertical system `crs_code`.
pub(super) fn name_epsg_unit(unit_code: Option<u16>, crs_code: Option<u16>) -> Option<String> {
    let name = match (unit_code.filter(|&code| code != USER_DEFINED), crs_code) {
        (Some(9001), _) => "meter",
        (Some(9002 | 9095), _) => "foot",
        (Some(9003), _) => "US survey foot",
        (Some(9014), _) => "fathom",
        (Some(9036), _) => "kilometer",
        (Some(1033), _) => "centimeter",
        (Some(1025), _) => "millimeter",
        (Some(code), _) => return Some(format!("EPSG:{code}")),
        // GeoTIFF 1.1 gives only the system. These are all of EPSG 10's that are not in meters.
        (None, Some(5614 | 5754 | 6130..=6132 | 8050 | 8051 | 8228 | 8897)) => "foot",
        (None, Some(5702 | 6358..=6360 | 8052 | 8053)) => "US survey foot",
        (None, Some(_)) => "meter",
        (None, None) => return None,
    };
    Some(name.to_owned())
}

/// The meters in the unit that `name` starts with, as in `feet above sea level`. `None` if the
/// name only says that there is no unit.
pub(super) fn parse_unit(name: &str) -> Result<Option<f64>, Error> {
    let lowercase = name
        .to_lowercase()
        .replace("metre", "meter")
        .replace("feet", "foot")
        .replace("inches", "inch");
    let words: Vec<_> = lowercase
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(|word| word.strip_suffix('s').filter(|singular| singular.len() > 3).unwrap_or(word))
        .collect();
    Ok(Some(match words[..] {
        [] | ["1" | "none" | "unknown" | "unspecified"] => return Ok(None),
        ["m" | "meter" | "masl" | "mamsl", ..] => 1.0,
        ["us", "survey", "foot", ..]
        | ["us" | "survey", "foot" | "ft", ..]
        | ["foot" | "ft", "us" | "survey", ..]
        | ["ftus" | "usft", ..] => US_SURVEY_FOOT,
        ["foot" | "ft", ..] | ["international", "foot", ..] => FOOT,
        ["km" | "kilometer", ..] => 1000.0,
        ["dm" | "decimeter", ..] => 0.1,
        ["cm" | "centimeter", ..] => 0.01,
        ["mm" | "millimeter", ..] => 0.001,
        ["in" | "inch"] => FOOT / 12.0,
        ["yd" | "yard", ..] => 3.0 * FOOT,
        ["fathom", ..] => 6.0 * FOOT,
        _ => return Err(Error::UnknownUnit { unit: name.to_owned() }),
    }))
}
