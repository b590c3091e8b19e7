//! Jobs that can fail, shared among threads. Files are read and written this way too.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::Threads;

impl Threads {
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
}
