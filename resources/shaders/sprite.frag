#version 410 core
in vec2 v_share;
uniform sampler2D picture;
out vec4 fragment;

void main() {
    fragment = texture(picture, v_share);
}
