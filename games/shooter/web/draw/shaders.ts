import { sun } from "../palette";

const shared = `#version 300 es
precision highp float;
uniform mat4 view;
uniform vec3 eye;
uniform float time;
const vec3 sun = vec3(${sun.join()}), sunColor = vec3(.66, .52, .28), haze = vec3(1., .86, .74);
`;

/** A vertex and a fragment shader. `varyings` are declared in both. */
function pair(varyings: string[], vertex: string, fragment: string): [string, string] {
  const declare = (way: string) => varyings.map((v) => `${way} ${v};`).join("");
  return [shared + declare("out") + vertex, `${shared + declare("in")}out vec4 pixel;${fragment}`];
}

export const meshShader = pair(
  ["vec4 uv", "vec4 tint", "vec4 weave"],
  `layout(location=0) in vec3 at;
  layout(location=1) in vec4 places;
  layout(location=2) in vec4 color;
  layout(location=3) in vec3 pattern;
  void main() {
    gl_Position = view * vec4(at, 1);
    uv = places;
    tint = color;
    weave = vec4(pattern, clamp((length(at.xy) - 45.) / 330., 0., 1.));
  }`,
  `uniform sampler2D lightmap, patterns;
  void main() {
    vec4 light = textureLod(lightmap, uv.xy, 0.);
    float grain = 1. + dot(texture(patterns, uv.zw).rgb - 1., weave.xyz);
    vec3 lit = light.rgb * 2. + sunColor * tint.a * clamp(light.a * 9. - 4., 0., 1.);
    pixel = vec4(mix(tint.rgb * grain * lit, vec3(.8, .8, .86), weave.w), 1);
  }`,
);

export const skyShader = pair(
  ["vec3 ray"],
  `uniform mat3 lens;
  void main() {
    vec2 corner = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4. - 1.;
    gl_Position = vec4(corner, 1, 1);
    ray = lens * vec3(corner, 1);
  }`,
  `uniform sampler2D patterns;
  void main() {
    vec3 d = normalize(ray);
    bool sea = d.z < 0.;
    float rise = abs(d.z);
    vec2 far = sea ? (eye.xy + d.xy * (eye.z + 2.5) / (rise + .004)) * vec2(.03, .07) : d.xy / (rise + .22) * .16;
    float noise = texture(patterns, far + time * (sea ? .012 : .002)).a;
    float low = 1. - rise, glow = max(dot(vec3(d.xy, rise), sun), 0.);
    low *= low; low *= low;
    glow *= glow; glow *= glow;
    vec3 color;
    if (sea) {
      color = mix(vec3(.02, .45, .56), vec3(.12, .68, .7), noise) + smoothstep(.66, .72, noise) * (.12 + glow);
      low *= low; low *= low;
      color = mix(color, haze, low * low * .8);
    } else {
      color = mix(mix(vec3(.16, .42, .8), vec3(.52, .75, .92), low), haze, low * low * .95);
      color = mix(color, mix(vec3(1, .96, .9), vec3(.96, .8, .78), smoothstep(.6, .8, noise)), smoothstep(.54, .66, noise) * min(rise * 6., .85));
      color += vec3(1, .8, .45) * (glow * glow * .3 + smoothstep(.985, .997, glow));
    }
    pixel = vec4(color, 1);
  }`,
);

export const propShader = pair(
  ["vec3 shade"],
  `layout(location=0) in vec4 corner;
  layout(location=1) in vec3 facing;
  layout(location=2) in vec4 a;
  layout(location=3) in vec4 b;
  layout(location=4) in vec4 color;
  layout(location=5) in vec2 setting;
  void main() {
    vec3 along = normalize(b.xyz - a.xyz + vec3(0, 0, 1e-6));
    vec3 up = normalize(cross(along, vec3(-sin(setting.x), cos(setting.x), 1e-3)));
    mat3 turn = mat3(along, cross(up, along), up);
    vec3 at = mix(a.xyz, b.xyz, corner.w) + turn * (corner.xyz * vec3(a.w, a.w, b.w));
    vec3 normal = turn * facing, back = normalize(eye - at);
    float rim = 1. - max(dot(normal, back), 0.);
    float gleam = pow(max(dot(normal, normalize(back + sun)), 0.), 14.);
    vec3 light = mix(vec3(.58, .5, .46), vec3(.78, .86, 1), normal.z * .5 + .5) + sunColor * max(dot(normal, sun), 0.) * setting.y;
    shade = mix(color.rgb * light + rim * rim * rim * .16 + gleam * (.08 + .2 * setting.y), color.rgb, color.a);
    gl_Position = view * vec4(at, 1);
  }`,
  `void main() { pixel = vec4(shade, 1); }`,
);

/** The kinds of sprite. */
export const Shape = {
  glow: 0,
  beam: 1,
  ring: 2,
  portal: 3,
};

export const spriteShader = pair(
  ["vec3 spot", "vec4 tint"],
  `layout(location=0) in vec2 corner;
  layout(location=1) in vec4 centre;
  layout(location=2) in vec3 u;
  layout(location=3) in vec3 v;
  layout(location=4) in vec4 color;
  void main() {
    gl_Position = view * vec4(centre.xyz + u * corner.x + v * corner.y, 1);
    spot = vec3(corner, centre.w);
    tint = color;
  }`,
  `void main() {
    float r = length(spot.xy);
    if (spot.z < .5) {
      float soft = max(1. - r, 0.);
      pixel = tint * soft * soft * (3. - 2. * soft);
    } else if (spot.z < 1.5) {
      float core = 1. - abs(spot.y);
      pixel = (tint + tint.a * core * core * core) * core;
    } else if (spot.z < 2.5) {
      pixel = tint * max(1. - abs(r - .85) * 7., 0.);
    } else {
      float swirl = sin(atan(spot.y, spot.x) * 3. + r * 11. + time * 4.) * .5 + .5;
      float edge = max(abs(spot.x), abs(spot.y));
      edge *= edge; edge *= edge;
      pixel = vec4(tint.rgb * (.2 + swirl * r * .55 + edge * .7) + edge * edge * .5 + max(1. - r * 2.5, 0.), 1);
    }
  }`,
);
