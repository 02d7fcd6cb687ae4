// Asks for large pages under a big array, which is then much cheaper to walk out of order.
#include <stddef.h>
#include <stdint.h>
#ifdef __linux__
#include <sys/mman.h>
#endif

static inline void prefer_huge_pages(void *start, size_t size) {
#ifdef MADV_HUGEPAGE
    size_t before = (uintptr_t)start & 4095;  // it is only a hint, so a refusal does not matter
    if (size >= 4 << 20) madvise((char *)start - before, size + before, MADV_HUGEPAGE);
#endif
}
