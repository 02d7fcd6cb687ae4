"""Layers, tilesets and map files. Nothing here needs OpenGL."""

from glengine.maps.layers import Layer, TileLayer
from glengine.maps.map import Map
from glengine.maps.tileset import Tileset

__all__ = ["Layer", "Map", "TileLayer", "Tileset"]
