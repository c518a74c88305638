//! What this processor can do, asked at run time so that one binary serves all.

/// AVX2 with the instructions that came with it.
#[cfg(target_arch = "x86_64")]
#[inline]
pub fn has_avx2() -> bool {
    use std::arch::is_x86_feature_detected as has;
    static ALL: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        has!("avx2") && has!("bmi1") && has!("bmi2") && has!("lzcnt") && has!("popcnt") && has!("fma") && has!("f16c")
    });
    *ALL
}

/// Runs `work` compiled for AVX2 where the processor has it. That reaches only what is inlined into `work`.
#[inline(always)]
pub fn widest<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if has_avx2() {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn wide<T>(work: impl FnOnce() -> T) -> T {
            work()
        }
        // SAFETY: the processor has these instructions, as was just asked.
        return unsafe { wide(work) };
    }
    work()
}

/// Asks for `value` to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch reads nothing.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(std::ptr::from_ref(value).cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing, and cannot fault.
    unsafe {
        let address = std::ptr::from_ref(value);
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}

pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// `count` copies of `value`, on huge pages where the system has them: a large hash table then misses the TLB far less.
pub fn table<T: Clone>(value: T, count: usize) -> Vec<T> {
    let mut table = Vec::with_capacity(count);
    #[cfg(target_os = "linux")]
    if count * size_of::<T>() >= 2 << 20 {
        const PAGE: usize = 4096;
        let start: *mut u8 = table.spare_capacity_mut().as_mut_ptr().cast();
        // SAFETY: the range lies within the allocation, and this advice changes no content.
        unsafe {
            libc::madvise(
                start.wrapping_add(start.align_offset(PAGE)).cast(),
                count * size_of::<T>() - PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
    table.resize(count, value);
    table
}

/// Makes glibc give every large block back as it is freed. It otherwise keeps up to 64 MB for each thread, and
/// each answer is built on a thread of its own.
pub fn keep_no_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    for setting in [libc::M_MMAP_THRESHOLD, libc::M_TRIM_THRESHOLD] {
        // SAFETY: it changes only when the allocator asks the system.
        unsafe { libc::mallopt(setting, 256 << 10) };
    }
}

/// Gives back the gaps that renewed answers leave among the blocks in use, which glibc keeps.
pub fn release_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes the allocator's own locks, and touches only memory that is free.
    unsafe {
        libc::malloc_trim(0);
    }
}
