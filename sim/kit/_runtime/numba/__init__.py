"""All that touches the internals of numba and LLVM. No other code imports either."""
