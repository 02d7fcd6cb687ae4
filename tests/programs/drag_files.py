"""Drops files on an X11 window, as a file manager would: drag_files.py WINDOW X Y URI..."""

import ctypes as c
import sys

x = c.CDLL("libX11.so.6")
x.XOpenDisplay.restype = c.c_void_p
x.XInternAtom.restype = x.XCreateSimpleWindow.restype = x.XDefaultRootWindow.restype = c.c_ulong
display, word = c.c_void_p(x.XOpenDisplay(None)), c.c_ulong
SELECTION_REQUEST, SELECTION_NOTIFY, CLIENT_MESSAGE = 30, 31, 33
Event = c.c_long * 24  # an XEvent, each of whose fields here takes a word


def atom(name):
    return x.XInternAtom(display, name.encode(), 0)


def send(window, kind, *fields):
    x.XSendEvent(display, word(window), 0, word(0), Event(kind, 0, 0, 0, *fields))
    x.XFlush(display)


def tell(name, *data):
    send(target, CLIENT_MESSAGE, target, atom(name), 32, source, *data)


target, across, down = map(int, sys.argv[1:4])
root = word(x.XDefaultRootWindow(display))
source = x.XCreateSimpleWindow(display, root, 0, 0, 1, 1, 0, word(0), word(0))
x.XSetSelectionOwner(display, word(atom("XdndSelection")), word(source), word(0))
tell("XdndEnter", 5 << 24, atom("text/uri-list"))
tell("XdndPosition", 0, across << 16 | down, 0, atom("XdndActionCopy"))
tell("XdndDrop", 0, 0)
event = Event()
while event[0] & 0xFFFFFFFF != SELECTION_REQUEST:
    x.XNextEvent(display, event)
asker, selection, kind, place, time = event[5:10]
text = "".join(f"{uri}\r\n" for uri in sys.argv[4:]).encode()
x.XChangeProperty(display, word(asker), word(place), word(kind), 8, 0, text, len(text))
send(asker, SELECTION_NOTIFY, asker, selection, kind, place, time)
while event[0] & 0xFFFFFFFF != CLIENT_MESSAGE or event[5] != atom("XdndFinished"):
    x.XNextEvent(display, event)
