// What comes before every shader of a whole picture, a game's too. See docs/effects.md.

uniform sampler2D source;
uniform sampler2D before;
uniform vec2 size;
uniform float time;
uniform float progress;

in vec2 uv;
in vec2 position;

out vec4 color;
