// Expands the quads of ext/render/batch.pxd. An instance is two quads: eight vertices fill the SIMD
// lanes of a software rasteriser, which makes its vertex work twice as fast.

uniform vec2 view[3];  // two axes and an offset, from the batch's coordinates to clip space
uniform vec2 shift;  // whole pixels, for quads that were packed from another origin
uniform vec4 layer_tint;   // a layer's tint
uniform vec3 units;  // a texel's width and height in the page; a screen pixel's size

#ifdef ALIKE
in vec4 centres;
uniform vec2 size;
uniform uvec4 look;
#else
in vec4 box0;    // centre and size
in uvec4 look0;  // angle and flags, colour, area x and y, area width and height
in vec4 box1;
in uvec4 look1;
#endif

out vec2 at;  // in the page; for a shape, from its centre in screen pixels
flat out vec4 tint;
#ifdef SHAPES
flat out vec4 shape;  // half size, corner radius and outline in screen pixels; x < 0 for an image
#endif
#ifdef EFFECTS
out vec2 uv;  // in the image, from its bottom left
flat out vec2 size;  // of the image, in texels
flat out vec4 area;  // the image's bottom left corner in the page, and the way across it
flat out int effect;
#endif

const uint TURN = 0x1000000u;
const uint TRANSPOSED = 0x1000000u;
const uint IS_SHAPE = 0x2000000u;
const uint IS_TRIANGLE = 0x4000000u;
const uint IS_FRINGE = 0x8000000u;

vec2 halves(uint bits) {
    return vec2(float(bits & 0xFFFFu), float(bits >> 16));
}

void main() {
    bool second = gl_VertexID >= 4;
#ifdef ALIKE
    vec4 box = vec4(second ? centres.zw : centres.xy, size);
#else
    vec4 box = second ? box1 : box0;
    uvec4 look = second ? look1 : look0;
#endif
    vec2 corner = vec2(float(gl_VertexID & 1), float((gl_VertexID >> 1) & 1));
    vec2 offset = (corner - 0.5) * box.zw;

    vec2 source = (look.x & TRANSPOSED) != 0u ? corner.yx : corner;
    at = (halves(look.z) + source * halves(look.w)) * units.xy;
    at.y += step(units.y, 0.0);  // a render target is upside down
#ifdef EFFECTS
    effect = int(look.x >> 28);
    size = max(halves(look.w), 1.0);
    area.xy = (halves(look.z) + vec2(0.0, size.y)) * units.xy + vec2(0.0, step(units.y, 0.0));
    area.zw = vec2(size.x, -size.y) * units.xy;
    uv = vec2(source.x, 1.0 - source.y);
    uv += (2.0 * uv - 1.0) * float(effect < 8 ? effect : 0) / size;  // an outline's quad is larger
#endif
#ifdef SHAPES
    shape = vec4(-1.0);
    if ((look.x & IS_SHAPE) != 0u) {
        offset += (corner - 0.5) * 2.0 * units.z;  // a pixel of room for the soft edge
        at = offset / units.z;
        vec2 extent = 0.5 * box.zw / units.z;
        shape = vec4(extent, halves(look.z) / 65535.0 * min(extent.x, extent.y));
    } else if ((look.x & IS_TRIANGLE) != 0u) {
        offset = corner.y > 0.0 ? vec2(ivec2(look.zw)) / 64.0 : corner.x * box.zw;
        at = vec2(0.0);
        shape = vec4(2.0, 2.0, 0.0, 0.0);
    } else if ((look.x & IS_FRINGE) != 0u) {
        offset = corner.x * box.zw + corner.y * units.z * normalize(vec2(box.w, -box.z));
        at = vec2(0.0, corner.y);
        shape = vec4(2.0, 0.5, 0.0, 0.0);
    }
#endif

    uint turn = look.x & (TURN - 1u);
    if (turn != 0u) {  // a GPU's sine is rough, and tiles must meet exactly
        float angle = float(turn) * (6.283185307 / float(TURN));
        float s = sin(angle), c = cos(angle);
        offset = vec2(offset.x * c - offset.y * s, offset.x * s + offset.y * c);
    }

    vec4 color = vec4((uvec4(look.y) >> uvec4(0u, 8u, 16u, 24u)) & 0xFFu) / 255.0 * layer_tint;
    tint = vec4(color.rgb * color.a, color.a);
    vec2 place = (box.xy + shift) + offset;
    gl_Position = vec4(place.x * view[0] + place.y * view[1] + view[2], 0.0, 1.0);
}
