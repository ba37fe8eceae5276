//! Fits endpoints and indices to texels, for the formats that interpolate between two colors.

pub mod covariance;
pub mod cutoff;
pub mod dual_plane;
pub mod encoded_subset;
pub mod endpoints;
pub mod partition;
mod pca;
pub mod subset;
