"""Parts two things whose pieces overlap in ways that cancel out, such as crossed Ls or ragdolls.

An assembly is a body with all that is joined to it. If the deep contacts between two assemblies
push in opposite directions, they all push along the line between the two centres instead.
"""

from libc.math cimport sqrt
from libc.stdint cimport uint32_t, uint64_t
from libc.stdlib cimport qsort

from glengine._ext.core.memory cimport Scratch
from glengine._ext.physics.body cimport Body
from glengine._ext.physics.contact cimport Contact, max_push_speed
from glengine._ext.physics.contact_batch cimport ContactBatch, no_point
from glengine._ext.physics.graph_colouring cimport LANES
from glengine._ext.physics.joint_set cimport Joints
from glengine._ext.physics.overlap_recovery cimport PushJob

cdef enum:
    MAX_COMPARED = 32  # deep contacts of one pair

cdef float TANGLE_DEPTH = 0.1  # px that a contact has to open, to count as deep
cdef double OPPOSITE = -0.3    # the cosine between two normals that cancel out


cdef struct Assembly:
    int root, count
    double x, y  # the sum of its bodies' centres


cdef struct Link:
    # A contact between two assemblies.
    uint64_t pair  # their roots, with the lower one first
    uint32_t contact
    int sign       # -1 if the contact has them the other way round


cdef inline int root_of(Assembly* assemblies, int i) noexcept nogil:
    while assemblies[i].root != i:
        assemblies[i].root = assemblies[assemblies[i].root].root
        i = assemblies[i].root
    return i


cdef void assemble(
    Assembly* assemblies, const Body* bodies, int awake, Joints joints
) noexcept nogil:
    cdef Py_ssize_t i
    cdef int a, b
    for i in range(awake):
        assemblies[i] = Assembly(i, 1, bodies[i].x, bodies[i].y)
    for i in range(joints.count):
        if max(joints.active[i].a, joints.active[i].b) < awake:
            a, b = root_of(assemblies, joints.active[i].a), root_of(assemblies, joints.active[i].b)
            if a != b:
                assemblies[b].root = a
                assemblies[a].count += assemblies[b].count
                assemblies[a].x += assemblies[b].x
                assemblies[a].y += assemblies[b].y


cdef int compare_links(const void* first, const void* second) noexcept nogil:
    cdef const Link* p = <const Link*>first
    cdef const Link* q = <const Link*>second
    if p.pair != q.pair:
        return -1 if p.pair < q.pair else 1
    return (p.contact > q.contact) - (p.contact < q.contact)


cdef inline bint is_deep(const PushJob* job, Py_ssize_t contact) noexcept nogil:
    cdef uint32_t place = job.edges[contact].place, lane = place % LANES
    cdef const ContactBatch* batch = &job.batches[place // LANES]
    return min(batch.base_separation[0][lane], batch.base_separation[1][lane]) < -TANGLE_DEPTH


cdef bint is_tangled(const PushJob* job, const Link* links, Py_ssize_t count) noexcept nogil:
    cdef double[MAX_COMPARED] x, y
    cdef const Contact* c
    cdef int j, deep = 0
    cdef Py_ssize_t i
    for i in range(count):
        if deep < MAX_COMPARED and is_deep(job, links[i].contact):
            c = &job.contacts[links[i].contact]
            x[deep], y[deep] = c.normal_x * links[i].sign, c.normal_y * links[i].sign
            for j in range(deep):
                if x[j] * x[deep] + y[j] * y[deep] < OPPOSITE:
                    return True
            deep += 1
    return False


cdef void redirect(
    const PushJob* job, const Assembly* assemblies, const Link* links, Py_ssize_t count
) noexcept nogil:
    cdef const Assembly* a = &assemblies[links.pair >> 32]
    cdef const Assembly* b = &assemblies[<uint32_t>links.pair]
    cdef double x = b.x / b.count - a.x / a.count, y = b.y / b.count - a.y / a.count
    cdef double distance = sqrt(x * x + y * y)
    cdef ContactBatch* batch
    cdef uint32_t place, lane
    cdef Py_ssize_t i
    cdef int point
    if distance > 1e-9:
        x, y = x / distance, y / distance
    else:
        x, y = job.contacts[links.contact].normal_x, job.contacts[links.contact].normal_y
    for i in range(count):
        place = job.edges[links[i].contact].place
        batch, lane = job.batches + place // LANES, place % LANES
        batch.normal_x[lane], batch.normal_y[lane] = x * links[i].sign, y * links[i].sign
        batch.coupling[lane] = 0
        batch.base_separation[0][lane] = -max_push_speed() * job.dt
        batch.base_separation[1][lane] = no_point()
        for point in range(2):
            batch.rn_a[point][lane] = batch.rn_b[point][lane] = 0
            batch.inverse_normal_mass[point][lane] = 1


cdef int untangle(
    const PushJob* job, Py_ssize_t count, int awake, Joints joints, Scratch memory
) except -1 nogil:
    cdef Link* links = <Link*>memory.reserve(count * sizeof(Link) + awake * sizeof(Assembly))
    cdef Assembly* assemblies = <Assembly*>(links + count)
    cdef Py_ssize_t i, first = 0, listed = 0, deep = 0
    cdef int a, b
    for i in range(count):
        if job.edges[i].a:
            break
    else:  # no two bodies that can move touch
        return 0
    assemble(assemblies, job.bodies, awake, joints)
    for i in range(count):
        if job.edges[i].a:
            a, b = root_of(assemblies, job.contacts[i].a), root_of(assemblies, job.contacts[i].b)
            if a != b:
                links[listed] = Link(<uint64_t>min(a, b) << 32 | max(a, b), i, 1 if a < b else -1)
                listed, deep = listed + 1, deep + is_deep(job, i)
    if deep < 2:
        return 0
    if joints.count:  # without any, each pair's contacts are together already
        qsort(links, listed, sizeof(Link), compare_links)
    for i in range(1, listed + 1):
        if i == listed or links[i].pair != links[first].pair:
            if is_tangled(job, links + first, i - first):
                redirect(job, assemblies, links + first, i - first)
            first = i
    return 0
