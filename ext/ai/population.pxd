from glengine._ext.ai.selection cimport Ranked, Scheme, pick
from glengine._ext.core.memory cimport Block
from glengine._ext.core.rng cimport Stream


cdef class Population:
    # The loop that every genetic algorithm here shares. A subclass says what a genome is.
    cdef Block memory
    cdef char* genomes   # room for two generations
    cdef Ranked* ranks   # the parents, fittest first, and then their children
    cdef Ranked* spare
    cdef double* wheel
    cdef double* costs      # the children's
    cdef char* best_genome  # the best genome so far
    cdef Py_ssize_t genome_size
    cdef int size, elite, parents
    cdef bint bred
    cdef readonly bint busy
    cdef Scheme scheme
    cdef Stream stream
    cdef readonly int generation, generations
    cdef readonly double best
    cdef readonly list history

    # Allocates two generations. A subclass calls it once.
    cdef int set_up(
        self, Py_ssize_t genome_size, int size, int elite, int generations, tuple scheme, seed
    ) except -1
    # Writes the children's genomes: at random while there are no `parents`.
    cdef void breed(self) noexcept nogil
    # Writes the children's `costs`, which must not be NaN.
    cdef int evaluate(self) except -1
    # Whether bytes from outside are a genome that `breed` could have made.
    cdef bint is_genome(self, const char* genome) noexcept nogil
    # How many of a genome's bytes count when it is compared with another.
    cdef Py_ssize_t used(self, const char* genome) noexcept nogil


# Breeds the children, unless they are already waiting for their costs.
cdef void begin_generation(Population self) noexcept nogil
# Chooses the next parents, once the children have their `costs`.
cdef int end_generation(Population self) except -1


cdef inline double progress_of(Population population) noexcept nogil:
    # From 0 to 1, for the children that are being bred from parents.
    return population.generation / (population.generations - 1.0)


cdef inline char* genome_at(Population population, int place) noexcept nogil:
    # Parents have the places from 0, and children those from `size`.
    return population.genomes + population.ranks[place].index * population.genome_size


cdef inline char* pick_parent(Population population) noexcept nogil:
    # The genome of a parent, chosen by the selection scheme.
    return genome_at(
        population, pick(&population.scheme, population.wheel, population.size, &population.stream)
    )
