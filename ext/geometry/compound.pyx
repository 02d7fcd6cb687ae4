"""Shapes made of convex pieces, with their mass and a tree to find the pieces by."""

cimport cython
from libc.math cimport M_PI, sqrt

from glengine._ext.core.memory cimport Block, Scratch
from glengine._ext.core.rng cimport mix_real
from glengine._ext.geometry.aabb_tree cimport Node, grow_tree
from glengine._ext.geometry.convex cimport (
    MOST_CORNERS,
    Gap,
    Piece,
    after,
    extent_of,
    gap_to_point,
    is_segment,
    make_circle,
)


cdef struct Mass:
    double area, x, y
    double inertia  # about (x, y), for a density of 1


cdef int read_piece(tuple corners, double radius, int seams, Piece* piece) except -1:
    cdef int i, end
    cdef double x, y, length
    if not 1 <= len(corners) <= MOST_CORNERS:
        raise ValueError(f"a piece has 1 to {<int>MOST_CORNERS} corners, not {len(corners)}")
    make_circle(0, 0, radius, piece)
    if len(corners) == 2:
        corners = corners + corners[::-1]
    piece.count, piece.seams = len(corners), seams
    for i in range(piece.count):
        piece.x[i], piece.y[i] = corners[i]
    for i in range(piece.count):
        end = after(piece, i)
        x, y = piece.x[end] - piece.x[i], piece.y[end] - piece.y[i]
        length = sqrt(x * x + y * y)
        if length > 0:
            piece.normal_x[i], piece.normal_y[i] = y / length, (0 - x) / length
        elif i:  # the end of a segment
            piece.normal_x[i], piece.normal_y[i] = 0 - piece.normal_y[i - 1], piece.normal_x[i - 1]
    return 0


cdef Mass weigh_polygon(const Piece* piece) noexcept nogil:
    cdef Mass mass = Mass(0, 0, 0, 0)
    cdef double ux, uy, vx, vy, area
    cdef int i
    for i in range(1, piece.count - 1):  # a fan of triangles from the first corner
        ux, uy = piece.x[i] - piece.x[0], piece.y[i] - piece.y[0]
        vx, vy = piece.x[i + 1] - piece.x[0], piece.y[i + 1] - piece.y[0]
        area = (ux * vy - uy * vx) / 2
        mass.area += area
        mass.x += area * (ux + vx) / 3
        mass.y += area * (uy + vy) / 3
        mass.inertia += area * (ux * ux + ux * vx + vx * vx + uy * uy + uy * vy + vy * vy) / 6
    mass.area = max(mass.area, 1e-30)
    ux, uy = mass.x / mass.area, mass.y / mass.area
    mass.inertia = max(mass.inertia - mass.area * (ux * ux + uy * uy), 0)
    mass.x, mass.y = piece.x[0] + ux, piece.y[0] + uy
    return mass


cdef Mass weigh(const Piece* piece) noexcept nogil:
    if piece.count > 1 and not is_segment(piece):
        return weigh_polygon(piece)
    cdef int end = after(piece, 0)
    cdef double x = piece.x[end] - piece.x[0], y = piece.y[end] - piece.y[0]
    cdef double length = sqrt(x * x + y * y), r = piece.radius
    cdef double ends = M_PI * r * r, bar = length * (2 * r if r > 0 else 1)  # a line weighs as 1 px
    return Mass(
        ends + bar, piece.x[0] + x / 2, piece.y[0] + y / 2,
        bar * (length * length + 4 * r * r) / 12
        + ends * (r * r / 2 + length * length / 4 + length * 4 * r / (3 * M_PI)),
    )


