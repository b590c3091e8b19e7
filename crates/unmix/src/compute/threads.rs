//! Runs independent jobs on several threads, with results in a fixed order.

use std::num::NonZeroUsize;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Below this much work, waking a thread costs more than it saves.
const WORTH_SHARING_NANOSECONDS: usize = 100_000;
/// The same for starting the threads.
const WORTH_STARTING_NANOSECONDS: usize = 400_000;

/// The threads of one computation.
///
/// They start on first use and end with this value. A global pool would deadlock after `fork`.
///
/// ```
/// use unmix::{Samples, Threads};
///
/// let counts = ndarray::array![[1i16, 2]];
/// let alone = Threads::new(std::num::NonZeroUsize::new(1));
/// assert_eq!(counts.to_array(&alone)?, counts.to_array(&Threads::default())?);
/// # Ok::<(), unmix::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Threads {
    limit: Option<NonZeroUsize>,
    helpers: OnceLock<Option<ThreadPool>>,
}

impl Threads {
    /// At most `limit` threads, the caller's included. `None` means one a core, or
    /// `OMP_NUM_THREADS` where that is set, as joblib and Dask do in their workers.
    pub fn new(limit: Option<NonZeroUsize>) -> Self {
        Self { limit, helpers: OnceLock::new() }
    }

    /// `work` of each job, in the jobs' order. `nanoseconds` is a rough cost of all jobs together.
    pub(crate) fn map<J: Send, T: Send>(
        &self,
        nanoseconds: usize,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        work: impl Fn(J) -> T + Sync,
    ) -> Vec<T> {
        self.map_with_scratch(nanoseconds, jobs, || (), |(), job| work(job))
    }

    /// `work` of each job in the jobs' order, or the error of the first that fails. Later jobs are
    /// then skipped. `nanoseconds` is a rough cost of all jobs, and small work starts no thread.
    ///
    /// ```
    /// let threads = unmix::Threads::default();
    /// assert_eq!(threads.try_map(0, ["1", "2"], str::parse::<u8>), Ok(vec![1, 2]));
    /// assert!(threads.try_map(0, ["1", "two"], str::parse::<u8>).is_err());
    /// ```
    pub fn try_map<J: Send, T: Send, E: Send>(
        &self,
        nanoseconds: usize,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        work: impl Fn(J) -> Result<T, E> + Sync,
    ) -> Result<Vec<T>, E> {
        let first_failure = AtomicUsize::new(usize::MAX);
        let outcomes = self.map(nanoseconds, jobs.into_iter().enumerate(), |(index, job)| {
            let is_wanted = index < first_failure.load(Ordering::Relaxed);
            let fail = |_: &E| _ = first_failure.fetch_min(index, Ordering::Relaxed);
            is_wanted.then(|| work(job).inspect_err(fail))
        });
        outcomes.into_iter().flatten().collect()
    }

    /// As [`Self::map`], where each thread makes one `scratch` value and reuses it for its jobs.
    pub(crate) fn map_with_scratch<J: Send, S, T: Send>(
        &self,
        nanoseconds: usize,
        jobs: impl IntoIterator<Item = J, IntoIter: Send>,
        scratch: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, J) -> T + Sync,
    ) -> Vec<T> {
        let least = if self.helpers.get().is_some() {
            WORTH_SHARING_NANOSECONDS
        } else {
            WORTH_STARTING_NANOSECONDS
        };
        let worth_sharing = nanoseconds >= least;
        let Some(helpers) = worth_sharing.then(|| self.helpers()).flatten() else {
            let mut scratch = scratch();
            return jobs.into_iter().map(|job| work(&mut scratch, job)).collect();
        };
        let queue = Mutex::new(jobs.into_iter().enumerate());
        let done = Mutex::new(Vec::new());
        let next = || queue.lock().unwrap_or_else(PoisonError::into_inner).next();
        let drain = || {
            let mut own = None;
            while let Some((index, job)) = next() {
                let result = work(own.get_or_insert_with(&scratch), job);
                done.lock().unwrap_or_else(PoisonError::into_inner).push((index, result));
            }
        };
        // The caller works too, so that progress callbacks stay on its thread.
        helpers.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, _| drain());
            drain();
        });
        let mut done = done.into_inner().unwrap_or_else(PoisonError::into_inner);
        done.sort_unstable_by_key(|&(index, _)| index);
        done.into_iter().map(|(_, result)| result).collect()
    }

    /// Threads of their own for one of two jobs that run side by side.
    pub(crate) fn half(&self) -> Self {
        Self::new(NonZeroUsize::new(self.count().div_ceil(2)))
    }

    fn helpers(&self) -> Option<&ThreadPool> {
        let start = || {
            let helpers = NonZeroUsize::new(self.count() - 1)?;
            // Where the system refuses more threads, the caller does all the work.
            ThreadPoolBuilder::new().num_threads(helpers.get()).build().ok()
        };
        self.helpers.get_or_init(start).as_ref()
    }

    fn count(&self) -> usize {
        let from_environment = || std::env::var("OMP_NUM_THREADS").ok()?.parse().ok();
        let cores = std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        self.limit.or_else(from_environment).map_or(cores, |limit| limit.min(cores)).get()
    }
}

/// Splits `0..items` into jobs whose results, of `result_len` numbers each, are then added in order.
/// The split ignores the thread count, so that the sum does too.
pub(crate) fn batches(
    items: usize,
    result_len: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> + Send {
    const NUMBERS_HELD: usize = 1 << 20;
    let most = (NUMBERS_HELD / result_len.max(1)).clamp(2, 64);
    let count = (items / 4).next_multiple_of(2).clamp(2, most).min(items);
    (0..count).map(move |batch| batch * items / count..(batch + 1) * items / count)
}
