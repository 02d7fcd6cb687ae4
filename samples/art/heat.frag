// Shifts each row of a layer from side to side.

uniform float pixels;

void main() {
    float shift = pixels * sin(position.y / 7.0 + time * 4.0);
    color = texture(source, uv + vec2(shift / size.x, 0.0));
}
