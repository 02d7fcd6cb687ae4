// Places a particle of ext/render/particles.pyx by its age, for quad.frag.

const int STOPS = 16;

uniform vec2 view[3];  // as in quad.vert
uniform vec4 layer_tint;    // the layer's tint and opacity
uniform vec4 frame;   // the batch's origin; the time, as whole seconds and a fraction
uniform vec4 forces;  // gravity, drag, and a screen pixel's size
uniform vec3 counts;  // of colours and of sizes; height over width
uniform vec4 colors[STOPS];
uniform float sizes[STOPS];

in vec4 motion;  // where it was born, and its velocity then
in vec4 life;    // when that was, as in `frame`; its spin and its lifetime

out vec2 at;
flat out vec4 tint;
#ifdef SHAPES
flat out vec4 shape;
#else
uniform vec4 area;  // of the image, in its page
#endif

void main() {
    float age = (frame.z - life.x) + (frame.w - life.y);
    vec2 stage = clamp(age / life.w, 0.0, 1.0) * (counts.xy - 1.0);
    ivec2 from = ivec2(stage), to = min(from + 1, STOPS - 1);
    vec4 color = mix(colors[from.x], colors[to.x], fract(stage.x)) * layer_tint;
    float size = mix(sizes[from.y], sizes[to.y], fract(stage.y));
    tint = vec4(color.rgb * color.a, color.a);

    vec2 corner = vec2(float(gl_VertexID & 1), float(gl_VertexID >> 1));
#ifdef SHAPES
    vec2 offset = (corner - 0.5) * (size + 2.0 * forces.w);  // a pixel of room for the soft edge
    at = offset / forces.w;
    shape = vec4(vec3(0.5 * size / forces.w), 0.0);
#else
    vec2 offset = (corner - 0.5) * size * vec2(1.0, counts.z);
    float angle = radians(mod(life.z * age, 360.0)), s = sin(angle), c = cos(angle);
    offset = vec2(offset.x * c - offset.y * s, offset.x * s + offset.y * c);
    at = area.xy + corner * area.zw;
#endif

    vec2 flown = (motion.zw + 0.5 * forces.xy * age) * age / (1.0 + forces.z * age);
    vec2 place = motion.xy - frame.xy + flown + offset;
    place = place.x * view[0] + place.y * view[1] + view[2];
    bool alive = age > -1e-5 && age < life.w;  // the slack is for rounding at its birth
    gl_Position = vec4(alive ? place : vec2(2.0), 0.0, 1.0);
}
