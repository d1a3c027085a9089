#version 410 core
in vec3 v_ink;
out vec4 fragment;

void main() {
    fragment = vec4(v_ink, 1.0);
}
