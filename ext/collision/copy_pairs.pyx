"""The broad phase for copies of a game: each copy's boxes are searched by themselves.

A copy has few boxes as a rule, so they are tested against each other with no grid.
"""

cimport cython
from libc.stdint cimport uint32_t
from libc.string cimport memset

from glengine._ext.collision.broad_phase cimport BroadPhase, CandidatePair, FloatAABB, boxes_overlap
from glengine._ext.core.memory cimport Scratch

cdef enum:
    MAX_TESTS = 256  # for one copy, above which it gets a grid


cdef struct Sorted:
    # The indices of some boxes, by copy and then in their own order.
    uint32_t* order
    uint32_t* starts
    uint32_t limit


cdef struct Span:
    const uint32_t* indices
    int count


cdef int sort(
    const Member* members, int start, int stop, uint32_t* order, Scratch memory, Sorted* out
) except -1 nogil:
    cdef uint32_t total = 0, limit = 1
    cdef int i
    for i in range(start, stop):
        limit = max(members[i].copy + 1, limit)
    out[0] = Sorted(order, <uint32_t*>memory.reserve(4 * (limit + 1)), limit)
    cdef uint32_t* ends = <uint32_t*>memset(out.starts, 0, 4 * (limit + 1)) + 1
    for i in range(start, stop):
        ends[members[i].copy] += 1
    for i in range(<int>limit):
        total, ends[i] = total + ends[i], total
    for i in range(start, stop):
        order[ends[members[i].copy]] = i
        ends[members[i].copy] += 1
    return 0


cdef inline Span span_of(const Sorted* boxes, uint32_t first, uint32_t stop) noexcept nogil:
    # Those with copy numbers from `first` up to `stop`.
    return Span(boxes.order + boxes.starts[first], boxes.starts[stop] - boxes.starts[first])


cdef inline int append(BroadPhase out, uint32_t first, uint32_t second) except -1 nogil:
    out.pairs = <CandidatePair*>out.found.reserve((out.count + 1) * sizeof(CandidatePair))
    out.pairs[out.count] = CandidatePair(first, second)
    out.count += 1
    return 0


cdef inline int test_all(
    const Member* members, BroadPhase out, const FloatAABB* boxes, Span one, Span other
) except -1 nogil:
    # If they are the same span, each pair is tested once.
    cdef uint32_t a, b
    cdef int i, j
    for i in range(one.count):
        a = one.indices[i]
        for j in range(i + 1 if one.indices == other.indices else 0, other.count):
            b = other.indices[j]
            if (
                (members[a].bits & members[b].mask != 0) & (members[b].bits & members[a].mask != 0)
                & boxes_overlap(&boxes[a], &boxes[b])
            ):
                append(out, a, b)
    return 0


cdef FloatAABB* gather(
    CopyPairs self, const FloatAABB* boxes, Span one, Span other
) except NULL nogil:
    cdef int i, total = one.count + other.count
    cdef FloatAABB* gathered = <FloatAABB*>self.box_memory.reserve(total * sizeof(FloatAABB))
    cdef uint32_t* indices = <uint32_t*>self.index_memory.reserve(4 * <size_t>total)
    for i in range(total):
        indices[i] = one.indices[i] if i < one.count else other.indices[i - one.count]
        gathered[i] = boxes[indices[i]]
    self.inner.count = 0
    return gathered


cdef int take_inner_pairs(CopyPairs self, BroadPhase out) except -1 nogil:
    cdef const uint32_t* indices = <const uint32_t*>self.index_memory.data
    cdef Py_ssize_t i
    for i in range(self.inner.count):
        append(out, indices[self.inner.pairs[i].first], indices[self.inner.pairs[i].second])
    return 0


