//! Bulk reading that gives way to a training on the same machine.
//!
//! A thread cannot raise its priority again, and the threads that it starts inherit it. So no lasting thread is ever
//! lowered, and neither is rayon's global pool: each piece of bulk reading gets threads of its own.

use std::cell::Cell;

/// More would take the disk from others without being much faster.
const MOST_THREADS: usize = 4;

thread_local! {
    static GIVES_WAY: Cell<bool> = const { Cell::new(false) };
}

/// From now on, this thread's [`bulk_reading`] has low priority. Its other work stays as it is.
pub fn give_way_in_bulk_reading() {
    GIVES_WAY.set(true);
}

pub fn gives_way() -> bool {
    GIVES_WAY.get()
}

/// Runs `work`, and what it hands to rayon. It may be on another thread, so `reads` does not learn what it reads.
pub fn bulk_reading<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    if !GIVES_WAY.get() {
        return work();
    }
    let threads = rayon::current_num_threads().min(MOST_THREADS);
    match rayon::ThreadPoolBuilder::new().num_threads(threads).start_handler(|_| lower_this_thread()).build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}

#[cfg(target_os = "linux")]
fn lower_this_thread() {
    /// About a tenth of the share of an ordinary thread, so that a verdict still comes when all cores are busy.
    const NICENESS: libc::c_int = 10;
    /// From `linux/ioprio.h`.
    const IOPRIO_WHO_PROCESS: libc::c_long = 1;
    const IOPRIO_CLASS_IDLE: libc::c_long = 3;
    const IOPRIO_CLASS_SHIFT: libc::c_long = 13;
    const THIS_THREAD: libc::c_long = 0;
    // SAFETY: both calls take plain numbers. On Linux they concern the calling thread alone, and a refusal does no harm.
    unsafe {
        libc::nice(NICENESS);
        libc::syscall(libc::SYS_ioprio_set, IOPRIO_WHO_PROCESS, THIS_THREAD, IOPRIO_CLASS_IDLE << IOPRIO_CLASS_SHIFT);
    }
}

#[cfg(not(target_os = "linux"))]
fn lower_this_thread() {
    thread_priority::set_current_thread_priority(thread_priority::ThreadPriority::Min).ok();
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    /// The calling thread's niceness and I/O class.
    fn priority() -> (i32, libc::c_long) {
        // SAFETY: both calls take plain numbers, and change nothing.
        unsafe { (libc::getpriority(libc::PRIO_PROCESS, 0), libc::syscall(libc::SYS_ioprio_get, 1, 0) >> 13) }
    }

    #[test]
    fn only_the_bulk_reading_of_a_thread_that_gives_way_is_lowered() {
        let usual = priority();
        assert_eq!(bulk_reading(priority), usual);
        give_way_in_bulk_reading();
        let lowered = ((usual.0 + 10).min(19), 3);
        assert_eq!(bulk_reading(|| rayon::join(priority, priority)), (lowered, lowered));
        assert_eq!((priority(), rayon::join(priority, priority)), (usual, (usual, usual)));
    }
}
