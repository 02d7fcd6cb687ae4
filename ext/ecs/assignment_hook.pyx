# cython: binding=True
"""A `__setattr__` that reports each new name, and how busy it is."""

from cpython.object cimport PyObject_GenericSetAttr

cdef enum:
    WINDOW = 64  # assignments between two calls of `on_window`


def make_hook(owner, on_new_name, on_window):
    """For the class `owner`, whose bases have no `__setattr__` but `object`'s and such hooks."""
    cdef set seen = set()
    cdef int count = 0

    def hook(entity, name, value):
        nonlocal count
        count += 1
        if count == WINDOW:
            count = 0
            on_window(entity)
        if type(entity) is not owner:  # a subclass, which may have a mixin's hook after this one
            super(owner, entity).__setattr__(name, value)
            return
        if name not in seen:
            on_new_name(owner, name)
            seen.add(name)
        PyObject_GenericSetAttr(entity, name, value)

    return hook
