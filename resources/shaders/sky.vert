#version 410 core
uniform vec3 forward;
uniform vec3 right;  // It and `up` reach from the middle of the picture to its edge.
uniform vec3 up;
out vec3 v_direction;

void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0 - 1.0;
    v_direction = forward + corner.x * right + corner.y * up;
    gl_Position = vec4(corner, 1.0, 1.0);
}
