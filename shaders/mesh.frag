uniform sampler2D page;
uniform bool plain;  // there is no image

in vec2 at;
in vec4 tint;

out vec4 color;

void main() {
    color = plain ? tint : texture(page, at) * tint;
}
