"""A world's joints: which are alive and active, and the handles that a game has to them."""

cimport cython
from libc.math cimport INFINITY, M_PI, isfinite
from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from glengine._ext.core.memory cimport Scratch
from glengine._ext.core.prefetch cimport prefetch
from glengine._ext.core.rng cimport mix, mix_real
from glengine._ext.ecs.store cimport Handle, Store, check_thread, id_of, is_live, row_of
from glengine._ext.physics.body cimport JOINTED, Body
from glengine._ext.physics.body_set cimport BodyRecord, BodySet, mark_of
from glengine._ext.physics.body_state cimport BodyState, is_moving
from glengine._ext.physics.joint_batches cimport JointBatches
from glengine._ext.physics.joint_encoding cimport write_joint
from glengine._ext.physics.joint_forest cimport JointForest
from glengine._ext.physics.joint_solver cimport (
    IMPULSES,
    LOWER,
    MOTOR,
    MOUSE,
    REVOLUTE,
    SPRING,
    UPPER,
    WHEEL,
    Joint,
    JointDef,
    JointSettings,
    error_of,
    measure_joint,
    prepare_joint,
    warm_start_joint,
)
from glengine._ext.physics.joint_trees cimport Tree
from glengine._ext.snapshots.encoder cimport Encoder, NativeState, room
from glengine._ext.snapshots.msgpack cimport put_array, put_raw, put_tag, put_unsigned

from glengine._ext.vec2 import Vec2

# In the order of the enum in joint_solver.pxd.
KINDS = ("distance", "revolute", "prismatic", "weld", "wheel", "mouse")

cdef double RADIANS = M_PI / 180  # in a degree

cdef enum:
    ITERATIONS = 2  # over the joints in each stage; a chain needs more than a stack does
    PREFETCH_DISTANCE = 6  # joints

# Joints are solved one by one, which is quicker, until one comes apart by the lesser of these.
cdef double MAX_ERROR = 0.25    # px
cdef double MAX_STRAIN = 0.015  # as a part of its bodies' size
# Errors add up, so those are less in a tree with more joints, by up to this factor.
cdef double SHORT_TREE = 4, LONG_FACTOR = 8
cdef double LONE_ERROR = 3  # px, for a tree of one joint, which that solves well


cdef struct SavedJoint:
    # What can change in a joint, as a checkpoint holds it.
    JointSettings settings
    double[IMPULSES] impulses
    double[4] applied
    double step
    uint64_t first, second  # which change when its copy of a game is reset
    bint collide, edited, strained


cdef uint64_t id_in(Store store, Handle entity) except? 0:
    if entity is None:
        return 0
    row_of(entity)
    if entity.store is not store:
        raise ValueError(f"{entity!r} is in another world, and a joint cannot reach there")
    return id_of(store.slots, entity.slot)


cdef double* number_called(JointSettings* settings, str name) except NULL:
    if name == "motor_speed":
        return &settings.motor_speed
    if name == "max_force" or name == "max_torque":
        return &settings.max_force
    if name == "length":
        return &settings.length
    if name == "frequency":
        return &settings.frequency
    if name == "damping_ratio":
        return &settings.damping_ratio
    raise AttributeError(f"a joint has no setting called {name!r}")


cdef int write_body(JointHandle handle, Encoder out, int end, bint tracked) except -1:
    cdef uint64_t identity = handle.joint.second if end else handle.joint.first
    if identity == 0:
        out.at = put_tag(room(out, 1), 0xC0)
    elif is_live(handle.owner.store, identity):
        out.at = put_unsigned(put_raw(room(out, 17), b"\x92\xa6entity", 8), identity)
    else:
        out.write((<object>handle)._bodies[end], tracked, 1)
    return 0


