/* A steady clock, in nanoseconds. Only the profiler reads it. */

#include <stdint.h>

#ifdef _WIN32
#define NOMINMAX
#include <windows.h>

static inline int64_t stopwatch(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (int64_t)((double)count.QuadPart * (1e9 / (double)rate.QuadPart));
}
#else
#include <time.h>

static inline int64_t stopwatch(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}
#endif
