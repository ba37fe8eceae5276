//! A thread-safe cache of the most recently computed value.

use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

pub struct SingleEntryCache<Key, Value>(Mutex<Option<(Key, Arc<Value>)>>);

impl<Key: PartialEq, Value> SingleEntryCache<Key, Value> {
    pub fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// Returns the value for `key`. Concurrent callers wait for one `compute`; errors are not cached.
    pub fn get_or_compute(
        &self,
        key: Key,
        compute: impl FnOnce() -> Result<Value>,
    ) -> Result<Arc<Value>> {
        // The entry is replaced by one assignment, so a panic in `compute` leaves it valid.
        let mut entry = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((cached_key, value)) = &*entry
            && *cached_key == key
        {
            return Ok(value.clone());
        }
        let value = Arc::new(compute()?);
        *entry = Some((key, value.clone()));
        Ok(value)
    }
}
