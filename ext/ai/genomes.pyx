"""Real and bit-string genomes, with their crossover and mutation."""

cimport cython
from libc.math cimport isnan
from libc.stdint cimport uint16_t, uint64_t, uint8_t
from libc.string cimport memcpy

from glengine._ext.ai.fitness cimport Fitness
from glengine._ext.ai.population cimport (
    Population,
    begin_generation,
    end_generation,
    genome_at,
    pick_parent,
    progress_of,
)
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

    cdef void encode(self, const double* numbers, char* genome) noexcept nogil:
        memcpy(genome, numbers, 8 * <size_t>self.length)

    cdef Block decode_all(self, int first, int count, Block out):
        cdef Py_ssize_t i
        for i in range(count):
            self.decode(genome_at(self, first + i), <double*>out.data + i * self.length)
        return out

    cdef int evaluate(self) except -1:
        self.decode_all(self.size, self.size, self.values)
        self.fitness.evaluate(<double*>self.values.data, self.size, self.length, self.costs)
        return self.values_to_costs()

    cdef int values_to_costs(self) except -1:
        cdef double* numbers = <double*>self.values.data
        cdef int row
        for row in range(self.size):
            if isnan(self.costs[row]):
                self.decode(genome_at(self, self.size + row), numbers)
                shown = [numbers[i] for i in range(min(self.length, 8))]
                raise ValueError(
                    f"the fitness gave NaN for {shown}{'...' * (self.length > 8)}, in row {row}"
                )
            self.costs[row] *= self.sign
        return 0

    def start_from(self, rows):
        """Put float64 rows, which are within the bounds, in place of the first random ones."""
        cdef Borrowed given = Borrowed(rows, 8 * <Py_ssize_t>self.length)
        cdef Py_ssize_t i
        begin_generation(self)
        for i in range(min(given.count, self.size)):
            self.encode(<double*>given.data + i * self.length, genome_at(self, self.size + i))

    def ask(self):
        """The bytes of the children's float64 numbers."""
        self.check_idle()
        if self.generation == self.generations:
            raise ValueError("the run is over")
        begin_generation(self)
        return self.decode_all(self.size, self.size, Block(self.values.size))

    def tell(self, values):
        """Finish the generation, with a float64 for each child."""
        cdef Borrowed given = Borrowed(values, 8)
        self.check_idle()
        if given.count != self.size or not self.bred:
            raise ValueError("these are not the values of a generation that is waiting")
        memcpy(self.costs, given.data, 8 * <size_t>self.size)
        self.values_to_costs()
        end_generation(self)

    def parent_values(self):
        """The bytes of the parents' float64 numbers, fittest first."""
        return self.decode_all(0, self.parents, Block(8 * <Py_ssize_t>self.length * self.parents))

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

    cdef bint is_genome(self, const char* genome) noexcept nogil:
        cdef double value
        cdef int gene
        for gene in range(self.length):
            memcpy(&value, genome + 8 * gene, 8)
            if not self.bounds[2 * gene] <= value <= self.bounds[2 * gene + 1]:
                return False
        return True

    cdef void breed(self) noexcept nogil:
        cdef Stream* stream = &self.stream
        cdef double* child
        cdef const double* base
        cdef const double* one
        cdef const double* other
        cdef const double* mate
        cdef double scale, low, high, value
        cdef int i, gene, forced_gene, first
        cdef double reach = 1, step = 0.2, progress, kept = 4.0 * self.elite / self.size
        if self.parents and kept < 1:
            # With few parents kept, nothing narrows the population, and so the steps have to
            # shrink: non-uniform mutation, Michalewicz 1992.
            progress = progress_of(self)
            reach = 1 - 0.75 * progress * (1 - kept * kept)
            step *= (1 - progress) * (1 - progress)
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
            scale *= reach
            for gene in range(self.length):
                low, high = self.bounds[2 * gene], self.bounds[2 * gene + 1]
                if self.crossover == 0:
                    value = base[gene]
                elif gene == forced_gene or next_unit(stream) < self.crossover:
                    value = base[gene] + scale * (one[gene] - other[gene])
                else:
                    value = mate[gene]
                if next_unit(stream) < self.mutation:
                    value += (high - low) * step * next_normal(stream)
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

    cdef void encode(self, const double* numbers, char* genome) noexcept nogil:
        cdef double low, span, most = <double>((<uint64_t>1 << self.bits) - 1)
        cdef uint64_t word
        cdef int gene, i
        for gene in range(self.length):
            low, span = self.bounds[2 * gene], self.bounds[2 * gene + 1] - self.bounds[2 * gene]
            word = <uint64_t>min((numbers[gene] - low) / span * most + 0.5, most) if span else 0
            word ^= word >> 1 if self.gray else 0
            for i in range(self.bits):
                genome[gene * self.bits + i] = word >> (self.bits - 1 - i) & 1

    cdef bint is_genome(self, const char* genome) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.genome_size):
            if <uint8_t>genome[i] > (i < self.length * self.bits):
                return False
        return True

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
