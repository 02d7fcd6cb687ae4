// A quad over the view, for glengine/graphics/fog_drawer.py.

uniform vec2 view[3];
uniform vec4 area;   // its corner and size, in the batch's coordinates
uniform vec2 first;  // that corner, in cells
uniform vec4 sides;  // its top and left sides, in cells

in vec2 corner;

out vec2 cell;  // a whole number at each centre

void main() {
    cell = first + corner.x * sides.xy + corner.y * sides.zw;
    vec2 at = area.xy + corner * area.zw;
    gl_Position = vec4(at.x * view[0] + at.y * view[1] + view[2], 0.0, 1.0);
}
