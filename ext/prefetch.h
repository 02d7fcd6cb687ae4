// Starts loading some bytes into the cache, where the compiler has a way to.
static inline void prefetch(const void *start, int size) {
#ifdef __GNUC__
    for (int at = 0; at < size; at += 64) __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + size - 1);
    __asm__ volatile("");  // or GCC takes this for a function that does nothing, and drops it
#endif
}
