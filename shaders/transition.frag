// The kinds are numbered as KINDS in app/transition.py.

uniform int kind;

void main() {
    float t = smoothstep(0.0, 1.0, progress);
    vec4 from = texture(before, uv), to = texture(source, uv), black = vec4(0.0, 0.0, 0.0, 1.0);
    if (kind == 0) {
        color = mix(black, progress < 0.5 ? from : to, abs(2.0 * progress - 1.0));
    } else if (kind == 1) {
        color = mix(from, to, progress);
    } else if (kind == 2) {
        float radius = abs(2.0 * progress - 1.0) * (0.5 * length(size) + 1.0);
        float inside = clamp(radius - distance(position, 0.5 * size), 0.0, 1.0);
        color = mix(black, progress < 0.5 ? from : to, inside);
    } else {
        vec2 way = kind == 3 ? vec2(-1, 0) : kind == 4 ? vec2(1, 0) : vec2(0, kind == 5 ? 1 : -1);
        vec2 at = uv - way * t;
        vec4 leaving = texture(before, at), coming = texture(source, at + way);
        color = at == clamp(at, 0.0, 1.0) ? leaving : coming;
    }
}
