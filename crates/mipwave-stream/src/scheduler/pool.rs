//! A thread pool that runs the reads or the decoding of offloaded jobs.

use std::thread;

use crossbeam_channel::{Receiver, Sender};

use super::loader::ChunkDecoder;
use super::task::Task;

/// Spawns its threads on demand. It never joins them, as a blocking read may never return.
pub struct TaskPool<D: ChunkDecoder> {
    thread_name: &'static str,
    max_thread_count: usize,
    thread_count: usize,
    /// Tasks run in submission order, so a longer queue would delay later, more urgent ones.
    max_task_count: usize,
    /// The number of tasks that were submitted and have not been polled.
    task_count: usize,
    submitted: Sender<Task<D>>,
    completed: Receiver<Task<D>>,
    runner: TaskRunner<D>,
}

impl<D: ChunkDecoder> TaskPool<D> {
    pub fn new(thread_name: &'static str, max_thread_count: usize, max_task_count: usize) -> Self {
        let (submitted_sender, submitted_receiver) = crossbeam_channel::unbounded();
        let (completed_sender, completed_receiver) = crossbeam_channel::unbounded();
        let (scratch_sender, scratch_receiver) = crossbeam_channel::unbounded();
        Self {
            thread_name,
            max_thread_count,
            thread_count: 0,
            max_task_count,
            task_count: 0,
            submitted: submitted_sender,
            completed: completed_receiver,
            runner: TaskRunner {
                submitted: submitted_receiver,
                completed: completed_sender,
                idle_scratch: scratch_receiver,
                returned_scratch: scratch_sender,
            },
        }
    }

    pub fn is_idle(&self) -> bool {
        self.task_count == 0
    }

    pub fn is_full(&self) -> bool {
        self.task_count >= self.max_task_count
    }

    pub fn submit(&mut self, task: Task<D>) {
        self.task_count += 1;
        if self.thread_count < self.max_thread_count.min(self.task_count) {
            let runner = self.runner.clone();
            let builder = thread::Builder::new().name(self.thread_name.into());
            let result = builder.spawn(move || runner.run_until_disconnected());
            self.thread_count += usize::from(result.is_ok());
        }
        if self.thread_count == 0 {
            // The system cannot spawn a thread. Overrunning the frame is better than never loading.
            self.runner.run_task(task);
        } else {
            // `self.runner` keeps the channel connected.
            _ = self.submitted.send(task);
        }
    }

    pub fn poll_completed(&mut self) -> Option<Task<D>> {
        if self.is_idle() {
            return None;
        }
        let task = self.completed.try_recv().ok()?;
        self.task_count -= 1;
        Some(task)
    }

    /// Frees the scratch of every thread that is not running a task.
    pub fn free_scratch(&mut self) {
        self.runner.idle_scratch.try_iter().for_each(drop);
    }
}

impl<D: ChunkDecoder> Drop for TaskPool<D> {
    /// Discards the tasks that have not started.
    fn drop(&mut self) {
        self.runner.submitted.try_iter().for_each(drop);
    }
}

/// A thread's ends of the pool's channels.
struct TaskRunner<D: ChunkDecoder> {
    submitted: Receiver<Task<D>>,
    completed: Sender<Task<D>>,
    /// Scratch is kept in a channel between tasks, so that the pool can free it.
    idle_scratch: Receiver<D::Scratch>,
    returned_scratch: Sender<D::Scratch>,
}

impl<D: ChunkDecoder> TaskRunner<D> {
    fn run_until_disconnected(&self) {
        for task in &self.submitted {
            self.run_task(task);
        }
    }

    fn run_task(&self, mut task: Task<D>) {
        let mut scratch = self.idle_scratch.try_recv().unwrap_or_default();
        task.run(&mut scratch);
        // Sending fails only after the pool is dropped, when nothing needs the result.
        _ = self.returned_scratch.send(scratch);
        _ = self.completed.send(task);
    }
}

impl<D: ChunkDecoder> Clone for TaskRunner<D> {
    fn clone(&self) -> Self {
        Self {
            submitted: self.submitted.clone(),
            completed: self.completed.clone(),
            idle_scratch: self.idle_scratch.clone(),
            returned_scratch: self.returned_scratch.clone(),
        }
    }
}
