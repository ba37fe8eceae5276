//! Encoding. `encoder` builds the reference mips, `rate_control` selects the quantizer step, and
//! each `pass` codes every level at one step.

mod adaptation;
mod basis_rotation;
mod block_encoder;
mod color_transform;
mod content;
mod context;
mod correction;
mod distortion;
mod encoded;
mod encoder;
mod fills;
mod hadamard;
mod level;
mod matrix;
mod mode_estimate;
mod palette;
mod pass;
mod predictor;
mod pyramid;
mod quantizer;
mod rate_control;
mod reconstruction;
mod reference;
mod residuals;
mod search;
mod settings;
mod steps;
mod threshold;
mod value_list;

pub use encoded::Encoded;
pub use encoder::{Encoder, encode};
pub use settings::{Effort, Goal, Quality, Settings, Threshold};
