"""A world's joints: which are alive and active, and the handles that a game has to them."""

cimport cython
from libc.math cimport isfinite, sqrt
from libc.stdint cimport uint64_t
from libc.string cimport memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.store cimport Handle, Store, check_thread, id_of, is_live, row_of
from glengine._ext.physics.body cimport JOINTED, Body
from glengine._ext.physics.body_set cimport BodyRecord, BodySet
from glengine._ext.physics.body_state cimport BodyState
from glengine._ext.physics.joint_solver cimport (
    IMPULSES,
    LOWER,
    MOTOR,
    SPRING,
    UPPER,
    Joint,
    JointDef,
    measure_joint,
    prepare_joint,
    solve_joint,
    warm_start_joint,
)

# In the order of the enum in joint_solver.pxd.
KINDS = ("distance", "revolute", "prismatic", "weld", "wheel", "mouse")

cdef enum:
    ITERATIONS = 2  # over the joints in each stage; a chain needs more than a stack does


cdef uint64_t id_in(Store store, Handle entity) except? 0:
    if entity is None:
        return 0
    row_of(entity)
    if entity.store is not store:
        raise ValueError(f"{entity!r} is in another world, and a joint cannot reach there")
    return id_of(store.slots, entity.slot)


cdef bint is_joint_alive(JointHandle handle) noexcept:
    return handle.owner is not None and not handle.removed and (
        (handle.joint.first == 0 or is_live(handle.owner.store, handle.joint.first))
        and (handle.joint.second == 0 or is_live(handle.owner.store, handle.joint.second))
    )


@cython.no_gc_clear
cdef class JointHandle:
    """The native part of a Joint."""

    def _join(self, Joints owner not None, Handle first, Handle second, dict terms not None):
        if self.owner is not None:
            raise TypeError("a joint can be made only once")
        self._set_terms(terms)
        self.joint.first, self.joint.second = id_in(owner.store, first), id_in(owner.store, second)
        self.owner = owner
        owner.handles.append(self)

    def _set_terms(self, dict given not None):
        cdef JointDef terms = given
        cdef Joint* joint = &self.joint
        if self.owner is not None:
            check_thread(self.owner.store)
        joint.terms, joint.edited = terms, True
        if not terms.hertz:
            joint.impulses[SPRING] = 0
        if not terms.max_force:
            joint.impulses[MOTOR] = 0
        if not isfinite(terms.low):
            joint.impulses[LOWER] = joint.impulses[UPPER] = 0

    def _dump(self):
        """What the solver keeps of it, apart from its terms."""
        cdef const Joint* joint = &self.joint
        cdef int i
        numbers = [joint.impulses[i] for i in range(IMPULSES)]
        numbers += [joint.applied[i] for i in range(4)]
        numbers.append(joint.step)
        return joint.first, joint.second, tuple(numbers), joint.edited, self.removed

    def _load(self, Joints owner not None, dict terms not None, tuple dumped not None):
        cdef Joint* joint = &self.joint
        check_thread(owner.store)
        if self.owner is not None and self.owner is not owner:
            raise ValueError("a joint cannot move to another world")
        joint.terms, self.owner = terms, owner
        joint.first, joint.second, numbers, joint.edited, self.removed = dumped
        if len(numbers) != IMPULSES + 5:
            raise ValueError("a joint has the wrong number of impulses")
        joint.impulses = numbers[:IMPULSES]
        joint.applied = numbers[IMPULSES:IMPULSES + 4]
        joint.step = numbers[IMPULSES + 4]

    @property
    def alive(self):
        """False once it, or one of its bodies, has been destroyed."""
        return is_joint_alive(self)

    @property
    def force(self):
        """How hard it pulled or pushed on its bodies at the end of the last tick."""
        cdef const double* applied = self.joint.applied
        if self.joint.step == 0:
            return 0.0
        return sqrt(applied[0] * applied[0] + applied[1] * applied[1]) / self.joint.step

    def destroy(self):
        """Remove the joint. A second call does nothing."""
        if self.owner is not None:
            check_thread(self.owner.store)
        self.removed = True

    def __reduce__(self):
        raise TypeError("a joint belongs to its world, and cannot be copied or pickled")


cdef inline bint is_disturbed(BodySet body_set, const BodyRecord* record) noexcept nogil:
    return record != NULL and (not record.passive or record.changed_at == body_set.tick)


cdef inline int body_of(BodySet body_set, const BodyRecord* record) noexcept nogil:
    if record == NULL:
        return body_set.awake
    return record.index if record.index >= 0 else body_set.load_passive(~record.index)


cdef inline uint64_t* bucket_of(
    Joints self, uint64_t first, uint64_t second, uint64_t* key
) noexcept nogil:
    key[0] = mix(min(first, second), max(first, second)) | 1ULL << 63
    cdef size_t at = key[0] & self.mask
    while self.no_collide[at] != 0 and self.no_collide[at] != key[0]:
        at = (at + 1) & self.mask
    return &self.no_collide[at]


