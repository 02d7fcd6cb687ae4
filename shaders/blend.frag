// The separable modes of W3C's Compositing and Blending, numbered as BLENDS in maps/layers.py.
// `before` is what lies beneath. The GPU adds and screens by itself.

uniform int mode;

vec3 hard_light(vec3 b, vec3 s) {
    return mix(2.0 * b * s, 1.0 - 2.0 * (1.0 - b) * (1.0 - s), step(0.5, s));
}

vec3 soft_light(vec3 b, vec3 s) {
    vec3 lifted = mix(((16.0 * b - 12.0) * b + 4.0) * b, sqrt(b), step(0.25, b));
    return b + (2.0 * s - 1.0) * mix(b * (1.0 - b), lifted - b, step(0.5, s));
}

vec3 blended(vec3 b, vec3 s) {
    if (mode == 2) return b * s;
    if (mode == 4) return hard_light(s, b);
    if (mode == 5) return min(b, s);
    if (mode == 6) return max(b, s);
    if (mode == 7) return min(b / max(1.0 - s, 1e-4), 1.0);
    if (mode == 8) return 1.0 - min((1.0 - b) / max(s, 1e-4), 1.0);
    if (mode == 9) return hard_light(b, s);
    if (mode == 10) return soft_light(b, s);
    if (mode == 11) return abs(b - s);
    return b + s - 2.0 * b * s;
}

void main() {
    vec4 b = texture(before, uv), s = texture(source, uv);
    vec3 both = blended(min(b.rgb / max(b.a, 1e-4), 1.0), min(s.rgb / max(s.a, 1e-4), 1.0));
    color = s * (1.0 - b.a) + b * (1.0 - s.a) + s.a * b.a * vec4(both, 1.0);
}
