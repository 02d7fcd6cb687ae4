"""Joins two TAP devices that it makes, and loses a tenth of their frames: lossy_wire.py A B"""

import fcntl
import os
import random
import select
import struct
import sys

TUNSETIFF, TAP_WITHOUT_HEADER = 0x400454CA, 0x1002

ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in sys.argv[1:]]
for end, name in zip(ends, sys.argv[1:], strict=True):
    fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH", name.encode(), TAP_WITHOUT_HEADER))
print("ready", flush=True)
chance, lost, frames = random.Random(1), 0, 0
while sys.stdin not in (ready := select.select([*ends, sys.stdin], [], [])[0]):
    for end in ready:
        frame, is_lost = os.read(end, 65536), chance.random() < 0.1
        lost, frames = lost + is_lost, frames + 1
        if not is_lost:
            try:
                os.write(ends[1 - ends.index(end)], frame)
            except OSError:  # the other end is not up yet
                continue
print(lost, frames)
