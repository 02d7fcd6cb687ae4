// The vertices of glengine/graphics/mesh.py.

uniform vec2 view[3];  // as in quad.vert
uniform vec4 layer_tint;
uniform vec2 units;  // a texel's width and height in the page

in vec2 place;
in vec2 texel;
in vec4 shade;

out vec2 at;
out vec4 tint;

void main() {
    at = texel * units;
    at.y += step(units.y, 0.0);  // a render target is upside down
    vec4 color = shade * layer_tint;
    tint = vec4(color.rgb * color.a, color.a);
    gl_Position = vec4(place.x * view[0] + place.y * view[1] + view[2], 0.0, 1.0);
}
