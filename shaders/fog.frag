uniform sampler2D cells;  // seen and explored, and then what they fade from
uniform vec4 fog;         // premultiplied
uniform float dim;
uniform float progress;
uniform int outline;      // how many sides a cell has, or 0 for soft edges

in vec2 cell;

out vec4 color;

vec2 masks_at(vec2 place) {
    vec4 texel = texture(cells, (place + 0.5) / vec2(textureSize(cells, 0)));
    return mix(texel.zw, texel.xy, progress);
}

vec2 nearest_centre() {
    vec2 centre = floor(cell + 0.5), off = cell - centre;
    if (outline == 6 && off.x * off.y > 0.0) {  // two corners of the rhombus are in other hexagons
        vec2 axis = abs(off.x) >= abs(off.y) ? vec2(1.0, 0.0) : vec2(0.0, 1.0);
        float beyond = off.x + off.y + dot(off, axis);
        centre += axis * sign(beyond) * step(1.0, abs(beyond));
    }
    return centre;
}

void main() {
    vec2 masks;
    if (outline == 0) {
        // Four filtered reads round off the steps of a staircase.
        masks = masks_at(cell + vec2(0.35, 0.35)) + masks_at(cell + vec2(-0.35, 0.35));
        masks += masks_at(cell + vec2(0.35, -0.35)) + masks_at(cell + vec2(-0.35, -0.35));
        masks = smoothstep(0.2, 0.95, masks / 4.0);
    } else {
        masks = masks_at(nearest_centre());
    }
    color = fog * (1.0 - masks.x - (1.0 - dim) * (masks.y - masks.x));
}
