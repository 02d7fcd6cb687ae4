# cython: nonecheck=True
"""A scanline rasteriser with the non-zero rule. Coverage is exact across, and sampled down."""

cimport cython
from libc.math cimport INFINITY, M_PI, ceil, cos, fabs, sin, sqrt
from libc.stdint cimport uint32_t
from libc.stdlib cimport qsort
from libc.string cimport memcmp, memset

from glengine._ext.core.memory cimport Borrowed, Scratch, clamp_floor
from glengine._ext.render.compositor cimport NativeCompositor
from glengine._ext.vec2 cimport Pair

cdef enum:
    LINES = 16  # scanlines in a row of pixels
    USUAL_WORK = 4_000_000  # samples. A shape that needs more gets fewer scanlines.
    MAX_WORK = 20_000_000  # samples, with one scanline in a row
    MAX_EDGES = 2_000_000
    MAX_CHORDS = 1024  # in a circle
    BLOCK = 32  # pixels that are skipped at once where nothing changes

cdef double SAG = 0.03  # pixels between an arc and its chords
cdef float TOLERANCE = 1 / 512.0  # of the values along a span

SPAN_SIZE = sizeof(Span)


cdef struct Edge:
    double x         # on the current scanline
    double top_x, step
    int top, bottom  # its first scanline, and the one after its last
    int winding


cdef int by_top(const void* a, const void* b) noexcept nogil:
    return (<const Edge*>a).top - (<const Edge*>b).top


cdef int by_x(const void* a, const void* b) noexcept nogil:
    return ((<const Edge*>a).x > (<const Edge*>b).x) - ((<const Edge*>a).x < (<const Edge*>b).x)


cdef void sort_across(Edge* edges, Py_ssize_t count) noexcept nogil:
    # An insertion sort, since the order seldom changes between scanlines.
    cdef Py_ssize_t i, j, moves = 0
    cdef Edge edge
    for i in range(1, count):
        if edges[i - 1].x > edges[i].x:
            edge, j = edges[i], i
            while j and edges[j - 1].x > edge.x:
                edges[j] = edges[j - 1]
                j -= 1
            edges[j] = edge
            moves += i - j
            if moves > 32 * count:
                qsort(edges, count, sizeof(Edge), by_x)
                return


cdef inline bint is_level(const float* values) noexcept nogil:
    # Whether the BLOCK values after the first are the same as it.
    return values[0] == values[BLOCK] and not memcmp(values, values + 1, BLOCK * sizeof(float))


cdef void accumulate(float* values, int count) noexcept nogil:
    cdef float total = 0
    cdef int i, x = 0
    while x < count:
        if x + BLOCK < count and values[x] == 0 and is_level(values + x):
            for i in range(BLOCK):
                values[x + i] = total
        else:
            for i in range(min(BLOCK, count - x)):
                total += values[x + i]
                values[x + i] = total
        x += BLOCK


cdef inline bint is_near(float a, float b) noexcept nogil:
    return -TOLERANCE <= a - b <= TOLERANCE


