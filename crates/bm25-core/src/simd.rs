//! Run-time CPU dispatch for the hot loops.

/// Compiles a function for the baseline CPU and again for AVX2, and picks one at run time. What it
/// calls must be `#[inline(always)]` to be compiled with it. Rust never fuses a multiply and an
/// add, so both versions give the same bits.
macro_rules! dispatched {
    ($($function:tt)*) => {
        #[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt"))]
        $($function)*
    };
}
pub(crate) use dispatched;
