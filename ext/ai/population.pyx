"""The genetic algorithm's loop: select, breed, evaluate, survive."""

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport INFINITY
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp, memcpy

from glengine._ext.ai.selection cimport Ranked, build_wheel, read_scheme, sort_ranked
from glengine._ext.core.memory cimport Block
from glengine._ext.core.rng cimport scramble, seed_stream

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

    cdef Py_ssize_t used(self, const char* genome) noexcept nogil:
        return self.genome_size

    def step(self, Py_ssize_t count):
        """Run up to `count` more generations. After an exception it can go on where it was."""
        if self.busy:
            raise Error("this run is already stepping, in its own fitness or in another thread")
        self.busy = True
        try:
            for _ in range(min(count, self.generations - self.generation)):
                PyErr_CheckSignals()
                if not self.bred:
                    if self.parents:
                        build_wheel(
                            &self.scheme, self.ranks, self.size,
                            self.generation / (self.generations - 1.0), self.wheel,
                        )
                    self.breed()
                    self.bred = True
                self.evaluate()
                select_survivors(self)
                self.bred = False
                self.generation += 1
                self.history.append(self.best)
        finally:
            self.busy = False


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
