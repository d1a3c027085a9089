#version 410 core
in float v_outward;
uniform vec4 color;
out vec4 fragment;

void main() {
    float squared = v_outward * v_outward;
    fragment = vec4(color.rgb * 0.85, squared * (0.14 + 0.26 * squared * squared));
}
