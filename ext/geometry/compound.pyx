"""Shapes made of convex parts, with their mass and a tree to find the parts by."""

cimport cython
from libc.math cimport M_PI, sqrt
from libc.string cimport memcpy

from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.core.rng cimport mix_real
from glengine._ext.geometry.aabb_tree cimport Node, build_tree
from glengine._ext.geometry.convex cimport (
    MAX_CORNERS,
    Convex,
    DistanceResult,
    convex_aabb,
    is_segment,
    make_circle,
    next_corner,
    point_distance,
)


cdef struct MassData:
    double area, x, y
    double inertia  # about (x, y), for a density of 1


cdef object UNFILLED = object()  # in place of the parts, from `shape_of`


cdef int read_convex(tuple corners, double radius, int seams, Convex* convex) except -1:
    cdef int i
    if not 1 <= len(corners) <= MAX_CORNERS:
        raise ValueError(f"a convex part has 1 to {<int>MAX_CORNERS} corners, not {len(corners)}")
    make_circle(0, 0, radius, convex)
    if len(corners) == 2:
        corners = corners + corners[::-1]
    convex.count, convex.seams = len(corners), seams
    for i in range(convex.count):
        convex.x[i], convex.y[i] = corners[i]
    return 0


cdef void set_normals(Convex* convex) noexcept nogil:
    cdef double x, y, length
    cdef int i, end
    for i in range(convex.count):
        end = next_corner(convex, i)
        x, y = convex.x[end] - convex.x[i], convex.y[end] - convex.y[i]
        length = sqrt(x * x + y * y)
        if length > 0:
            convex.normal_x[i], convex.normal_y[i] = y / length, (0 - x) / length
        elif i:  # the end of a segment
            convex.normal_x[i], convex.normal_y[i] = (
                0 - convex.normal_y[i - 1], convex.normal_x[i - 1]
            )


cdef MassData polygon_mass(const Convex* convex) noexcept nogil:
    cdef MassData mass = MassData(0, 0, 0, 0)
    cdef double ux, uy, vx, vy, area
    cdef int i
    for i in range(1, convex.count - 1):  # a fan of triangles from the first corner
        ux, uy = convex.x[i] - convex.x[0], convex.y[i] - convex.y[0]
        vx, vy = convex.x[i + 1] - convex.x[0], convex.y[i + 1] - convex.y[0]
        area = (ux * vy - uy * vx) / 2
        mass.area += area
        mass.x += area * (ux + vx) / 3
        mass.y += area * (uy + vy) / 3
        mass.inertia += area * (ux * ux + ux * vx + vx * vx + uy * uy + uy * vy + vy * vy) / 6
    mass.area = max(mass.area, 1e-30)
    ux, uy = mass.x / mass.area, mass.y / mass.area
    mass.inertia = max(mass.inertia - mass.area * (ux * ux + uy * uy), 0)
    mass.x, mass.y = convex.x[0] + ux, convex.y[0] + uy
    return mass


cdef MassData convex_mass(const Convex* convex) noexcept nogil:
    if convex.count > 1 and not is_segment(convex):
        return polygon_mass(convex)
    cdef int end = next_corner(convex, 0)
    cdef double x = convex.x[end] - convex.x[0], y = convex.y[end] - convex.y[0]
    cdef double length = sqrt(x * x + y * y), r = convex.radius
    cdef double ends = M_PI * r * r, bar = length * (2 * r if r > 0 else 1)  # a line weighs as 1 px
    return MassData(
        ends + bar, convex.x[0] + x / 2, convex.y[0] + y / 2,
        bar * (length * length + 4 * r * r) / 12
        + ends * (r * r / 2 + length * length / 4 + length * 4 * r / (3 * M_PI)),
    )


cdef void compute_mass(Compound* compound) noexcept nogil:
    cdef const Convex* convex
    cdef MassData mass
    cdef DistanceResult gap
    cdef double x, y
    cdef int i, j
    compound.inner_radius = -1
    for i in range(compound.count):
        mass = convex_mass(&compound.parts[i])
        compound.area += mass.area
        compound.centre_x += mass.x * mass.area
        compound.centre_y += mass.y * mass.area
        point_distance(&compound.parts[i], mass.x, mass.y, &gap)
        if -gap.distance > compound.inner_radius:
            compound.inner_x, compound.inner_y = mass.x, mass.y
            compound.inner_radius = max(-gap.distance, 0)
    compound.area = max(compound.area, 1e-30)
    compound.centre_x /= compound.area
    compound.centre_y /= compound.area
    for i in range(compound.count):
        convex = &compound.parts[i]
        mass = convex_mass(convex)
        x, y = mass.x - compound.centre_x, mass.y - compound.centre_y
        compound.unit_inertia += (mass.inertia + mass.area * (x * x + y * y)) / compound.area
        for j in range(convex.count):
            x, y = convex.x[j] - compound.centre_x, convex.y[j] - compound.centre_y
            compound.max_extent = max(sqrt(x * x + y * y) + convex.radius, compound.max_extent)


