"""Memory, random numbers, trigonometry, easing, the task pool and the profiler."""