@cython.final
cdef class Rasteriser:
    """Call `begin`, give it contours, and `fill` them."""

    def __cinit__(self):
        self.edges, self.active, self.row, self.spans = Scratch(), Scratch(), Scratch(), Scratch()

    def begin(self, NativeCompositor compositor not None, int width, int height):
        """Start a shape in the compositor's view, on a target of that many pixels."""
        cdef const float* view = compositor.drawer.uniforms.view
        self.width, self.height = min(max(width, 0), 1 << 16), min(max(height, 0), 1 << 16)
        cdef double x = self.width / 2.0, y = self.height / 2.0
        self.across, self.down = Pair(view[0] * x, view[1] * y), Pair(view[2] * x, view[3] * y)
        self.offset = Pair((view[4] + 1.0) * x, (view[5] + 1.0) * y)
        self.origin = Pair(compositor.batch.view.x, compositor.batch.view.y)
        self.scale = sqrt(fabs(self.across.x * self.down.y - self.across.y * self.down.x))
        self.edge_count = self.span_count = self.last_row = self.is_open = 0
        self.left, self.right, self.work = INFINITY, -INFINITY, 0
        self.u[:] = [0, 0, 0]
        self.v[:] = [0, 0, 0]

    def set_ramp(self, double x, double y, double ux, double uy, double vx, double vy):
        """The gradient's coordinates are a point's offset from (x, y), dotted with two axes."""
        cdef Pair a = self.across, d = self.down, at = self.to_pixels(x, y)
        cdef double area = a.x * d.y - a.y * d.x
        if area:
            self.u[0], self.u[1] = (ux * d.y - uy * a.y) / area, (uy * a.x - ux * d.x) / area
            self.v[0], self.v[1] = (vx * d.y - vy * a.y) / area, (vy * a.x - vx * d.x) / area
            self.u[2] = self.u[0] * (0.5 - at.x) + self.u[1] * (0.5 - at.y)
            self.v[2] = self.v[0] * (0.5 - at.x) + self.v[1] * (0.5 - at.y)

    def polygon(self, points):
        """Add a contour of float64 pairs."""
        cdef Borrowed pinned = Borrowed(points, 16)
        cdef const Pair* corners = <const Pair*>pinned.data
        cdef Py_ssize_t i
        for i in range(pinned.count):
            self.line_to(corners[i].x, corners[i].y)
        self.close()

    cdef Pair to_pixels(self, double x, double y) noexcept:
        x, y = x - self.origin.x, y - self.origin.y
        return Pair(
            x * self.across.x + y * self.down.x + self.offset.x,
            x * self.across.y + y * self.down.y + self.offset.y,
        )

    cdef int line_to(self, double x, double y) except -1:
        cdef Pair at = self.to_pixels(x, y)
        if self.is_open:
            self.add_edge(self.pen, at)
        else:
            self.start, self.is_open = at, True
        self.pen = at
        return 0

    cpdef int arc(self, double x, double y, double radius, double start, double sweep) except -1:
        cdef double per_turn = min(M_PI * sqrt(fabs(radius) * self.scale / (2 * SAG)), MAX_CHORDS)
        cdef double angle
        cdef int i, chords = clamp_floor(fabs(sweep) / (2 * M_PI) * per_turn, 0, MAX_CHORDS) + 1
        for i in range(chords + 1):
            angle = start + sweep * i / chords
            self.line_to(x + radius * cos(angle), y + radius * sin(angle))
        return 0

    cpdef int close(self) except -1:
        if self.is_open:
            self.is_open = False
            self.add_edge(self.pen, self.start)
        return 0

    cdef int add_edge(self, Pair a, Pair b) except -1:
        cdef Edge edge
        edge.winding = 1 if a.y < b.y else -1
        if edge.winding < 0:
            a, b = b, a
        edge.top = clamp_floor(ceil(a.y * LINES - 0.5), 0, self.height * LINES)
        edge.bottom = clamp_floor(ceil(b.y * LINES - 0.5), 0, self.height * LINES)
        if edge.top >= edge.bottom:
            return 0
        edge.step = (b.x - a.x) / ((b.y - a.y) * LINES)
        edge.x = edge.top_x = a.x + (edge.top + 0.5 - a.y * LINES) * edge.step
        self.left, self.right = min(self.left, a.x, b.x), max(self.right, a.x, b.x)
        self.work += edge.bottom - edge.top
        if self.edge_count == MAX_EDGES or self.work / LINES > MAX_WORK:
            raise ValueError("this shape is too intricate to draw: give it fewer points")
        (<Edge*>self.edges.reserve((self.edge_count + 1) * sizeof(Edge)))[self.edge_count] = edge
        self.edge_count += 1
        return 0

    def fill(self, uint32_t first, uint32_t last):
        """The bytes of the spans inside the contours, with the colours of a gradient's ends."""
        self.close()
        self.first, self.last = first, last
        if not self.edge_count or self.right <= 0 or self.left >= self.width:
            return b""
        cdef Edge* edges = <Edge*>self.edges.data
        cdef Edge* active = <Edge*>self.active.reserve(self.edge_count * sizeof(Edge))
        cdef float* row = <float*>self.row.reserve((self.width + 2) * sizeof(float))
        memset(row, 0, (self.width + 2) * sizeof(float))
        qsort(edges, self.edge_count, sizeof(Edge), by_top)
        cdef int stride = 1, y = edges[0].top // LINES, n, line, winding, x, low, high
        while stride < LINES and self.work > USUAL_WORK * stride:
            stride *= 2
        cdef float weight = <float>stride / LINES, change, part
        cdef Py_ssize_t i, kept, count = 0, taken = 0
        cdef double at
        while y < self.height and (count or taken < self.edge_count):
            low, high = self.width, 0
            for n in range(LINES // stride):
                line = y * LINES + n * stride + stride // 2
                while taken < self.edge_count and edges[taken].top <= line:
                    active[count] = edges[taken]
                    count, taken = count + 1, taken + 1
                kept = 0
                for i in range(count):
                    if active[i].bottom > line:
                        at = active[i].top_x + (line - active[i].top) * active[i].step
                        if kept != i:
                            active[kept] = active[i]
                        active[kept].x = min(at, self.width) if at > 0 else 0
                        kept += 1
                count, winding = kept, 0
                sort_across(active, count)
                # `row` gets the changes of coverage from each pixel to the next.
                for i in range(count):
                    change = weight * ((winding + active[i].winding != 0) - (winding != 0))
                    winding += active[i].winding
                    if change:
                        x = <int>active[i].x
                        part = change * <float>(active[i].x - x)
                        row[x] += change - part
                        row[x + 1] += part
                        low, high = min(low, x), max(high, x + 2)
            if low < high:
                accumulate(row + low, high - low)
                self.add_row(y, low, min(high, self.width), row, NULL)
                memset(row + low, 0, (high - low) * sizeof(float))
            y += 1
        return self.take_spans()

    cdef int add_row(self, int y, int x, int stop, const float* cover, const float* ramp) except -1:
        cdef Span span
        cdef int n
        cdef Py_ssize_t begun = self.span_count
        span.y, span.height, span.first, span.last = y, 1, self.first, self.last
        span.u_rise, span.v_rise = self.u[1], self.v[1]
        span.u_step, span.v_step = self.u[0], self.v[0]
        while x < stop:
            if cover[x] <= TOLERANCE:
                x += BLOCK if x + BLOCK < stop and is_level(cover + x) else 1
                continue
            span.x, span.cover, span.cover_step = x, cover[x], 0
            span.u = ramp[x] if ramp else self.u[0] * x + self.u[1] * y + self.u[2]
            span.v = self.v[0] * x + self.v[1] * y + self.v[2]
            if x + 1 < stop:
                span.cover_step = cover[x + 1] - cover[x]
                if ramp:
                    span.u_step = ramp[x + 1] - ramp[x]
            n = 1
            while not ramp and x + n + BLOCK <= stop and is_level(cover + x + n - 1):
                n += BLOCK
            while (
                x + n < stop and is_near(cover[x + n], span.cover + n * span.cover_step)
                and (not ramp or is_near(ramp[x + n], span.u + n * span.u_step))
            ):
                n += 1
            span.length, x = n, x + n
            self.span_count += 1
            (<Span*>self.spans.reserve(self.span_count * sizeof(Span)))[self.span_count - 1] = span
        if not ramp:
            self.merge_rows(begun)
        return 0

    cdef void merge_rows(self, Py_ssize_t begun) noexcept:
        # GPUs shade pixels in blocks, so tall spans cost less than as many thin ones.
        cdef Span* old = <Span*>self.spans.data + self.last_row
        cdef Span* new = <Span*>self.spans.data + begun
        cdef Py_ssize_t i, count = self.span_count - begun
        cdef bint is_alike = count == begun - self.last_row
        for i in range(count):
            is_alike = is_alike and (
                old[i].y + old[i].height == new[i].y
                and old[i].x == new[i].x and old[i].length == new[i].length
                and old[i].cover == new[i].cover and old[i].cover_step == new[i].cover_step
            )
        if is_alike:
            for i in range(count):
                old[i].height += 1
            self.span_count = begun
        else:
            self.last_row = begun

    cdef bytes take_spans(self):
        cdef Py_ssize_t size = self.span_count * sizeof(Span)
        self.edge_count = self.span_count = self.last_row = 0
        return (<const char*>self.spans.data)[:size] if size else b""
