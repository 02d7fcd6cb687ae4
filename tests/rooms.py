"""Small Tiled maps, written as a test needs them."""

from support import noise


def thing(number, kind, x, y, **properties):
    """A point object. A property that is a tuple of one id refers to that object."""
    kinds = {int: "int", float: "float", bool: "bool", str: "string", tuple: "object"}
    listed = "".join(
        f'<property name="{name}" type="{kinds[type(value)]}" '
        f'value="{str(value[0] if type(value) is tuple else value).lower()}"/>'
        for name, value in properties.items()
    )
    return (
        f'<object id="{number}" type="{kind}" x="{x}" y="{y}"><properties>{listed}</properties>'
        "<point/></object>"
    )


def write_room(path, *things, rows=("1111",) * 4, ground="ground", more=""):
    """Tile 2 is solid."""
    if not (picture := path.with_name("tiles.png")).exists():
        noise(64, 16).save(picture)
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    path.write_text(f"""<map {size} tilewidth="16" tileheight="16">
      <tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="4" columns="4">
        <image source="tiles.png" width="64" height="16"/>
        <tile id="1"><properties>
          <property name="solid" type="bool" value="true"/></properties></tile>
      </tileset>
      <layer name="{ground}" {size}><data encoding="csv">{",".join("".join(rows))}</data></layer>
      {more}<objectgroup name="things">{"".join(things)}</objectgroup></map>""")
    return path
