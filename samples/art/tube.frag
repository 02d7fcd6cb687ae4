// An old television: a bulge, scan lines and dark corners.

uniform float bulge;

void main() {
    vec2 way = uv - 0.5;
    vec2 at = 0.5 + way * (1.0 + bulge * dot(way, way));
    vec2 edge = smoothstep(0.0, 0.01, min(at, 1.0 - at));
    float lines = 0.92 + 0.12 * sin(position.y * 2.094);
    color = vec4(texture(source, at).rgb * lines * edge.x * edge.y * (1.0 - dot(way, way)), 1.0);
}
