#version 410 core
uniform float value;
out vec4 fragment;

void main() {
    fragment = vec4(value);
}
