import { play } from "roomtide/shell";
import { assist } from "./assist";
import { controls } from "./controls";
import { Director } from "./director";
import { Camera } from "./draw/camera";
import { Surface } from "./draw/surface";
import { Announcer } from "./hud/announcer";
import { Chart } from "./hud/chart";
import { MapAim } from "./hud/mapaim";
import "./hud/style.css";
import { Visor } from "./hud/visor";
import { portalLight } from "./palette";
import { above, limitPitch } from "./pose";
import { Scene } from "./scene";
import { sounds } from "./sounds";
import { game } from "./types.gen";

const camera = new Camera();
const director = new Director(camera);

const page = play(game, {
  ...controls({
    fire(body, { yaw, pitch }): void {
      scene.fire(above(body), yaw, pitch);
    },
    move(what, body): void {
      if (what === "portal") visor.wash(portalLight(body.x));
      page.sound(...sounds[what]);
    },
  }),
  goal: "Most kills wins the round.",
  move: "Run",
  buttons: {
    fire: { label: "Fire", mouse: "left", keys: ["KeyF"], touch: true },
    jump: { label: "Jump", keys: ["Space"], touch: true },
    map: { label: "Map", keys: ["Tab"], touch: true, spectators: true },
  },
  look(right, down, aim) {
    director.drag(right, down);
    aim.yaw -= right;
    aim.pitch = limitPitch(limitPitch(aim.pitch) - down);
  },
  input: (keys, { yaw, pitch }) => ({
    forward: -keys.move.y,
    right: keys.move.x,
    yaw,
    pitch,
    jump: keys.held("jump"),
    fire: keys.held("fire"),
  }),
});

const { controller, hud, room } = page;
const surface = new Surface(page, camera);
const scene = new Scene(camera, director.grip, page.sound);
const visor = new Visor(hud, camera);
const chart = new Chart(hud.layer);
const mapAim = new MapAim();
const announcer = new Announcer(page, visor);
if (!surface.renderer) hud.feed("This browser has no WebGL 2, so you are playing on the map.");

let mapWanted = false;
controller.onPress("map", () => (mapWanted = !mapWanted));

page.onFrame(({ world, me: { bodies: me } }, view) => {
  const { dt } = view;
  const { aim } = room;
  const find = (id: number | undefined) => world.bodies.find((body) => body.id === id);
  const subject = me ?? find(page.following);

  chart.open = mapWanted || !surface.renderer;
  controller.pointing = chart.open && !!me;
  if (chart.open && me) {
    aim.yaw = mapAim.steer(aim.yaw, chart.toScreen(me, view), controller.pointer);
    aim.pitch = 0;
  } else mapAim.close();

  if (me?.health && !chart.open && controller.source === "touch" && controller.held("fire")) assist(aim, me, world, dt);

  camera.fit(view.width / view.height);
  if (!subject) director.overview(dt);
  else if (!me) director.follow(subject, dt);
  else if (me.health === 0) director.fallen(me, find(announcer.killer), dt);
  else if (director.firstPerson(me, aim, dt)) page.sound(...sounds.step);

  if (surface.renderer) scene.draw(surface.renderer, world, me, view.now / 1000, dt);
  surface.pace(dt);
  if (chart.open) chart.draw(world, me, aim.yaw, controller.pointer, view);
  visor.update(world, me, !subject, view);
  announcer.update(world, me);
});
