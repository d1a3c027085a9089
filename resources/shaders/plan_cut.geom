#version 410 core
// Turns each triangle that crosses the cut into the line along which it does. A wall with no thickness shows only so.
layout(triangles) in;
layout(triangle_strip, max_vertices = 4) out;

in Surface {
    vec4 color;
    vec3 normal;
    vec3 edge;
    float height;
    float role;
} surface[];

uniform float cut_height;
uniform vec2 viewport;
uniform float pixel_ratio;
uniform vec3 ink;
out vec3 v_ink;

const float PROP = 0.0;
const vec3 GLASS = vec3(0.72, 0.88, 0.98);

void main() {
    vec2 ends[2];
    int count = 0;
    for (int from = 0; from < 3; from++) {
        int to = (from + 1) % 3;
        float before = surface[from].height - cut_height;
        float after = surface[to].height - cut_height;
        if ((before < 0.0) != (after < 0.0) && count < 2) {
            ends[count] = mix(gl_in[from].gl_Position.xy, gl_in[to].gl_Position.xy, before / (before - after));
            count++;
        }
    }
    if (count < 2) return;

    bool is_glass = surface[0].color.a < 1.0;
    bool is_a_prop = surface[0].role < PROP + 0.5;
    vec3 color = is_glass ? GLASS : is_a_prop ? surface[0].color.rgb * 0.5 : ink;
    float width = pixel_ratio * (is_a_prop || is_glass ? 1.3 : 2.0);
    vec2 pixels = (ends[1] - ends[0]) * viewport;
    vec2 onward = pixels / max(length(pixels), 1e-6) * width;
    vec2 aside = vec2(-onward.y, onward.x);
    for (int corner = 0; corner < 4; corner++) {
        vec2 margin = onward * (corner < 2 ? -1.0 : 1.0) + aside * (corner % 2 == 0 ? -1.0 : 1.0);
        v_ink = color;
        gl_Position = vec4(ends[corner / 2] + margin / viewport, 0.0, 1.0);
        EmitVertex();
    }
}
