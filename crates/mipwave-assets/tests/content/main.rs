//! What `Source` detects in an image, and how it prepares the image for encoding.

mod distance_fields;
mod exact;
mod images;
mod kinds;
mod resize;
