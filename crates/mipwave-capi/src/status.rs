//! Turning errors and panics into a code, and a message that the thread can ask for.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use mipwave::{container, heightmap, stream, texture, world};

/// How a call ended. Later versions may add codes.
#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// It worked.
    Ok = 0,
    /// The bytes so far are fine, but more of the file is needed: see mipwave_last_missing_bytes().
    NeedMoreBytes = 1,
    /// A pointer is null.
    NullPointer = 2,
    /// A buffer or a pitch is too small.
    ShortBuffer = 3,
    /// A setting, enum value, mip, rectangle or id is out of range.
    BadArgument = 4,
    /// The file is foreign, damaged or of a newer version.
    BadFile = 5,
    /// A side is over the limit: 32768 for textures, 65536 for heightmaps.
    TooLarge = 6,
    /// No file meets the PSNR, size or error that was asked for.
    OutOfReach = 7,
    /// The system, or the cache's budget, has too little memory.
    OutOfMemory = 8,
    /// A texture's source could not be read.
    ReadFailed = 9,
    /// The cache was called from its own callback, or from two threads at once.
    Busy = 10,
    /// A bug in mipwave. Free the handle that was passed.
    Internal = 11,
}

/// The message of this thread's last failed call, in UTF-8, or "" if none has failed.
///
/// It lasts until the thread's next failed call.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_last_error() -> *const c_char {
    let message = LAST.try_with(|last| last.borrow().as_ref().map(|last| last.message.as_ptr()));
    message.ok().flatten().unwrap_or(c"".as_ptr())
}

/// After MIPWAVE_STATUS_NEED_MORE_BYTES, the least that the prefix must grow by; else 0.
#[unsafe(no_mangle)]
pub extern "C" fn mipwave_last_missing_bytes() -> u64 {
    LAST.try_with(|last| last.borrow().as_ref().map_or(0, |last| last.missing_bytes)).unwrap_or(0)
}

// Always `try_with`: the destructors of C++ globals run after it is gone.
thread_local!(static LAST: RefCell<Option<Failure>> = const { RefCell::new(None) });

pub(crate) type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub(crate) struct Failure {
    pub status: Status,
    pub message: CString,
    missing_bytes: u64,
}

impl Failure {
    pub fn new(status: Status, message: impl Display) -> Self {
        let message = CString::new(message.to_string().replace('\0', " ")).unwrap_or_default();
        Self { status, message, missing_bytes: 0 }
    }
}

/// Runs the body of an exported function.
pub(crate) fn guard(body: impl FnOnce() -> Result<()>) -> Status {
    let result = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Err(Failure::new(Status::Internal, format_args!("a bug in mipwave: {text}")))
    });
    let Err(failure) = result else { return Status::Ok };
    let status = failure.status;
    LAST.try_with(|last| last.replace(Some(failure))).ok();
    status
}

impl From<container::Error> for Failure {
    fn from(error: container::Error) -> Self {
        use container::Error::*;
        let (status, missing_bytes) = match error {
            NeedMoreBytes { missing } => (Status::NeedMoreBytes, missing),
            TooLarge { .. } | LimitExceeded(_) => (Status::TooLarge, 0),
            Empty { .. } | NoSuchLevel { .. } => (Status::BadArgument, 0),
            _ => (Status::BadFile, 0),
        };
        Self { missing_bytes, ..Self::new(status, error) }
    }
}

impl From<texture::Error> for Failure {
    fn from(error: texture::Error) -> Self {
        use texture::Error::*;
        let status = match error {
            Container(error) => return error.into(),
            InvalidMetadata { .. } | CorruptStrip { .. } => Status::BadFile,
            WrongBufferSize { .. } | PitchTooSmall { .. } => Status::ShortBuffer,
            OutOfMemory { .. } => Status::OutOfMemory,
            UnreachablePsnr { .. } | UnreachableSize { .. } => Status::OutOfReach,
            _ => Status::BadArgument,
        };
        Self::new(status, error)
    }
}

impl From<heightmap::Error> for Failure {
    fn from(error: heightmap::Error) -> Self {
        use heightmap::Error::*;
        let status = match error {
            Container(error) => return error.into(),
            CorruptBlock { .. } | InvalidMetadata { .. } | ChunkSizeMismatch { .. } => {
                Status::BadFile
            }
            Wavelet(error) => return error.into(),
            BoundNotMet { .. } => Status::OutOfReach,
            _ => Status::BadArgument,
        };
        Self::new(status, error)
    }
}

impl From<world::wavelet::Error> for Failure {
    fn from(error: world::wavelet::Error) -> Self {
        use world::wavelet::Error::*;
        let status = match error {
            Container(error) => return error.into(),
            NoSuchTile { .. } | WrongOutputLength { .. } => Status::BadArgument,
            OutOfMemory(_) => Status::OutOfMemory,
            _ => Status::BadFile,
        };
        Self::new(status, error)
    }
}

impl From<world::Error> for Failure {
    fn from(error: world::Error) -> Self {
        match error {
            world::Error::File(error) => error.into(),
            error => Self::new(Status::BadArgument, error),
        }
    }
}

impl From<stream::Error> for Failure {
    fn from(error: stream::Error) -> Self {
        use stream::Error::*;
        let status = match error {
            Decode(error) => return error.into(),
            World(error) => return error.into(),
            Read { .. } => Status::ReadFailed,
            Truncated { .. } => Status::BadFile,
            NoRoom { .. } => Status::OutOfMemory,
            _ => Status::BadArgument,
        };
        Self::new(status, error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("row {} is\0lost", std::hint::black_box(7))), Status::Internal);
        // SAFETY: the message is a C string, and no call fails while it is read.
        let message = unsafe { std::ffi::CStr::from_ptr(mipwave_last_error()) };
        assert_eq!(message, c"a bug in mipwave: row 7 is lost");
    }
}