@cython.no_gc_clear
cdef class JointHandle(NativeState):
    """The native part of a Joint."""

    def _define(self, str kind, anchor_a, anchor_b, axis, double angle):
        """Begin one that is in no world yet. Its settings are at their defaults."""
        cdef JointSettings* settings = &self.settings
        self.joint.terms.kind, self.joint.terms.collide = KINDS.index(kind), False
        memset(settings, 0, sizeof(JointSettings))
        settings.anchor_a[0], settings.anchor_a[1] = anchor_a
        settings.anchor_b[0], settings.anchor_b[1] = anchor_b
        settings.axis[0], settings.axis[1] = axis
        settings.angle, settings.low, settings.high = angle, -INFINITY, INFINITY

    @property
    def _anchors(self):
        cdef const JointSettings* settings = &self.settings
        return (
            Vec2(settings.anchor_a[0], settings.anchor_a[1]),
            Vec2(settings.anchor_b[0], settings.anchor_b[1]),
        )

    @property
    def _axis(self):
        return Vec2(self.settings.axis[0], self.settings.axis[1])

    @property
    def _angle(self):
        return self.settings.angle

    def _get(self, str name not None):
        cdef JointSettings* settings = &self.settings
        if name == "collide":
            return self.joint.terms.collide
        if name == "limits":
            return (settings.low, settings.high) if isfinite(settings.low) else None
        if name == "target":
            return Vec2(settings.target[0], settings.target[1])
        return number_called(settings, name)[0]

    def _set(self, str name not None, value):
        """Take a value that has been checked."""
        cdef JointSettings* settings = &self.settings
        if self.owner is not None:
            check_thread(self.owner.store)
        if name == "collide":
            self.joint.terms.collide = value
        elif name == "limits":
            settings.low = -INFINITY if value is None else value[0]
            settings.high = INFINITY if value is None else value[1]
        elif name == "target":
            settings.target[0], settings.target[1] = value
        else:
            number_called(settings, name)[0] = value
        self.apply_settings()

    cdef void convert_settings(self) noexcept:
        cdef const JointSettings* settings = &self.settings
        cdef JointDef* terms = &self.joint.terms
        cdef double unit = RADIANS if terms.kind == REVOLUTE else 1
        cdef int i
        for i in range(2):
            terms.anchor_a[i] = settings.target[i] if terms.kind == MOUSE else settings.anchor_a[i]
            terms.anchor_b[i], terms.axis[i] = settings.anchor_b[i], settings.axis[i]
        terms.angle, terms.rest = settings.angle * RADIANS, settings.length
        terms.low, terms.high = settings.low * unit, settings.high * unit
        terms.motor_speed = settings.motor_speed * (RADIANS if terms.kind == WHEEL else unit)
        terms.max_force = settings.max_force
        terms.hertz, terms.damping_ratio = settings.frequency, settings.damping_ratio

    cdef void apply_settings(self) noexcept:
        cdef Joint* joint = &self.joint
        self.convert_settings()
        joint.edited = True
        if not joint.terms.hertz:
            joint.impulses[SPRING] = 0
        if not joint.terms.max_force:
            joint.impulses[MOTOR] = 0
        if not isfinite(joint.terms.low):
            joint.impulses[LOWER] = joint.impulses[UPPER] = 0

    def _check_new(self):
        if self.owner is not None:
            raise TypeError("a joint can be made only once")

    def _join(self, Joints owner not None, Handle first, Handle second):
        self._check_new()
        self.apply_settings()
        self.joint.first, self.joint.second = id_in(owner.store, first), id_in(owner.store, second)
        self.owner = owner
        owner.handles.append(self)

    cdef bint belongs_to(self, Store store) noexcept:
        return self.owner is not None and self.owner.store is store

    cdef int describe(self, Encoder out, bint tracked) except -1:
        out.at = put_array(room(out, 1), 7)
        out.write(type(self), tracked, 0)
        out.begin_tuple(2)
        write_body(self, out, 0, tracked)
        write_body(self, out, 1, tracked)
        return write_joint(out, &self.settings, &self.joint, self.removed)

    cdef object save(self, double* numbers):
        cdef SavedJoint saved
        memset(&saved, 0, sizeof(SavedJoint))
        saved.settings, saved.step = self.settings, self.joint.step
        memcpy(saved.impulses, self.joint.impulses, sizeof(saved.impulses))
        memcpy(saved.applied, self.joint.applied, sizeof(saved.applied))
        saved.collide, saved.edited = self.joint.terms.collide, self.joint.edited
        saved.strained = self.joint.strained
        saved.first, saved.second = self.joint.first, self.joint.second
        numbers[0] = self.removed
        return (<char*>&saved)[:sizeof(SavedJoint)]

    cdef int restore(self, state, const double* numbers) except -1:
        cdef SavedJoint saved
        memcpy(&saved, <const char*><bytes>state, sizeof(SavedJoint))
        self.settings, self.joint.step = saved.settings, saved.step
        memcpy(self.joint.impulses, saved.impulses, sizeof(saved.impulses))
        memcpy(self.joint.applied, saved.applied, sizeof(saved.applied))
        self.joint.terms.collide, self.joint.edited = saved.collide, saved.edited
        self.joint.strained, self.removed = saved.strained, numbers[0] != 0
        self.convert_settings()
        if saved.first != self.joint.first or saved.second != self.joint.second:
            self.joint.first, self.joint.second = saved.first, saved.second
            first, second = (<object>self)._bodies
            (<object>self)._bodies = (
                self.owner.store.entity(saved.first) or first,
                self.owner.store.entity(saved.second) or second,
            )
        return 0

    def _load(self, Joints owner not None, tuple dumped not None):
        cdef Joint* joint = &self.joint
        check_thread(owner.store)
        if self.owner is not None and self.owner is not owner:
            raise ValueError("a joint cannot move to another world")
        self.owner = owner
        self.convert_settings()
        joint.first, joint.second, numbers, joint.edited, self.removed = dumped
        if tuple(numbers[IMPULSES + 5:]) not in ((), (1,)) or len(numbers) < IMPULSES + 5:
            raise ValueError("a joint has the wrong number of impulses")
        joint.impulses = numbers[:IMPULSES]
        joint.applied = numbers[IMPULSES:IMPULSES + 4]
        joint.step, joint.strained = numbers[IMPULSES + 4], len(numbers) > IMPULSES + 5

    @property
    def alive(self):
        """False once it, or one of its bodies, has been destroyed."""
        return is_joint_alive(self)

    @property
    def force(self):
        """How hard it pulled or pushed on its bodies at the end of the last tick."""
        return force_of(&self.joint)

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
    return body_set.load_passive(<uint32_t>record.id) if record.passive else record.index


