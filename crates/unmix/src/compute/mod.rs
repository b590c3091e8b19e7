//! Vector kernels, linear algebra and threads.

mod threads;

pub use threads::Threads;
