#version 410 core
in vec3 v_direction;
uniform vec3 horizon;
out vec4 fragment;

const vec3 ZENITH = vec3(0.27, 0.45, 0.73);
const vec3 GROUND = vec3(0.36, 0.4, 0.44);

void main() {
    float rise = normalize(v_direction).z;
    float above = 1.0 - clamp(rise * 1.3, 0.0, 1.0);
    float below = 1.0 - clamp(-rise * 2.2, 0.0, 1.0);
    fragment = vec4(rise > 0.0 ? mix(ZENITH, horizon, above * above * above) : mix(GROUND, horizon, below * below), 1.0);
}