cdef inline uint64_t* bucket_of(
    Joints self, uint64_t first, uint64_t second, uint64_t* key
) noexcept nogil:
    key[0] = mix(min(first, second), max(first, second)) | 1ULL << 63
    cdef size_t at = key[0] & self.mask
    while self.no_collide[at] != 0 and self.no_collide[at] != key[0]:
        at = (at + 1) & self.mask
    return &self.no_collide[at]


cdef inline int build_forest(Joints self) except -1 nogil:
    if not self.has_forest:
        self.forest.build(self.active, self.count, self.count, self.bodies)
        self.has_forest = True
    return 0


cdef int build_marked_forest(Joints self) except -1 nogil:
    # Of the marked copies alone. Among thousands, some copy is pushed in nearly every tick.
    cdef Joint** marked = <Joint**>self.marked_memory.reserve(self.count * sizeof(Joint*))
    cdef int i, count = 0, awake = self.body_set.awake
    cdef Joint* joint
    for i in range(self.count):
        joint = marked[count] = self.active[i]
        count += (
            (joint.a < awake and mark_of(self.body_set, joint.a)[0] != 0)
            or (joint.b < awake and mark_of(self.body_set, joint.b)[0] != 0)
        )
    return self.forest.build(marked, count, self.count, self.bodies)


cdef inline void prefetch_joint(Joint** joints, Py_ssize_t i, Py_ssize_t count) noexcept nogil:
    # All of a later one but its rows.
    cdef const Joint* joint = joints[min(i + PREFETCH_DISTANCE, count - 1)]
    prefetch(joint, <char*>joint.rows - <char*>joint)


