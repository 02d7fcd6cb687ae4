// One triangle that covers the viewport.

uniform vec2 size;

in uvec2 corner;

out vec2 uv;
out vec2 position;

void main() {
    uv = vec2(corner);
    position = vec2(uv.x, 1.0 - uv.y) * size;
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
