//! The position of a map's samples on the ground.

use mipwave_types::Extent;

/// A map's position in meters, with x to the east and z to the south.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapPosition {
    /// The x and z of the northwest sample: its easting, and its northing negated.
    pub origin: [f64; 2],
    /// The distance from one column to the next, and from one row to the next.
    pub spacing: [f64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HorizontalUnit {
    Degree,
    /// A length of this many meters.
    Meters(f64),
}

/// The position of an upright map, in the unit of its file.
#[derive(Clone, Copy, Debug)]
pub struct Georeference {
    /// The coordinates of the northwest sample's center.
    pub west: f64,
    pub north: f64,
    pub spacing: [f64; 2],
    pub unit: HorizontalUnit,
    /// The EPSG code of the coordinate system.
    pub crs: Option<u16>,
}

impl Georeference {
    pub fn is_valid(&self) -> bool {
        self.west.is_finite()
            && self.north.is_finite()
            && self.spacing.iter().all(|s| s.is_normal())
    }

    /// Degrees are projected equirectangularly, at their length in the middle of the map.
    pub fn to_meters(self, extent: Extent) -> MapPosition {
        let [east, south] = match self.unit {
            HorizontalUnit::Meters(meters) => [meters; 2],
            HorizontalUnit::Degree => {
                measure_degree(self.north - self.spacing[1] * f64::from(extent.height - 1) / 2.0)
            }
        };
        MapPosition {
            origin: [self.west * east, 0.0 - self.north * south],
            spacing: [self.spacing[0] * east, self.spacing[1] * south],
        }
    }
}

/// The meters in a degree of longitude and of latitude, on the WGS 84 ellipsoid. Rounding them to
/// whole meters hides the differences between platforms' trigonometric functions.
fn measure_degree(latitude: f64) -> [f64; 2] {
    const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
    const SQUARED_ECCENTRICITY: f64 = 0.006_694_379_990_14;

    let (sin, cos) = latitude.to_radians().sin_cos();
    let denominator = 1.0 - SQUARED_ECCENTRICITY * sin * sin;
    let normal_radius = EQUATORIAL_RADIUS / denominator.sqrt();
    let meridian_radius = normal_radius * (1.0 - SQUARED_ECCENTRICITY) / denominator;
    [normal_radius * cos, meridian_radius].map(|radius| radius.to_radians().round().max(1.0))
}