cdef int allocate(CompoundShape shape, int count) except -1:
    if count == 0:
        raise ValueError("a shape needs at least one part")
    shape.memory = Block(count * (sizeof(Convex) + 2 * sizeof(Node)))
    shape.compound.count, shape.compound.parts = count, <Convex*>shape.memory.data
    shape.compound.tree = <Node*>(shape.compound.parts + count)
    return 0


cdef int complete(Compound* compound) except -1:
    # From the corners of its parts.
    cdef Block spare = Block(compound.count * sizeof(Node))
    cdef Node* leaves = <Node*>spare.data
    cdef Convex* convex
    cdef int i, j
    for i in range(compound.count):
        convex = &compound.parts[i]
        set_normals(convex)
        leaves[i] = Node(convex_aabb(convex), i, 0)
        compound.digest = mix_real(compound.digest, convex.radius)
        for j in range(convex.count):
            compound.digest = mix_real(mix_real(compound.digest, convex.x[j]), convex.y[j])
    build_tree(leaves, compound.count, compound.tree)
    compound.aabb = compound.tree[0].aabb
    compute_mass(compound)
    return 0


cdef CompoundShape shape_of(const Convex* parts, int count):
    cdef CompoundShape shape = CompoundShape(UNFILLED)
    allocate(shape, count)
    memcpy(shape.compound.parts, parts, count * sizeof(Convex))
    complete(&shape.compound)
    return shape


@cython.final
cdef class CompoundShape:
    """Made from convex parts, each (corners, radius, seams). Two corners are a segment."""

    def __cinit__(self, parts not None):
        cdef int i
        if parts is UNFILLED:
            return
        allocate(self, len(<tuple?>parts))
        for i in range(self.compound.count):
            corners, radius, seams = (<tuple>parts)[i]
            read_convex(corners, radius, seams, &self.compound.parts[i])
        complete(&self.compound)

    @property
    def parts(self):
        """In the form that makes one, but that a segment has each of its ends twice."""
        cdef const Convex* convex
        cdef list parts = []
        cdef int i, j
        for i in range(self.compound.count):
            convex = &self.compound.parts[i]
            corners = tuple([(convex.x[j], convex.y[j]) for j in range(convex.count)])
            parts.append((corners, convex.radius, convex.seams))
        return tuple(parts)

    @property
    def half_size(self):
        """Of the smallest upright box about the origin that holds it."""
        aabb = self.compound.aabb
        return max(-aabb.left, aabb.right, 1e-9), max(-aabb.top, aabb.bottom, 1e-9)


@cython.final
cdef class Library:
    def __cinit__(self):
        self.memory = Scratch()
        self.shapes, self.owners, self.free, self.numbers = [None], [None], [], {}
        self.compounds = CompoundArray(<const Compound**>self.memory.reserve(sizeof(void*)), 1)
        self.compounds.items[0] = NULL

    def __len__(self):
        return len(self.numbers)

    cdef Py_ssize_t number_of(self, object shape) except -1:
        known = self.numbers.get(shape)
        if known is not None:
            return known
        cdef CompoundShape owner = <CompoundShape?>shape._compound
        if not self.free:
            self.compounds.items = <const Compound**>self.memory.reserve(
                (self.compounds.count + 1) * sizeof(void*)
            )
            self.compounds.items[self.compounds.count] = NULL
            self.shapes.append(None)
            self.owners.append(None)
            self.free.append(self.compounds.count)
            self.compounds.count += 1
        cdef Py_ssize_t number = self.free.pop()
        self.shapes[number], self.owners[number] = shape, owner
        self.compounds.items[number] = &owner.compound
        self.numbers[shape] = number
        return number

    cdef bint needs_pruning(self) noexcept:
        return len(self.numbers) > 2 * self.kept + 64

    cdef int keep_only(self, const char* used) except -1:
        cdef Py_ssize_t number
        for number in range(self.compounds.count - 1, 0, -1):
            if self.compounds.items[number] != NULL and not used[number]:
                self.compounds.items[number] = NULL
                self.numbers.pop(self.shapes[number], None)
                self.shapes[number] = self.owners[number] = None
                self.free.append(number)
        self.kept = len(self.numbers)
        return 0
