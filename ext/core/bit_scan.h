/* The places of the lowest and highest set bits of a word that is not 0. */
#include <stdint.h>

#ifdef _MSC_VER
#include <intrin.h>
static inline int lowest_bit(uint64_t word) {
    unsigned long at;
    _BitScanForward64(&at, word);
    return (int)at;
}
static inline int highest_bit(uint64_t word) {
    unsigned long at;
    _BitScanReverse64(&at, word);
    return (int)at;
}
#else
static inline int lowest_bit(uint64_t word) { return __builtin_ctzll(word); }
static inline int highest_bit(uint64_t word) { return 63 - __builtin_clzll(word); }
#endif
