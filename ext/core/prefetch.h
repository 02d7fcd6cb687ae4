// Starts loading some bytes into the cache, where the compiler has a way to.
#pragma once

#if defined(__GNUC__)
#define prefetch_line(place) __builtin_prefetch(place)
#elif defined(_M_X64)
#include <xmmintrin.h>
#define prefetch_line(place) _mm_prefetch((const char *)(place), _MM_HINT_T0)
#else
#define prefetch_line(place) ((void)(place))
#endif

static inline void prefetch(const void *start, int size) {
    for (int at = 0; at < size; at += 64) prefetch_line((const char *)start + at);
    prefetch_line((const char *)start + size - 1);
#ifdef __GNUC__
    __asm__ volatile("");  // or GCC takes this for a function that does nothing, and drops it
#endif
}
