//! The text of errors.
//!
//! Printing whole error enums would link in the formatting of floats, 8 KB gzipped, for messages
//! that only the encoders produce.

use mipwave::{container, heightmap, stream, texture};
use wasm_bindgen::{JsError, JsValue};

/// The message of a JavaScript `Error`.
pub struct Message(pub String);

impl From<Message> for JsValue {
    fn from(message: Message) -> Self {
        JsError::new(&message.0).into()
    }
}

impl From<container::Error> for Message {
    fn from(error: container::Error) -> Self {
        Self(error.to_string())
    }
}

impl From<texture::Error> for Message {
    fn from(error: texture::Error) -> Self {
        match error {
            texture::Error::Container(error) => error.into(),
            texture::Error::OutOfMemory { bytes } => {
                Self(format!("there is not enough memory for {bytes} more bytes"))
            }
            texture::Error::CorruptStrip { level, strip, .. } => {
                Self(format!("the file is damaged: strip {strip} of {level} is invalid"))
            }
            _ => Self("the file is damaged: its metadata is invalid".into()),
        }
    }
}

impl From<heightmap::Error> for Message {
    fn from(error: heightmap::Error) -> Self {
        match error {
            heightmap::Error::Container(error) => error.into(),
            _ => Self("the file is damaged: its metadata or its heights are invalid".into()),
        }
    }
}

impl From<stream::Error> for Message {
    fn from(error: stream::Error) -> Self {
        match error {
            stream::Error::Decode(error) => error.into(),
            stream::Error::Truncated { offset } => {
                Self(format!("the file is truncated at byte {offset}"))
            }
            stream::Error::NoRoom { budget } => {
                Self(format!("memoryBytes of {budget} cannot hold the mips up to 16x16"))
            }
            _ => Self("the request names no texture or no level".into()),
        }
    }
}
