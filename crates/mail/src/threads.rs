//! Where heavy work runs: bulk work lets everything else go first, and only so many files are read at once.

use std::panic::resume_unwind;
use std::sync::LazyLock;

use postern_base::{blocking, lower_priority};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Semaphore;

/// On a scale of 0 to 99. It is a niceness of 9 on Linux, and "below normal" on Windows.
const LOW_PRIORITY: u8 = 25;
/// A niceness of 13, and "lowest".
const LOWER_PRIORITY: u8 = 15;

/// Parsing a batch takes longer than storing it, so one parser would leave the store waiting.
pub(crate) const PARSER_COUNT: usize = 2;

/// These two work off a backlog. The store goes first, so parsed mail piles up only while it waits for the disk.
pub(crate) static PARSERS: LazyLock<Pool> = LazyLock::new(|| Pool::new(PARSER_COUNT, LOWER_PRIORITY));
pub(crate) static STORE: LazyLock<Pool> = LazyLock::new(|| Pool::new(1, LOW_PRIORITY));

/// Each reader is a process with a memory limit of its own, which many callers at once must not multiply.
static FILE_READERS: Semaphore = Semaphore::const_new(2);

/// Runs `work`, which calls `postern_extract`, once it is its turn.
pub async fn with_file_reader<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let permit = FILE_READERS.acquire().await;
    blocking(move || {
        // The work goes on if its caller gives up, so the turn stays with the work.
        let _permit = permit;
        work()
    })
    .await
}

/// Makes way for searches and for the owner's other programs. It takes a thread of its own, since a lowered priority
/// cannot be raised again.
pub(crate) fn at_low_priority<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let lowered = || {
        lower_priority(LOW_PRIORITY);
        work()
    };
    std::thread::scope(|threads| threads.spawn(lowered).join()).unwrap_or_else(|panic| resume_unwind(panic))
}

/// Threads at a low priority, which end when they have had no work for a while. glibc gives each thread a heap of its
/// own. With a new thread for each batch, every one of those heaps would grow to hold the store's caches.
pub(crate) struct Pool(Runtime);

impl Pool {
    fn new(threads: usize, priority: u8) -> Self {
        let runtime = Builder::new_current_thread()
            .max_blocking_threads(threads)
            .on_thread_start(move || lower_priority(priority))
            .build();
        Self(runtime.expect("a runtime with no drivers asks the system for nothing"))
    }

    /// Blocks until `work` is done.
    pub fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        self.0.handle().block_on(self.0.spawn_blocking(work)).unwrap_or_else(|error| resume_unwind(error.into_panic()))
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    fn niceness() -> i32 {
        let stat = std::fs::read_to_string("/proc/thread-self/stat").unwrap();
        stat.rsplit_once(") ").unwrap().1.split(' ').nth(16).unwrap().parse().unwrap()
    }

    #[test]
    fn only_the_work_has_a_low_priority() {
        let before = niceness();
        assert!(super::at_low_priority(niceness) >= 9);
        assert!(super::STORE.run(niceness) >= 9 && super::PARSERS.run(niceness) >= 13);
        assert_eq!(niceness(), before);
    }
}
