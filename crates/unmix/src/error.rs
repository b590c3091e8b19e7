//! Why a separation cannot be done.

/// The result of a separation, or of applying one.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a separation cannot be done. Rows and channels count from 0.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A [`Samples`](crate::Samples) source failed to deliver.
    #[error(transparent)]
    Read(Box<dyn std::error::Error + Send + Sync>),
}
