"""Real and bit-string genomes, with their crossover and mutation."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport uint16_t, uint64_t, uint8_t
from libc.string cimport memcpy

from glengine._ext.ai.fitness cimport Fitness
from glengine._ext.ai.population cimport Population, genome_at, pick_parent
from glengine._ext.core.memory cimport Block, Borrowed
from glengine._ext.core.rng cimport Stream, next_below, next_bits, next_normal, next_unit
from glengine._ext.core.trig cimport log


cdef class Numbers(Population):
    """A population whose genomes stand for `length` numbers between `bounds`, float64 pairs."""

    cdef Fitness fitness
    cdef Block values
    cdef Borrowed pinned
    cdef const double* bounds
    cdef int length
    cdef double sign, crossover, mutation

    def __cinit__(
        self, Fitness fitness not None, bounds, *, int bits, bint gray, bint maximize,
        double crossover, double mutation, int size, int elite, int generations, scheme, seed,
    ):
        self.fitness, self.pinned = fitness, Borrowed(bounds, 16)
        self.bounds, self.length = <const double*>self.pinned.data, self.pinned.count
        self.sign, self.crossover, self.mutation = -1 if maximize else 1, crossover, mutation
        if not 0 <= bits <= 52 or isinstance(self, Bits) != (bits > 0):
            raise ValueError("a number needs from 1 to 52 bits, and a real genome none")
        self.set_up(self.pinned.count * (bits or 8), size, elite, generations, scheme, seed)
        self.values = Block(8 * self.pinned.count * size)

    cdef void decode(self, const char* genome, double* out) noexcept nogil:
        memcpy(out, genome, 8 * <size_t>self.length)

    cdef int evaluate(self) except -1:
        cdef double* values = <double*>self.values.data
        cdef Py_ssize_t i
        for i in range(self.size):
            self.decode(genome_at(self, self.size + i), values + i * self.length)
        self.fitness.evaluate(values, self.size, self.length, self.costs)
        for i in range(self.size):
            if isnan(self.costs[i]):
                values += i * self.length
                shown = [values[i] for i in range(min(self.length, 8))]
                raise ValueError(f"the fitness gave NaN for {shown}{'...' * (self.length > 8)}")
            self.costs[i] *= self.sign
        return 0

    def best_values(self):
        """The bytes of the best individual's float64 numbers."""
        cdef Block out = Block(8 * <Py_ssize_t>self.length)
        self.decode(self.best_genome, <double*>out.data)
        return out


cdef inline double between(double low, double high, double part) noexcept nogil:
    return min(max(low + (high - low) * part, low), high)


@cython.final
cdef class Reals(Numbers):
    """Difference-vector crossover, as in differential evolution (Storn and Price 1997)."""

    cdef void breed(self) noexcept nogil:
        cdef Stream* stream = &self.stream
        cdef double* child
        cdef const double* base
        cdef const double* one
        cdef const double* other
        cdef const double* mate
        cdef double scale, low, high, value
        cdef int i, gene, forced_gene, first
        for i in range(self.size):
            child = <double*>genome_at(self, self.size + i)
            if not self.parents:
                for gene in range(self.length):
                    low, high = self.bounds[2 * gene], self.bounds[2 * gene + 1]
                    child[gene] = between(low, high, next_unit(stream))
                continue
            base, mate = <double*>pick_parent(self), <double*>genome_at(self, i)
            first = next_below(stream, self.size)
            one = <double*>genome_at(self, first)
            first += 1 + next_below(stream, self.size - 1)
            other = <double*>genome_at(self, first % self.size)
            scale, forced_gene = 0.4 + 0.6 * next_unit(stream), next_below(stream, self.length)
            for gene in range(self.length):
                low, high = self.bounds[2 * gene], self.bounds[2 * gene + 1]
                if self.crossover == 0:
                    value = base[gene]
                elif gene == forced_gene or next_unit(stream) < self.crossover:
                    value = base[gene] + scale * (one[gene] - other[gene])
                else:
                    value = mate[gene]
                if next_unit(stream) < self.mutation:
                    value += (high - low) * 0.2 * next_normal(stream)
                if value < low:  # part of the way to the bound, so that none pile up on it
                    value = between(low, base[gene], next_unit(stream))
                elif value > high:
                    value = between(base[gene], high, next_unit(stream))
                child[gene] = value


@cython.final
cdef class Bits(Numbers):
    """A byte for each bit, one-point crossover, and mutation by flipping."""

    cdef int bits
    cdef bint gray

    def __cinit__(self, *_, int bits, bint gray, **__):
        self.bits, self.gray = bits, gray

    cdef void decode(self, const char* genome, double* out) noexcept nogil:
        cdef double most = <double>((<uint64_t>1 << self.bits) - 1)
        cdef uint64_t word, eight
        cdef int gene, i
        for gene in range(self.length):
            word = 0
            for i in range(self.bits // 8):  # the product gathers eight bytes' bits in its top one
                memcpy(&eight, genome + 8 * i, 8)
                word = word << 8 | eight * 0x8040201008040201ULL >> 56
            for i in range(self.bits // 8 * 8, self.bits):
                word = word << 1 | <uint8_t>genome[i]
            genome += self.bits
            for i in range(6 if self.gray else 0):
                word ^= word >> (1 << i)
            out[gene] = between(
                self.bounds[2 * gene], self.bounds[2 * gene + 1], <long long>word / most
            )

    cdef void breed(self) noexcept nogil:
        cdef Stream* stream = &self.stream
        cdef int i, bit, cut = 0, total = self.length * self.bits
        cdef char* child
        cdef char* first = NULL
        cdef char* second = NULL
        for i in range(self.size):
            child = genome_at(self, self.size + i)
            if not self.parents:
                for bit in range(total):
                    child[bit] = next_bits(stream) >> 63
                continue
            if i % 2:
                first, second = second, first
            else:
                first = pick_parent(self)
                second = pick_parent(self)
                cut = total
                if next_unit(stream) < self.crossover:
                    cut = 1 + next_below(stream, total - 1)
            memcpy(child, first, cut)
            memcpy(child + cut, second + cut, total - cut)
        if self.parents and self.mutation >= 0.01:
            self.flip_many(total)
        elif self.parents and self.mutation > 1e-15:
            self.flip_few(total)

    cdef void flip_many(self, int total) noexcept nogil:
        # Sixteen random bits decide each flip.
        cdef uint16_t limit = <uint16_t>(self.mutation * 65536 - 0.5)
        cdef Stream stream = self.stream
        cdef uint64_t[16] roll
        cdef int i, run, bit, count
        cdef char* child
        for i in range(self.size):
            for run in range((total + 63) // 64):
                child, count = genome_at(self, self.size + i) + 64 * run, min(total - 64 * run, 64)
                for bit in range((count + 3) // 4):
                    roll[bit] = next_bits(&stream)
                for bit in range(count):
                    child[bit] ^= (<uint16_t*>roll)[bit] <= limit
        self.stream = stream

    cdef void flip_few(self, Py_ssize_t total) noexcept nogil:
        # The gaps between flips are geometric, so one draw per flip does the work of one per bit.
        cdef double scale = 1 / log(1 - self.mutation) if self.mutation < 1 else 0
        cdef long long at = -1
        while True:
            at += 1 + <long long>(log(1 - next_unit(&self.stream)) * scale)
            if at >= total * self.size:
                return
            genome_at(self, self.size + at // total)[at % total] ^= 1
