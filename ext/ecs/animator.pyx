"""Moves animations on. Which frame that shows is worked out only when it is drawn."""

from libc.stdint cimport uint32_t

from glengine._ext.ecs.clips cimport Clip, ClipArray, clip_at, time_epsilon
from glengine._ext.ecs.columns cimport (
    ANIMATION_SPEED,
    ANIMATION_TIME,
    DEAD,
    IMAGE,
    SLOT,
    Column,
    code,
    mark_changed,
    real,
    reals,
)
from glengine._ext.ecs.store cimport Store, check_thread, id_of
from glengine._ext.ecs.table cimport Table


def animate(Store store not None, double dt):
    """Returns the ids of the entities whose animations have now come to an end."""
    cdef ClipArray clips = store.clips.array
    cdef list ended = []
    cdef const Clip* clip
    cdef Column* columns
    cdef Table table
    cdef Py_ssize_t row
    cdef uint32_t slot
    cdef double before, time, step
    cdef bint advanced
    check_thread(store)
    for table in store.tables if clips.count else ():
        columns, advanced = table.columns, False
        if not (columns[IMAGE].step or clip_at(&clips, code(&columns[IMAGE], 0))):
            continue
        for row in range(table.count):
            clip = clip_at(&clips, code(&columns[IMAGE], row))
            if clip == NULL:
                continue
            if not columns[ANIMATION_TIME].step:
                table.spread(ANIMATION_TIME)
            before = real(&columns[ANIMATION_TIME], row)
            step = real(&columns[ANIMATION_SPEED], row) * dt
            time = min(max(before + step, -1e12), 1e12)
            if clip.seconds < 1e300:
                if step > 0 and time > clip.seconds - time_epsilon():
                    time = clip.seconds
                elif step < 0 and time < time_epsilon():
                    time = 0
                slot = code(&columns[SLOT], row)
                if time != before and time == (clip.seconds if step > 0 else 0) and slot != DEAD:
                    ended.append(id_of(store.slots, slot))
            if time != before:
                reals(&columns[ANIMATION_TIME], row)[0], advanced = time, True
        if advanced:
            mark_changed(&columns[ANIMATION_TIME])
    return ended
