import { join } from "roomtide";
import * as THREE from "three";

const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);
const camera = new THREE.PerspectiveCamera(50, innerWidth / innerHeight, 1, 4000);
const scene = new THREE.Scene().add(new THREE.GridHelper(1024, 16).translateX(512).translateZ(512));
const [ball, skin] = [new THREE.SphereGeometry(20), new THREE.MeshNormalMaterial()];
const meshes = new Map(); // by row, which stays the same object while it is in view

const held = new Set();
addEventListener("keydown", ({ code }) => held.add(code));
addEventListener("keyup", ({ code }) => held.delete(code));

const room = join(
  { name: "dots" },
  {
    url: new URLSearchParams(location.search).get("gateway") ?? "http://127.0.0.1:8080",
    input: () => ({ dx: held.has("KeyD") - held.has("KeyA"), dy: held.has("KeyS") - held.has("KeyW") }),
    predict: {
      dots(dot, input, { dt }) {
        dot.x += input.dx * 240 * dt;
        dot.y += input.dy * 240 * dt;
      },
    },
  },
);

renderer.setAnimationLoop((now) => {
  const frame = room.frame(now);
  if (!frame?.me.dots) return;
  for (const [dot, mesh] of meshes) {
    if (!frame.world.dots.includes(dot) && meshes.delete(dot)) scene.remove(mesh);
  }
  for (const dot of frame.world.dots) {
    if (!meshes.has(dot)) scene.add(meshes.set(dot, new THREE.Mesh(ball, skin)).get(dot));
    meshes.get(dot).position.set(dot.x, 20, dot.y);
  }
  const own = (globalThis.own = meshes.get(frame.me.dots).position);
  camera.position.set(own.x, 300, own.z + 400);
  camera.lookAt(own);
  renderer.render(scene, camera);
});