cdef inline int search(
    CopyPairs self, BroadPhase out, const FloatAABB* boxes, Span one, Span other, Py_ssize_t limit
) except -1 nogil:
    cdef const FloatAABB* gathered
    cdef int is_whole
    if <Py_ssize_t>one.count * other.count <= MAX_TESTS:
        test_all(self.members, out, boxes, one, other)
        return out.count <= limit
    if one.indices == other.indices:
        gathered = gather(self, boxes, one, Span(NULL, 0))
        is_whole = self.inner.find_pairs_within(gathered, 0, one.count, limit - out.count, False)
    else:
        is_whole = self.inner.find_pairs_between(
            gather(self, boxes, one, other), 0, one.count, one.count, one.count + other.count,
            limit - out.count, False,
        )
    take_inner_pairs(self, out)
    return is_whole


@cython.final
cdef class CopyPairs:
    def __cinit__(self):
        self.inner, self.member_memory, self.order_memory = BroadPhase(), Scratch(), Scratch()
        self.box_memory, self.index_memory = Scratch(), Scratch()
        self.first_starts, self.second_starts = Scratch(), Scratch()

    cdef int reserve(self, Py_ssize_t count) except -1 nogil:
        self.members = <Member*>self.member_memory.reserve(count * sizeof(Member))
        self.order_memory.reserve(4 * count)
        return 0

    cdef int find_self_pairs(
        self, BroadPhase out, const FloatAABB* boxes, int count
    ) except -1 nogil:
        cdef Py_ssize_t before
        cdef uint32_t copy
        cdef Sorted by_copy
        cdef Span own
        sort(self.members, 0, count, <uint32_t*>self.order_memory.data, self.first_starts, &by_copy)
        for copy in range(by_copy.limit):
            own, before = span_of(&by_copy, copy, copy + 1), out.count
            if <Py_ssize_t>own.count * own.count <= MAX_TESTS:
                test_all(self.members, out, boxes, own, own)
                if out.count - before < 2:
                    continue
            # The order of pairs decides a solver's bits, so it is that of a world with no copies.
            out.count = before
            self.inner.find_self_pairs(gather(self, boxes, own, Span(NULL, 0)), own.count)
            take_inner_pairs(self, out)
        return 0

    cdef int find_pairs_within(
        self, BroadPhase out, const FloatAABB* boxes, int start, int stop, Py_ssize_t limit
    ) except -1 nogil:
        cdef uint32_t* order = <uint32_t*>self.order_memory.data + start
        cdef uint32_t copy
        cdef Sorted by_copy
        cdef Span own
        sort(self.members, start, stop, order, self.first_starts, &by_copy)
        for copy in range(by_copy.limit):
            own = span_of(&by_copy, copy, copy + 1)
            if not search(self, out, boxes, own, own, limit):
                return 0
        own = span_of(&by_copy, 0, 1)
        return not own.count or search(
            self, out, boxes, own, span_of(&by_copy, 1, by_copy.limit), limit
        )

    cdef int find_pairs_between(
        self, BroadPhase out, const FloatAABB* boxes, int start, int stop, int other_start,
        int other_stop, Py_ssize_t limit,
    ) except -1 nogil:
        cdef uint32_t* order = <uint32_t*>self.order_memory.data
        cdef Sorted first, second
        cdef uint32_t copy
        if start == stop or other_start == other_stop:
            return 1
        sort(self.members, start, stop, order + start, self.first_starts, &first)
        sort(
            self.members, other_start, other_stop, order + other_start, self.second_starts, &second
        )
        if first.limit == 1 or second.limit == 1:
            return out.find_pairs_between(boxes, start, stop, other_start, other_stop, limit, False)
        for copy in range(1, min(first.limit, second.limit)):
            if not search(
                self, out, boxes, span_of(&first, copy, copy + 1), span_of(&second, copy, copy + 1),
                limit,
            ):
                return 0
        return search(
            self, out, boxes, span_of(&first, 0, first.limit), span_of(&second, 0, 1), limit
        ) and search(
            self, out, boxes, span_of(&first, 0, 1), span_of(&second, 1, second.limit), limit
        )
