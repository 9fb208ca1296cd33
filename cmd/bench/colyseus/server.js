// The rooms of cmd/bench/internal/load/arena, for Colyseus. They take its cheapest path: uint16 fields, binary messages
// applied as they arrive, and one patch sent at the end of each tick, with no second timer.
import { readFileSync } from "node:fs";
import process from "node:process";
import { Room, Server } from "@colyseus/core";
import { schema, t } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const Body = schema({ x: t.uint16(), y: t.uint16(), z: t.uint16(), yaw: t.uint16(), pitch: t.uint16() }, "Body");
const World = schema({ bodies: t.map(Body) }, "World");
const INPUT = 0;

class TickingRoom extends Room {
  state = new World();
  patchRate = null;

  onCreate() {
    this.onMessageBytes(INPUT, (client, bytes) => this.apply(client, bytes));
    this.setTimestep(() => {
      this.step();
      this.broadcastPatch();
    }, 1000 / 30);
  }
}

class Arena extends TickingRoom {
  maxClients = 10;
  moving = [];

  onJoin(client, options) {
    if (options.spectator) return;
    client.userData = { body: new Body({ x: 0, y: 0, z: 0, yaw: 0, pitch: 0 }), vx: 1, vy: 1 };
    this.state.bodies.set(client.sessionId, client.userData.body);
    this.moving.push(client.userData);
  }

  onLeave(client) {
    this.state.bodies.delete(client.sessionId);
    this.moving = this.moving.filter((player) => player !== client.userData);
  }

  apply({ userData: player }, bytes) {
    player.vx = bytes.readUInt16LE(0);
    player.vy = bytes.readUInt16LE(2);
    player.body.yaw = bytes.readUInt16LE(4);
    player.body.pitch = bytes.readUInt16LE(6);
  }

  step() {
    for (const { body, vx, vy } of this.moving) {
      body.x = (body.x + vx) & 0xffff;
      body.y = (body.y + vy) & 0xffff;
      body.z = (body.z + 7) & 0xffff;
    }
  }
}

class Stadium extends Arena {
  maxClients = Infinity;
}

const motion = process.env.BENCH_MOTION && JSON.parse(readFileSync(process.env.BENCH_MOTION, "utf8"));

class Playback extends TickingRoom {
  maxClients = 1;
  bodies = [];
  at = -1;

  apply(_client, bytes) {
    if (this.at < 0) this.at = Math.floor((bytes.readUInt16LE(0) * motion.length) / 65536);
  }

  step() {
    if (this.at < 0) return;
    motion[this.at++ % motion.length].forEach(([x, y, z, yaw, pitch], i) => {
      if (!this.bodies[i]) this.state.bodies.set(String(i), (this.bodies[i] = new Body()));
      Object.assign(this.bodies[i], { x, y, z, yaw, pitch });
    });
  }
}

const server = new Server({ transport: new WebSocketTransport(), greet: false });
server.define("arena", Arena);
server.define("stadium", Stadium);
server.define("playback", Playback);
await server.listen(Number(process.argv[2]), "127.0.0.1");