cdef void weigh_all(Figure* figure) noexcept nogil:
    cdef const Piece* piece
    cdef Mass mass
    cdef Gap gap
    cdef double x, y
    cdef int i, j
    figure.inner_radius = -1
    for i in range(figure.count):
        mass = weigh(&figure.pieces[i])
        figure.area += mass.area
        figure.centre_x += mass.x * mass.area
        figure.centre_y += mass.y * mass.area
        gap_to_point(&figure.pieces[i], mass.x, mass.y, &gap)
        if -gap.distance > figure.inner_radius:
            figure.inner_x, figure.inner_y = mass.x, mass.y
            figure.inner_radius = max(-gap.distance, 0)
    figure.area = max(figure.area, 1e-30)
    figure.centre_x /= figure.area
    figure.centre_y /= figure.area
    for i in range(figure.count):
        piece = &figure.pieces[i]
        mass = weigh(piece)
        x, y = mass.x - figure.centre_x, mass.y - figure.centre_y
        figure.gyration += (mass.inertia + mass.area * (x * x + y * y)) / figure.area
        for j in range(piece.count):
            x, y = piece.x[j] - figure.centre_x, piece.y[j] - figure.centre_y
            figure.reach = max(sqrt(x * x + y * y) + piece.radius, figure.reach)


@cython.final
cdef class Mould:
    """Made from pieces, each (corners, radius, seams). Two corners are a segment."""

    def __cinit__(self, tuple pieces not None):
        cdef int i, j, count = len(pieces)
        if count == 0:
            raise ValueError("a shape needs at least one piece")
        self.memory = Block(count * (sizeof(Piece) + 2 * sizeof(Node)))
        cdef Block spare = Block(count * sizeof(Node))
        cdef Node* leaves = <Node*>spare.data
        cdef Figure* figure = &self.figure
        cdef Piece* piece
        figure.count, figure.pieces = count, <Piece*>self.memory.data
        figure.tree = <Node*>(figure.pieces + count)
        for i in range(count):
            piece = &figure.pieces[i]
            corners, radius, seams = pieces[i]
            read_piece(corners, radius, seams, piece)
            leaves[i] = Node(extent_of(piece), i, 0)
            figure.digest = mix_real(figure.digest, piece.radius)
            for j in range(piece.count):
                figure.digest = mix_real(mix_real(figure.digest, piece.x[j]), piece.y[j])
        grow_tree(leaves, count, figure.tree)
        weigh_all(figure)

    @property
    def half_size(self):
        """Of the smallest upright box about the origin that holds it."""
        extent = self.figure.tree[0].extent
        return max(-extent.left, extent.right, 1e-9), max(-extent.top, extent.bottom, 1e-9)


@cython.final
cdef class Library:
    def __cinit__(self):
        self.memory = Scratch()
        self.shapes, self.moulds, self.free, self.numbers = [None], [None], [], {}
        self.shelf = Shelf(<const Figure**>self.memory.reserve(sizeof(void*)), 1)
        self.shelf.figures[0] = NULL

    def __len__(self):
        return len(self.numbers)

    cdef Py_ssize_t number_of(self, object shape) except -1:
        known = self.numbers.get(shape)
        if known is not None:
            return known
        cdef Mould mould = <Mould?>shape._mould
        if not self.free:
            self.shelf.figures = <const Figure**>self.memory.reserve(
                (self.shelf.count + 1) * sizeof(void*)
            )
            self.shelf.figures[self.shelf.count] = NULL
            self.shapes.append(None)
            self.moulds.append(None)
            self.free.append(self.shelf.count)
            self.shelf.count += 1
        cdef Py_ssize_t number = self.free.pop()
        self.shapes[number], self.moulds[number] = shape, mould
        self.shelf.figures[number] = &mould.figure
        self.numbers[shape] = number
        return number

    cdef bint is_cluttered(self) noexcept:
        return len(self.numbers) > 2 * self.kept + 64

    cdef int keep_only(self, const char* used) except -1:
        cdef Py_ssize_t number
        for number in range(self.shelf.count - 1, 0, -1):
            if self.shelf.figures[number] != NULL and not used[number]:
                self.shelf.figures[number] = NULL
                self.numbers.pop(self.shapes[number], None)
                self.shapes[number] = self.moulds[number] = None
                self.free.append(number)
        self.kept = len(self.numbers)
        return 0
