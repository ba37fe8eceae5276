//! The pool without the feature `threads`, which spares a web page the channels and thread code.

use super::loader::ChunkDecoder;
use super::task::Task;

/// Runs each task when it is submitted.
pub struct TaskPool<D> {
    completed: Vec<Task<D>>,
}

impl<D: ChunkDecoder> TaskPool<D> {
    pub fn new(_thread_name: &str, _max_thread_count: usize, _max_task_count: usize) -> Self {
        Self { completed: Vec::new() }
    }

    pub fn is_idle(&self) -> bool {
        self.completed.is_empty()
    }

    pub fn is_full(&self) -> bool {
        false
    }

    pub fn submit(&mut self, mut task: Task<D>) {
        task.run(&mut D::Scratch::default());
        self.completed.push(task);
    }

    pub fn poll_completed(&mut self) -> Option<Task<D>> {
        self.completed.pop()
    }

    pub fn free_scratch(&mut self) {}
}
