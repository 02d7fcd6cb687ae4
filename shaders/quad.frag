// All colour is premultiplied, so filtering never mixes in the colour of a transparent texel.

uniform sampler2D page;

in vec2 at;
flat in vec4 tint;
#ifdef SHAPES
flat in vec4 shape;
#endif

out vec4 color;

#ifdef EFFECTS
in vec2 uv;
flat in vec2 size;
flat in vec4 area;
flat in int effect;  // see ext/render/batch.pxd

// The image at a point, which is transparent outside it.
vec4 sprite(vec2 point) {
    vec2 inside = step(abs(point - 0.5), vec2(0.5));
    return textureLod(page, area.xy + clamp(point, 0.0, 1.0) * area.zw, 0.0) * inside.x * inside.y;
}
#endif
#ifdef SHADED
uniform float time;

void own_main();  // a class's shader, which follows this file
#endif

void main() {
    color = texture(page, at);
#ifdef SHADED
    if (effect >= 10) {
        own_main();
    }
#endif
#ifdef EFFECTS
    if (effect > 8 && (effect & 1) != 0) {  // a flash, which has no alpha and so is added
        color = vec4(vec3(color.a), 0.0);
    } else if (effect > 0 && effect < 8) {
        float near = 0.0;
        for (int y = -effect; y <= effect; y++) {
            int across = int(sqrt(float(effect * effect + effect - 1 - y * y)) + 0.001);
            for (int x = -across; x <= across; x++) {
                near = max(sprite(uv + vec2(x, y) / size).a, near);
            }
        }
        // Only as much as makes up the alpha, so that it does not show through the sprite.
        float own = sprite(uv).a;
        color = vec4((near - own) / max(1.0 - own, 0.001));
    }
#endif
    color *= tint;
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
