//! A read or a decode that runs outside the update.

use super::job::{JobId, JobPayload};
use super::loader::ChunkDecoder;
use crate::Source;
use crate::id::ResourceKey;

/// A job's [`JobPayload`] on its way to a thread and back.
pub struct Task<D> {
    pub key: ResourceKey,
    pub job_id: JobId,
    pub kind: TaskKind,
    pub work: Box<JobPayload<D>>,
}

pub enum TaskKind {
    /// Fill the read buffer from a blocking source.
    Read(Source),
    /// Decode chunks until the read buffer is exhausted or the staging buffer is full.
    Decode { max_scratch_bytes: usize },
}

impl<D: ChunkDecoder> Task<D> {
    pub fn run(&mut self, scratch: &mut D::Scratch) {
        match self.kind {
            TaskKind::Read(ref source) => while self.work.buffer.read_from(source) {},
            TaskKind::Decode { max_scratch_bytes } => {
                while self.work.decode_chunk(scratch, max_scratch_bytes) {}
                self.work.free_unused_memory(usize::MAX);
            }
        }
    }
}
