// All colour is premultiplied, so filtering never mixes in the colour of a transparent texel.

uniform sampler2D page;

in vec2 at;
flat in vec4 tint;
#ifdef SHAPES
flat in vec4 shape;
#endif

out vec4 color;

void main() {
    color = texture(page, at) * tint;
#ifdef SHAPES
    if (shape.x >= 0.0) {
        // The signed distance to a rounded box, in screen pixels.
        vec2 beyond = abs(at) - shape.xy + shape.z;
        float gap = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - shape.z;
        float cover = clamp(0.5 - gap, 0.0, 1.0);
        float inner = shape.w > 0.0 ? shape.w : 2.0 * min(shape.x, shape.y);
        color = tint * (cover - clamp(0.5 - gap - inner, 0.0, 1.0));
    }
#endif
}
