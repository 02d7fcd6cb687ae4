// Sequentially consistent operations on a word that two threads share.
#ifdef _WIN32
#define NOMINMAX
#include <windows.h>
#define yield_thread() SwitchToThread()
#else
#include <sched.h>
#define yield_thread() sched_yield()
#endif

#ifdef _MSC_VER
#define load_word(word) InterlockedOr(word, 0)
#define store_word(word, value) InterlockedExchange(word, value)
#define compare_and_swap(word, from, to) (InterlockedCompareExchange(word, to, from) == (from))
#else
#define load_word(word) __atomic_load_n(word, __ATOMIC_SEQ_CST)
// An exchange, because qemu lets a later load overtake a plain ARM64 store, which loses wake-ups.
#define store_word(word, value) ((void)__atomic_exchange_n(word, value, __ATOMIC_SEQ_CST))
#define compare_and_swap(word, from, to) __sync_bool_compare_and_swap(word, from, to)
#endif

// In a loop that waits for the other thread, which may need this very core.
static inline void spin_pause(unsigned spins) {
    if (spins % 256 == 255) yield_thread();
#ifdef _WIN32
    YieldProcessor();
#elif defined(__GNUC__) && defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__GNUC__) && defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}
