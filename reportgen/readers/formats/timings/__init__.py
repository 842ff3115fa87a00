"""The timings of benchmark harnesses. Each file is one process."""
