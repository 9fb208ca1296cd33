// Plays tally with the TypeScript SDK, through the gateways that its arguments name. It prints a line of JSON for
// each frame, and leaves on SIGTERM. testdata/goplayer is its twin.

import { join } from "roomtide";
import { Lobby } from "roomtide/lobby";

function fail(message) {
  console.error(message);
  process.exit(1);
}

const url = process.argv.slice(2);
const seen = { welcomes: 0, input: 0, echoes: 0 };
let inputs = 0;
let orders = 0;
let lastPulse = 0;

const lobby = new Lobby({ url, name: "Script" });
const { room: id } = await lobby.createRoom("tally");
const room = join({ name: "tally" }, { url, token: await lobby.token(), room: id, input: () => ({ n: ++inputs }) });
room.onWelcome(({ room, timeline, player }) => {
  Object.assign(seen, { room, timeline, player });
  seen.welcomes++;
});
room.on("pulse", ({ n }) => {
  if (lastPulse && n !== lastPulse + 1) fail(`pulse ${n} followed pulse ${lastPulse}`);
  lastPulse = n;
});
room.on("echo", ({ player, n }) => {
  if (player === seen.player && n !== ++seen.echoes) fail(`echo ${n} is out of turn`);
});
const stopWatching = room.onStatus((status) => status.state === "closed" && fail(status.error));
await room.ready();

const frames = setInterval(() => {
  seen.input = room.frame()?.me.seats?.last ?? seen.input;
  if (orders - seen.echoes < 3 && !room.send("order", { verb: "echo", room: "", n: ++orders })) {
    fail("a command was refused");
  }
  console.log(JSON.stringify(seen));
}, 1000 / 30);

process.once("SIGTERM", () => {
  clearInterval(frames);
  stopWatching();
  room.leave();
});