@cython.final
@cython.no_gc_clear
cdef class Joints:
    def __cinit__(self, BodySet body_set not None):
        self.store, self.body_set, self.handles = body_set.store, body_set, []
        self.memory, self.no_collide_memory = Scratch(), Scratch()

    def living(self):
        return [handle for handle in self.handles if is_joint_alive(handle)]

    def listed(self):
        """Also those that have gone since the last tick, which the next one has to notice."""
        return self.handles[:]

    def replace(self, list handles not None):
        """Put others in the place of all. They live once they are loaded."""
        cdef JointHandle handle
        check_thread(self.store)
        for handle in self.handles:
            handle.removed = True
        self.total = self.count = 0
        self.handles = [<JointHandle?>item for item in handles if item is not None]

    cdef int update(self) except -1:
        cdef BodyRecord* a
        cdef BodyRecord* b
        cdef JointHandle handle
        cdef bint alive
        cdef Py_ssize_t listed = len(self.handles)
        self.all = <Joint**>self.memory.reserve(2 * listed * sizeof(void*))
        self.active, self.total, self.count = self.all + listed, 0, 0
        for handle in self.handles:
            a, b = (
                self.body_set.record_of(handle.joint.first),
                self.body_set.record_of(handle.joint.second)
            )
            alive = is_joint_alive(handle)
            if (
                not alive or handle.joint.edited or is_disturbed(self.body_set, a)
                or is_disturbed(self.body_set, b)
            ):
                if a != NULL:
                    self.body_set.request_wake(a)
                if b != NULL:
                    self.body_set.request_wake(b)
            handle.joint.edited, handle.removed = False, not alive
            if alive:
                self.all[self.total] = &handle.joint
                self.total += 1
        if self.total < listed:
            self.dropped, self.handles = self.handles, self.living()
        return 0

    cdef int attach(self) except -1 nogil:
        cdef BodyRecord* a
        cdef BodyRecord* b
        cdef Joint* joint
        cdef uint64_t key
        cdef uint64_t* place
        cdef Body* bodies = self.body_set.bodies
        cdef Py_ssize_t i
        self.count, self.mask = 0, 1
        while self.mask < 2 * <size_t>self.total:
            self.mask = 2 * self.mask + 1
        self.no_collide = <uint64_t*>self.no_collide_memory.reserve((self.mask + 1) * 8)
        memset(self.no_collide, 0, (self.mask + 1) * 8)
        for i in range(self.total):
            joint = self.all[i]
            a, b = self.body_set.record_of(joint.first), self.body_set.record_of(joint.second)
            if (joint.first and a == NULL) or (joint.second and b == NULL):
                continue  # one has no body any more
            if (a == NULL or a.passive) and (b == NULL or b.passive):
                continue
            joint.a, joint.b = body_of(self.body_set, a), body_of(self.body_set, b)
            bodies[joint.a].flags |= JOINTED * (a != NULL and not a.passive)
            bodies[joint.b].flags |= JOINTED * (b != NULL and not b.passive)
            self.active[self.count] = joint
            self.count += 1
            if not joint.terms.collide:
                place = bucket_of(self, joint.first, joint.second, &key)
                place[0] = key
        return 0

    cdef bint disables_collision(self, uint64_t first, uint64_t second) noexcept nogil:
        cdef uint64_t key
        return bucket_of(self, first, second, &key)[0] != 0

    cdef void prepare(self, const Body* bodies, BodyState* states, double step) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.count):
            prepare_joint(self.active[i], bodies, states, step, self.body_set.env.nominal_step)

    cdef void warm_start(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.count):
            warm_start_joint(self.active[i])

    cdef void solve(self, bint use_bias) noexcept nogil:
        cdef Py_ssize_t i
        for _ in range(ITERATIONS):
            for i in range(self.count):
                solve_joint(self.active[i], use_bias)

    cdef void measure(self) noexcept nogil:
        cdef Py_ssize_t i
        for i in range(self.count):
            measure_joint(self.active[i])

    cdef uint64_t digest(self) except? 0:
        cdef uint64_t total = 0
        cdef const JointDef* terms
        cdef const double* number
        cdef JointHandle handle
        cdef int i
        for handle in self.living():
            terms = &handle.joint.terms
            total += 2 * terms.kind + terms.collide
            total = mix(mix(total, handle.joint.first), handle.joint.second)
            number = &terms.anchor_a[0]
            while number <= &terms.damping_ratio:
                total, number = mix_real(total, number[0]), number + 1
            for i in range(IMPULSES):
                total = mix_real(total, handle.joint.impulses[i])
        return total
