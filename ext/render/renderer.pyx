# cython: nonecheck=True
"""Draws layers and their entities. What else a layer has is left to the Python subclass."""

from libc.stdint cimport uint32_t

from glengine._ext.ecs.store cimport Store
from glengine._ext.render.batch cimport Regions
from glengine._ext.render.camera cimport Pose, new_pose
from glengine._ext.render.compositor cimport NativeCompositor
from glengine._ext.vec2 cimport Vec2

from weakref import ref

from glengine._ext.render.sprite_packer import has_draw_orders, pack_sprites


cdef class NativeRenderer(NativeCompositor):
    """Its subclass has `plain_layer`, `gpu_blends`, and the other methods that are called here."""

    cdef dict regions  # by weak references to worlds and tilesets
    cdef object made_sorter  # from the first layer that is sorted

    def __cinit__(self):
        self.regions = {}

    def regions_of(self, owner):
        """Where the images of a world or a tileset are in the atlas."""
        found = self.regions.get(ref(owner))
        if found is None:
            self.regions = {key: kept for key, kept in self.regions.items() if key() is not None}
            found = self.regions[ref(owner)] = Regions()
        return found

    @property
    def sorter(self):
        if self.made_sorter is None:
            from glengine._ext.render.sprite_sorter import SpriteSorter

            self.made_sorter = SpriteSorter()
            self.caches.append(self.made_sorter)
        return self.made_sorter

    def locator(self, Store store not None, load):
        """The function that a world's Regions look its images up with."""
        def locate(name):
            cdef object names = store.names
            image = load(names[name])
            x, y = getattr(image, "pivot", (0.5, 0.5))  # a render target has none
            return *self.atlas.locate(image), 0.5 - x, 0.5 - y, 0, 0

        return locate

    def begin(self, target, background, layers=(), int offscreen_count=0):
        """Start a frame of those layers. It pushes offscreen targets for the caller to pop."""
        if self.atlas.release_unused():
            self.regions.clear()
        self.start(target)
        cdef bint has_base = self.resolution < 1 or self.reads_back(layers)  # which `end` pops
        if offscreen_count or has_base:
            self.clear((0, 0, 0, 255 * (self.read_color(background, "background") >> 24 == 255)))
        if has_base:
            self.push_offscreen(self.resolution)
        for _ in range(offscreen_count):
            self.push_offscreen()
        self.clear(background)

    def end(self):
        if len(self.targets) > 1:
            self.pop_offscreen()
        self.batch.flush()

    def reads_back(self, layers):
        """Whether they have to be drawn offscreen, since a blend reads what is beneath."""
        for layer in layers:
            if layer.blend not in self.gpu_blends and layer.visible:
                return True
        return False

    def draw_layers(self, layers, Pose camera not None, world, Store store not None, lag, load):
        """Those that are visible, as a camera sees them."""
        cdef Vec2 parallax, shift
        cdef Pose pose
        camera = self.snapped(camera)  # first, so that all layers move together
        for layer in layers:
            if not layer.visible:
                continue
            parallax, shift = layer.parallax, layer.position
            if parallax.x == 1 and parallax.y == 1:
                pose = new_pose(camera.x - shift.x, camera.y - shift.y, camera.zoom, camera.angle)
            else:
                shift, is_fixed = self.parallax_center(layer, camera)
                pose = new_pose(shift.x, shift.y, camera.zoom, camera.angle)
                if is_fixed:
                    pose.zoom, pose.angle = 1, 0
            self.draw_one(layer, pose, world, store, lag, load)

    def draw_layer(self, layer, Pose pose not None, world, Store store not None, lag, load):
        """Look at a point of a layer, and draw all that is on it as it asks."""
        self.draw_one(layer, pose, world, store, lag, load)

    cdef int draw_one(self, layer, Pose pose, world, Store store, lag, load) except -1:
        cdef bint is_plain = type(layer) is self.plain_layer
        cdef uint32_t tint = self.read_color(layer.tint, "tint")
        blend, size = None, layer.size
        if not (is_plain and layer.shader is None and layer.blend == "normal"):
            blend = self.offscreen_blend(layer)
        if blend is not None:
            self.push_offscreen()
        if tint != 0xFFFFFFFFU:
            self.batch.flush()
            self.drawer.set_tint(tuple([part / 255 for part in layer.tint]))
        self.use_view(pose)
        if size is not None:
            self.clip(self.area_of(size, self.view))
        held = store.hold()
        try:
            if not is_plain:
                self.draw_own(layer, world, lag)
            code = store.code_of(layer.name)
            if code is not None:
                self.draw_entities(layer, code, self.regions_of(world), store, lag, load)
        finally:
            store.release(held)
        if size is not None:
            self.clip(self.target.area)
        if tint != 0xFFFFFFFFU:
            self.batch.flush()
            self.drawer.set_tint(None)
        if blend is not None:
            self.pop_offscreen(layer.shader, blend, time=world.time)
        return 0

    cdef int draw_entities(self, layer, code, regions, Store store, lag, load) except -1:
        opacity, locate = layer.opacity, self.locator(store, load)

        def draw_static(table, version):
            self.draw_static(store, code, regions, locate, opacity, table, version)

        cdef bint y_sort = layer.y_sort
        cdef bint is_one_copy = self.made_sorter is not None and self.made_sorter.copy
        if y_sort or is_one_copy or has_draw_orders(store, code):
            sorter, layers = self.sorter, ((code, opacity, 0, 0, 0xFFFFFFFFU),)
            draws = sorter.start(self.batch)
            sorter.pack(self.batch, draws, store, layers, regions, locate, lag, y_sort)
        else:
            pack_sprites(self.batch, store, code, regions, locate, lag, opacity, draw_static)
        return 0
