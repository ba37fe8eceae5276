//! Finds the bytes of a model's buffers and buffer views.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use super::blob::Blob;
use super::json::as_integer;
use super::uri::{decode_data_uri, resolve_uri};
use crate::Error;
use crate::batch::error::BuildError;
use crate::batch::scan::SourceTree;

/// The properties by which a buffer view, or an extension such as meshopt's, addresses a buffer.
#[derive(Clone, Copy)]
pub struct BufferRange {
    pub buffer_index: usize,
    pub offset: u64,
    pub len: u64,
}

impl BufferRange {
    pub fn parse(object: &Value) -> Option<Self> {
        Some(Self {
            buffer_index: as_integer(&object["buffer"])?,
            offset: as_integer(&object["byteOffset"]).unwrap_or(0) as u64,
            len: as_integer(&object["byteLength"])? as u64,
        })
    }

    pub fn end(self) -> u64 {
        self.offset.saturating_add(self.len)
    }
}

/// The buffers of one model. Each is opened when it is first needed.
pub struct Buffers<'a> {
    pub tree: &'a SourceTree,
    /// Relative to the source directory.
    pub model_path: &'a Path,
    opened: HashMap<usize, Blob>,
}

impl<'a> Buffers<'a> {
    pub fn new(tree: &'a SourceTree, model_path: &'a Path) -> Self {
        Self { tree, model_path, opened: HashMap::new() }
    }

    /// Makes the binary chunk of a GLB file buffer 0, and returns it without its padding.
    pub fn open_binary_chunk(&mut self, document: &Value, chunk: &Blob) -> Result<Blob, Error> {
        self.insert(document, 0, chunk)
    }

    /// The bytes of buffer `index`, or `None` if it is remote.
    pub fn get(&mut self, document: &Value, index: usize) -> Result<Option<Blob>, Error> {
        if let Some(blob) = self.opened.get(&index) {
            return Ok(Some(blob.clone()));
        }
        let pointer = format!("/buffers/{index}");
        let Some(uri) = document["buffers"][index]["uri"].as_str() else {
            return Err(BuildError::MissingData { pointer }.into());
        };
        let blob = if let Some(bytes) = decode_data_uri(uri, &pointer)? {
            Blob::from_bytes(bytes)
        } else if let Some(file) = resolve_uri(self.tree, self.model_path, uri)? {
            Blob::from_file(&self.tree.root.join(file))?
        } else {
            return Ok(None);
        };
        self.insert(document, index, &blob).map(Some)
    }

    /// The bytes of buffer view `index`, or `None` if its buffer is remote.
    pub fn get_view(&mut self, document: &Value, index: usize) -> Result<Option<Blob>, Error> {
        let pointer = format!("/bufferViews/{index}");
        let Some(range) = BufferRange::parse(&document["bufferViews"][index]) else {
            return Err(BuildError::MissingData { pointer }.into());
        };
        let Some(buffer) = self.get(document, range.buffer_index)? else { return Ok(None) };
        let error = BuildError::OutOfBounds { pointer, end: range.end(), data_len: buffer.len() };
        Ok(Some(buffer.slice(range.offset, range.len).ok_or(error)?))
    }

    fn insert(&mut self, document: &Value, index: usize, data: &Blob) -> Result<Blob, Error> {
        let declared_len = as_integer(&document["buffers"][index]["byteLength"]);
        let end = declared_len.map_or(data.len(), |len| len as u64);
        let pointer = format!("/buffers/{index}");
        let error = BuildError::OutOfBounds { pointer, end, data_len: data.len() };
        let blob = data.slice(0, end).ok_or(error)?;
        self.opened.insert(index, blob.clone());
        Ok(blob)
    }
}
