//! Makes glibc return freed memory to the system.

/// Left alone, glibc keeps several free MiB at the end of each thread's heap, where [`trim`] does not reach.
pub(crate) fn keep_little_spare() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        glibc::mallopt(glibc::M_TRIM_THRESHOLD, 256 << 10);
        // Small blocks that are set aside for reuse would hide how much of that end is free.
        glibc::mallopt(glibc::M_MXFAST, 0);
    }
}

pub(crate) fn trim() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    glibc::malloc_trim(0);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::ffi::c_int;

    pub const M_MXFAST: c_int = 1;
    pub const M_TRIM_THRESHOLD: c_int = -1;

    #[expect(unsafe_code, reason = "these calls take no pointers, and lock what they change")]
    unsafe extern "C" {
        pub safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
        pub safe fn malloc_trim(pad: usize) -> c_int;
    }
}
