"""Layers, tilesets and map files. Nothing here needs OpenGL."""

from glengine.maps.image_layer import ImageLayer
from glengine.maps.layers import Layer
from glengine.maps.map import Map
from glengine.maps.objects import MapObject, ObjectLayer
from glengine.maps.tile_layer import TileLayer
from glengine.maps.tileset import Tileset

__all__ = ["ImageLayer", "Layer", "Map", "MapObject", "ObjectLayer", "TileLayer", "Tileset"]
