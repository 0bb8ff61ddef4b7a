//! Run-time CPU dispatch for the hot loops.

/// Compiles an expression once for each instruction set, and runs the best that the CPU has. Rust
/// never fuses a multiply and an add, so every version gives the same bits.
///
/// What it calls must be inlined to be compiled with it. Functions on vectors ask for that
/// only under `cfg(optimised)`: otherwise their temporaries would add up to megabytes of stack.
macro_rules! dispatch {
    ($simd:pat => $work:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $work)
    };
}
pub(crate) use dispatch;

/// How many 32-bit values the loops take at once.
pub(crate) const LANES: usize = 16;

/// Asks for the cache line of a byte that will soon be read, without waiting for it.
#[inline(always)]
pub(crate) fn prefetch<T>(item: Option<&T>) {
    #[cfg(target_arch = "x86_64")]
    {
        fearless_simd::kernel!(
            #[inline(always)]
            fn line(_sse: Sse2, byte: *const i8) {
                std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(byte);
            }
        );
        if let (Some(sse), Some(item)) = (fearless_simd::Level::baseline().as_sse2(), item) {
            line(sse, std::ptr::from_ref(item).cast());
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = item;
}

/// As [`prefetch`], for up to this many lines from the start.
#[inline(always)]
pub(crate) fn prefetch_lines(bytes: &[u8], lines: usize) {
    bytes
        .chunks(64)
        .take(lines)
        .for_each(|line| prefetch(line.first()));
}

/// Runs an expression under each instruction set that this CPU has.
#[cfg(test)]
macro_rules! on_every_level {
    ($simd:pat => $work:expr) => {
        for level in $crate::simd::levels() {
            fearless_simd::dispatch!(level, $simd => $work)
        }
    };
}
#[cfg(test)]
pub(crate) use on_every_level;

#[cfg(test)]
pub(crate) fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [
        best.as_avx2().map(Level::Avx2),
        best.as_sse4_2().map(Level::Sse4_2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser = [None];
    let ends = [best, Level::baseline()];
    lesser.into_iter().flatten().chain(ends).collect()
}
