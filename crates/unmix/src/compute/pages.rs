//! Large buffers on large pages of memory. Small pages take longer to fetch than to fill.

/// `vec![value; len]`, on large pages where Linux has them. Zeros are not touched until used.
///
/// ```
/// assert_eq!(unmix::large_vec(0u8, 1 << 23), vec![0; 1 << 23]);
/// ```
pub fn large_vec<T: Clone>(value: T, len: usize) -> Vec<T> {
    let values = vec![value; len];
    #[cfg(target_os = "linux")]
    ask_for_large_pages(&values);
    values
}

#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn ask_for_large_pages<T>(values: &[T]) {
    const PAGE_BYTES: usize = 1 << 21;
    let start = values.as_ptr().cast::<libc::c_void>().cast_mut();
    let skipped = start.addr().next_multiple_of(PAGE_BYTES) - start.addr();
    let bytes = size_of_val(values).saturating_sub(skipped) / PAGE_BYTES * PAGE_BYTES;
    if bytes > 0 {
        // SAFETY: the range lies within the slice, and this advice changes none of its values.
        unsafe { libc::madvise(start.byte_add(skipped), bytes, libc::MADV_HUGEPAGE) };
    }
}
