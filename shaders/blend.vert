// One triangle that covers the viewport.

in uvec2 corner;

out vec2 at;

void main() {
    at = vec2(corner);
    gl_Position = vec4(at * 2.0 - 1.0, 0.0, 1.0);
}