cdef int check_strain(Joints self, Joint* joint) except -1 nogil:
    cdef double error = error_of(joint)
    cdef double most = min(max(MAX_STRAIN * joint.size, MAX_ERROR / 10), MAX_ERROR)
    if not (joint.strained or error > most / LONG_FACTOR):
        return 0
    build_forest(self)
    cdef const Tree* tree = &self.forest.trees[joint.tree]
    cdef int count = tree.stop - tree.first
    if count > 1:
        most *= max(min(SHORT_TREE / count, 1), 1 / LONG_FACTOR)
    else:
        most = LONE_ERROR
    if (joint.strained or error > most) and self.forest.take_over(joint.tree):
        self.has_batches = False
    return 0


@cython.final
@cython.no_gc_clear
cdef class Joints:
    def __cinit__(self, BodySet body_set not None):
        self.store, self.body_set, self.handles = body_set.store, body_set, []
        self.memory, self.no_collide_memory, self.marked_memory = Scratch(), Scratch(), Scratch()
        self.forest, self.batches = JointForest(), JointBatches()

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

    cdef int prepare(self, const Body* bodies, BodyState* states, double step) except -1 nogil:
        cdef bint may_be_exact = self.body_set.env.exact_joints
        cdef Py_ssize_t i
        self.bodies, self.has_forest, self.has_batches = bodies, False, False
        for i in range(self.count):
            prefetch_joint(self.active, i, self.count)
            prepare_joint(self.active[i], bodies, states, step, self.body_set.env.nominal_step)
            if may_be_exact:
                measure_joint(self.active[i])
        return 0 if may_be_exact else self.batches.build(self.active, self.count, bodies, True)

    cdef int warm_start(self) except -1 nogil:
        cdef Py_ssize_t i
        if not self.body_set.env.exact_joints:
            self.batches.warm_start()
            return 0
        if self.has_forest:
            self.forest.warm_start()
        for i in range(self.count):
            warm_start_joint(self.active[i])
        for i in range(self.count):
            if not self.active[i].is_exact:
                check_strain(self, self.active[i])
        if not self.has_batches:
            self.batches.build(self.active, self.count, self.bodies, False)
            self.has_batches = True
        return 0

    cdef void solve(self, bint use_bias) noexcept nogil:
        for _ in range(ITERATIONS):
            self.batches.solve(use_bias)
        self.solve_exactly(use_bias)

    cdef void solve_exactly(self, bint use_bias) noexcept nogil:
        if self.has_forest:
            self.forest.solve(use_bias)

    cdef void measure(self) noexcept nogil:
        cdef Py_ssize_t i
        if not self.body_set.env.exact_joints:
            self.batches.measure()
            return
        for i in range(self.count):
            measure_joint(self.active[i])
        if self.has_forest:
            self.forest.measure()

    cdef void finish(self) noexcept nogil:
        self.batches.finish()

    cdef int follow_pushes(self, const BodyState* pushes) except -1 nogil:
        cdef Py_ssize_t i
        if self.count and self.body_set.has_copies and not self.has_forest:
            build_marked_forest(self)
            self.forest.follow_pushes(pushes)
            return 0
        for i in range(self.count):
            if (
                is_moving(&pushes[self.bodies[self.active[i].a].solver_index])
                or is_moving(&pushes[self.bodies[self.active[i].b].solver_index])
            ):
                build_forest(self)
                self.forest.follow_pushes(pushes)
                break
        return 0

    cdef uint64_t digest(self) except? 0:
        cdef uint64_t total = 0
        cdef const JointDef* terms
        cdef const double* number
        cdef JointHandle handle
        cdef int i
        for handle in self.handles:
            if not is_joint_alive(handle):
                continue
            terms = &handle.joint.terms
            total += 2 * terms.kind + terms.collide + 16 * handle.joint.strained
            total = mix(mix(total, handle.joint.first), handle.joint.second)
            number = &terms.anchor_a[0]
            while number <= &terms.damping_ratio:
                total, number = mix_real(total, number[0]), number + 1
            for i in range(IMPULSES):
                total = mix_real(total, handle.joint.impulses[i])
        return total
