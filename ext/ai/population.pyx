"""The genetic algorithm's loop: select, breed, evaluate, survive."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from glengine._ext.ai.selection cimport Ranked, build_wheel, read_scheme, sort_ranked
from glengine._ext.core.memory cimport Block
from glengine._ext.core.rng cimport Stream, scramble, seed_stream

from glengine.errors import Error

MAX_BYTES = 1 << 30


cdef class Population:
    cdef int set_up(
        self, Py_ssize_t genome_size, int size, int elite, int generations, tuple scheme, seed
    ) except -1:
        if not (size >= 2 and 0 <= elite <= size and genome_size > 0 and generations > 0):
            raise ValueError("a population needs two individuals, a genome and a generation")
        genome_size = (genome_size + 7) // 8 * 8
        if 2.0 * size * genome_size > MAX_BYTES:
            raise ValueError(
                f"a population of {size:,} with genomes of {genome_size:,} bytes is past the "
                f"limit of {MAX_BYTES >> 20:,} MB for two generations"
            )
        self.scheme = read_scheme(scheme)
        seed_stream(&self.stream, seed)
        self.memory = Block((2 * size + 1) * genome_size + size * (4 * sizeof(Ranked) + 16))
        self.genomes = self.memory.data
        self.best_genome = self.genomes + 2 * size * genome_size
        self.ranks = <Ranked*>(self.best_genome + genome_size)
        self.spare = self.ranks + 2 * size
        self.wheel = <double*>(self.spare + 2 * size)
        self.costs = self.wheel + size
        self.genome_size, self.size, self.elite = genome_size, size, elite
        self.generations, self.best, self.history = generations, INFINITY, []
        cdef int i
        for i in range(2 * size):
            self.ranks[i].index = i
        return 0

    cdef void breed(self) noexcept nogil:
        pass

    cdef int evaluate(self) except -1:
        raise NotImplementedError

    cdef bint is_genome(self, const char* genome) noexcept nogil:
        return False

    cdef Py_ssize_t used(self, const char* genome) noexcept nogil:
        return self.genome_size

    def step(self, Py_ssize_t count):
        """Run up to `count` more generations. After an exception it can go on where it was."""
        self.check_idle()
        self.busy = True
        try:
            for _ in range(min(count, self.generations - self.generation)):
                PyErr_CheckSignals()
                begin_generation(self)
                self.evaluate()
                end_generation(self)
        finally:
            self.busy = False

    def check_idle(self):
        if self.busy:
            raise Error("this run is already stepping, in its own fitness or in another thread")

    def dump(self):
        """Bytes of the generator, the places' order, the parents' costs, genomes and the history.

        The genomes are the best so far, any parents, and any children that have been bred.
        """
        cdef int i, first = self.size - self.parents, children = self.size * self.bred
        cdef Block order = Block(8 * self.size), costs = Block(8 * self.parents)
        cdef Block genomes = Block((1 + self.parents + children) * self.genome_size)
        cdef Block history = Block(8 * len(self.history))
        for i in range(2 * self.size):
            (<int*>order.data)[i] = self.ranks[i].index
        for i in range(self.parents):
            (<double*>costs.data)[i] = self.ranks[i].cost
        memcpy(genomes.data, self.best_genome, self.genome_size)
        for i in range(self.parents + children):
            memcpy(
                genomes.data + (1 + i) * self.genome_size, genome_at(self, first + i),
                self.genome_size,
            )
        for i in range(history.size // 8):
            (<double*>history.data)[i] = self.history[i]
        stream = (<char*>&self.stream)[:sizeof(Stream)]
        return stream, bytes(order), bytes(costs), bytes(genomes), bytes(history)

    def load(
        self, bytes stream not None, bytes order not None, bytes costs not None,
        bytes genomes not None, bytes history not None,
    ):
        """Undo `dump`. It trusts nothing, and changes nothing if it raises."""
        self.check_idle()
        cdef int i, parents = self.size if history else 0
        cdef Py_ssize_t count = len(genomes) // self.genome_size - 1
        cdef const char* data = genomes
        if (
            len(stream) != sizeof(Stream) or not any(stream) or len(order) != 8 * self.size
            or len(costs) != 8 * parents or len(genomes) % self.genome_size
            or count - parents not in (0, self.size) or len(history) % 8
            or len(history) // 8 + (count > parents) > self.generations
        ):
            raise ValueError("its parts do not fit its settings")
        places, bests = memoryview(order).cast("i").tolist(), memoryview(history).cast("d").tolist()
        ranked = memoryview(costs).cast("d").tolist()
        if sorted(places) != list(range(2 * self.size)):
            raise ValueError("its individuals are not in any order")
        if not is_ascending(ranked) or not is_ascending(bests[::-1]):
            raise ValueError("its fitnesses are out of order")
        for i in range(0 if parents else 1, count + 1):
            if not self.is_genome(data + i * self.genome_size):
                raise ValueError("it has an individual that is out of bounds")
        self.check_idle()  # another thread may have run meanwhile
        memcpy(&self.stream, <const char*>stream, sizeof(Stream))
        for i in range(2 * self.size):
            self.ranks[i] = Ranked(ranked[i] if i < parents else 0, 0, places[i])
        memcpy(self.best_genome, data, self.genome_size)
        for i in range(count):
            data += self.genome_size
            memcpy(genome_at(self, self.size - parents + i), data, self.genome_size)
        self.parents, self.bred, self.generation = parents, count > parents, len(bests)
        self.history, self.best = bests, bests[len(bests) - 1] if bests else INFINITY


cdef bint is_ascending(list numbers) except -1:
    cdef double number, last = -INFINITY
    for number in numbers:
        if not number >= last:
            return False
        last = number
    return True


cdef void begin_generation(Population self) noexcept nogil:
    if self.bred:
        return
    if self.parents:
        build_wheel(&self.scheme, self.ranks, self.size, progress_of(self), self.wheel)
    self.breed()
    self.bred = True


cdef int end_generation(Population self) except -1:
    select_survivors(self)
    self.bred = False
    self.generation += 1
    self.history.append(self.best)
    return 0


cdef inline uint32_t fingerprint(Population self, const char* genome) noexcept nogil:
    # Salted, so that the order of equally fit genomes changes and a plateau can be crossed.
    cdef const uint64_t* words = <const uint64_t*>genome
    cdef uint64_t digest = self.generation + 1
    cdef Py_ssize_t i
    for i in range(self.used(genome) // 8):
        digest = ((digest << 23 | digest >> 41) ^ words[i]) * 0x9E3779B97F4A7C15ULL
    return <uint32_t>scramble(digest)


cdef void select_survivors(Population self) noexcept nogil:
    # The best `elite` parents compete with the children. Copies of a genome come last.
    cdef int i, size = self.size, elite = self.elite if self.parents else 0
    cdef int rivals = elite + size, kept = 0, copies = 0
    cdef Ranked* ranks = self.ranks
    cdef const char* genome
    for i in range(size):
        ranks[size + i].cost = self.costs[i]
    for i in range(size - elite):  # the other parents change places with the last children
        ranks[elite + i], ranks[rivals + i] = ranks[rivals + i], ranks[elite + i]
    for i in range(rivals):
        ranks[i].tiebreak = fingerprint(self, genome_at(self, i)) if elite else 0
    sort_ranked(ranks, self.spare, rivals)
    if elite:
        for i in range(rivals):
            genome = genome_at(self, i)
            if (
                kept and ranks[i].tiebreak == ranks[kept - 1].tiebreak
                and memcmp(genome, genome_at(self, kept - 1), self.used(genome)) == 0
            ):
                self.spare[copies] = ranks[i]
                copies += 1
            else:
                ranks[kept] = ranks[i]
                kept += 1
        memcpy(ranks + kept, self.spare, copies * sizeof(Ranked))
        if kept < size:
            sort_ranked(ranks, self.spare, size)
    if ranks[0].cost < self.best or not self.parents:
        self.best = ranks[0].cost
        memcpy(self.best_genome, genome_at(self, 0), self.genome_size)
    self.parents = size
