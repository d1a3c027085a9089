#version 410 core
// A band of 96 sides inside the silhouette of a sphere. `right` and `up` are the silhouette's radii.
uniform mat4 clip_from_offset;
uniform vec3 center;
uniform vec3 right;
uniform vec3 up;
out float v_outward;

void main() {
    float angle = float(gl_VertexID >> 1) * 6.2831853 / 96.0;
    v_outward = float(gl_VertexID & 1);
    vec3 offset = center + mix(0.7, 1.0, v_outward) * (cos(angle) * right + sin(angle) * up);
    gl_Position = clip_from_offset * vec4(offset, 1.0);
}
