#version 410 core
uniform vec4 rectangle;  // left, top, width, height, in pixels from the top left
uniform vec2 viewport;
out vec2 v_share;

void main() {
    v_share = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 position = (rectangle.xy + rectangle.zw * v_share) / viewport * 2.0 - 1.0;
    gl_Position = vec4(position.x, -position.y, 0.0, 1.0);
}
