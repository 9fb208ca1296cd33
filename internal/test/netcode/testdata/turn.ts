// Plays the shooter from Node with a turn key held, and prints the yaw in each snapshot.
import { game } from "../../../../games/shooter/web/types.gen";
import { join } from "../../../../client/web/src/index";

const SAMPLES = 90;
const yaws: number[] = [];
let newest: object | undefined;

const room = join(game, {
  url: process.argv[2],
  options: { bots: "none" },
  aim: { table: "bodies", fields: ["yaw", "pitch"], respawn: "life" },
  input: ({ yaw, pitch }) => ({ forward: 0, right: 0, yaw, pitch, jump: false, fire: false }),
  predict: {
    bodies({ id }, _, { world }) {
      const body = world.bodies.find((one) => one.id === id)!;
      if (world !== newest) yaws.push(body.yaw);
      newest = world;
    },
  },
});
await room.ready();
Object.assign(room.lag, { delay: 150, jitter: 20 });

const timer = setInterval(() => {
  room.aim.yaw += 0.02;
  room.frame();
  if (yaws.length < SAMPLES && room.status.state !== "closed") return;
  console.log(JSON.stringify(yaws));
  clearInterval(timer);
  room.leave();
}, 16);
