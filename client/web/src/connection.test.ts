import { describe, expect, test } from "vitest";
import { Fleet, refusal } from "./fleet.testkit";
import { join, type Welcome } from "./index";

const PING = Uint8Array.of(4, 9, 0xac, 0x02);

async function live(options = {}, seed = 1) {
  const fleet = new Fleet(seed);
  const joined = await fleet.join(options);
  fleet.welcome();
  return { fleet, ...joined };
}

describe("closes", () => {
  test.each(["kicked", "replaced", "room_ended", "seat_lost", "unauthorized"])("%s stops the retries", async (code) => {
    const { fleet, room } = await live();
    fleet.close(code, false);
    fleet.last.socket.closed(1006);
    await fleet.wait(60_000);
    expect(room.status).toMatchObject({ state: "closed", error: { code, message: `because ${code}`, retry: false } });
    expect(fleet.dialled).toHaveLength(1);
    expect(fleet.wakers.size).toBe(0);
    await expect(room.ready()).rejects.toMatchObject({ code });
  });

  test.each([
    [1000, "closed"],
    [1009, "closed"],
    [4100, "closed"],
    [4999, "closed"],
    [1001, "reconnecting"],
    [1006, "reconnecting"],
    [4099, "reconnecting"],
  ])("a bare close code %i leaves the room %s", async (code, state) => {
    const { fleet, room } = await live();
    fleet.last.socket.closed(code);
    expect(room.status.state).toBe(state);
  });

  test("the room's result comes with its end", async () => {
    const { fleet, room } = await live();
    fleet.close("room_ended", false, { result: { winner: "Ada" } });
    expect(room.status).toMatchObject({ state: "closed", result: { winner: "Ada" } });
  });

  test("a schema that cannot be read closes the room with the cause", async () => {
    const fleet = new Fleet();
    const { room } = await fleet.join();
    fleet.welcome({ schema: 7 });
    expect(room.status).toMatchObject({ state: "closed", error: { code: "incompatible" } });
  });
});

describe("resume", () => {
  test("a drained client goes to the next gateway at once, and asks for its own seat", async () => {
    const { fleet, states } = await live({ url: ["http://a", "https://b/"], options: { seats: 4 } });
    fleet.close("draining", true);
    await fleet.wait(0);
    expect(fleet.dialled.map(({ socket }) => socket.url).sort()).toEqual(["ws://a/v1/ws", "wss://b/v1/ws"]);
    expect(fleet.open()).toEqual({ token: "guest1", game: "arena", room: "r1", resume: true });
    fleet.welcome();
    expect(states).toEqual(["live", "reconnecting", "live"]);
  });

  test("a spectator returns to the same room as a spectator", async () => {
    const { fleet } = await live({ spectate: true });
    fleet.welcome({ role: "spectator", player: undefined });
    fleet.last.socket.closed(1006);
    await fleet.wait(1000);
    expect(fleet.open()).toMatchObject({ room: "r1", role: "spectator" });
  });

  test("retries are jittered, grow, and never wait more than 5 s", async () => {
    const firstWaits = new Set<number>();
    for (let seed = 0; seed < 20; seed++) {
      const { fleet } = await live({}, seed);
      const waits: number[] = [];
      for (let i = 0; i < 10; i++) {
        const [failed, at] = [fleet.last, fleet.time.now];
        failed.socket.closed(1006);
        while (fleet.last === failed) fleet.time.runUntil(fleet.time.now + 10);
        fleet.open();
        waits.push(fleet.last.at - at);
      }
      firstWaits.add(waits[0]!);
      expect(waits[0]).toBeLessThanOrEqual(200);
      expect(Math.min(...waits.slice(5))).toBeGreaterThan(1000);
      expect(Math.max(...waits)).toBeLessThanOrEqual(5000);
    }
    expect(firstWaits.size).toBe(20);
  });

  test("a gateway that welcomes and then drops at once is not hammered", async () => {
    const { fleet } = await live();
    while (fleet.time.now < 30_000) {
      const failed = fleet.last;
      fleet.close("rate_limited", true);
      while (fleet.last === failed) fleet.time.runUntil(fleet.time.now + 10);
      fleet.welcome();
    }
    expect(fleet.dialled.length).toBeLessThan(25);
  });

  test("the network or the tab coming back retries at once, and leaves a good socket alone", async () => {
    const { fleet } = await live();
    const wake = () => fleet.wakers.forEach((listener) => listener());
    wake();
    expect(fleet.dialled).toHaveLength(1);
    fleet.last.socket.closed(1006);
    wake();
    await fleet.wait(1000);
    expect(fleet.dialled.map(({ at }) => at)).toEqual([0, 0]);
  });

  test("an old socket's late messages do not touch the new one", async () => {
    const { fleet, room } = await live();
    const old = fleet.last.socket;
    await fleet.wait(3000);
    fleet.welcome();
    old.deliver({ close: { code: "replaced", message: "", retry: false } });
    old.closed(4108);
    expect(room.status.state).toBe("live");
  });

  test("the page hears of a silent worker, a new timeline and a new build", async () => {
    const { fleet, room, states } = await live();
    const welcomes: (Welcome | undefined)[] = [];
    room.onWelcome((welcome, previous) => welcomes.push(previous, welcome));
    for (const state of ["recovering", "waiting", "unheard of"]) fleet.last.socket.deliver({ status: { state } });
    fleet.welcome({ timeline: "t2", build: "b2" });
    expect(states).toEqual(["live", "recovering", "waiting", "live"]);
    expect(welcomes).toMatchObject([
      { timeline: "t1", build: "b1" },
      { timeline: "t2", build: "b2" },
    ]);
  });
});

describe("sockets that do not open", () => {
  /** Fails each socket as it is dialled, for a time. */
  async function outage(fleet: Fleet, ms: number) {
    for (const end = fleet.time.now + ms; fleet.time.now < end; await fleet.wait(50)) fleet.last.socket.closed(1006);
  }

  test("few are dialled while no gateway answers, and one at once when it does", async () => {
    const { fleet, room } = await live();
    const { respond } = fleet;
    fleet.respond = () => Promise.reject(new TypeError("offline"));
    await outage(fleet, 50_000);
    expect(fleet.dialled.length).toBeLessThan(8);
    fleet.respond = respond;
    for (const failed = fleet.last; fleet.last === failed;) await fleet.wait(50);
    expect(fleet.time.now).toBeLessThanOrEqual(55_100);
    fleet.welcome();
    expect(room.status.state).toBe("live");
  });

  test("they are still dialled where requests never get through", async () => {
    const { fleet } = await live();
    fleet.respond = () => Promise.reject(new TypeError("blocked"));
    await outage(fleet, 90_000);
    expect(fleet.last.at).toBeGreaterThan(60_000);
  });

  test("a page of another origin is told so", async () => {
    const fleet = new Fleet();
    fleet.respond = () => refusal("unauthorized");
    const { room } = await fleet.join({ token: "signed" });
    await outage(fleet, 1000);
    expect(room.status).toMatchObject({ state: "closed", error: { message: "because unauthorized" } });
  });
});

test("a room works through a proxy, as in Vue's ref", async () => {
  const { fleet, room } = await live();
  const proxy = new Proxy(room, {});
  expect([proxy.status.state, proxy.stats.roundTrip, proxy.frame()]).toEqual(["live", 0, undefined]);
  void proxy.leave();
  expect(fleet.last.sent.at(-1)).toBe('{"leave":{}}');
});

describe("liveness", () => {
  test("a silently dead link is noticed within 3 s", async () => {
    const { fleet, room } = await live();
    await fleet.wait(1000);
    fleet.last.socket.deliver(PING);
    await fleet.wait(2700);
    expect(room.status.state).toBe("live");
    await fleet.wait(300);
    expect(room.status.state).toBe("reconnecting");
    expect(fleet.dialled[0]!.abandoned).toBe(true);
  });

  test("a large keyframe may take its time, but not for ever", async () => {
    const { fleet, room } = await live();
    fleet.last.socket.deliver({ keyframe_bytes: 160 << 10 });
    await fleet.wait(12_700);
    expect(room.status.state).toBe("live");
    await fleet.wait(100);
    expect(room.status.state).toBe("reconnecting");
  });

  test("a link that dies after a large keyframe is still noticed within 3 s", async () => {
    const { fleet, room } = await live();
    fleet.last.socket.deliver({ keyframe_bytes: 1 << 20 });
    await fleet.wait(4000);
    fleet.last.socket.deliver(PING);
    await fleet.wait(2800);
    expect(room.status.state).toBe("reconnecting");
  });

  test("a quiet room lives on pings alone, each answered at once", async () => {
    const { fleet, room } = await live();
    for (let second = 1; second <= 120; second++) {
      await fleet.wait(1000);
      fleet.last.socket.deliver(PING);
      expect(fleet.last.sent.slice(second)).toEqual([Uint8Array.of(4, 9)]);
    }
    expect(room.status.state).toBe("live");
    expect(room.stats.roundTrip).toBe(300);
  });

  test("a page that was frozen reads what arrived before it gives its socket up", async () => {
    const fleet = new Fleet();
    let frozenFor = 0;
    fleet.platform.now = () => fleet.time.now + frozenFor;
    const { room } = await fleet.join();
    fleet.welcome();
    frozenFor = 4000;
    await fleet.wait(2750);
    fleet.last.socket.deliver(PING);
    await fleet.wait(1000);
    expect(room.status.state).toBe("live");
  });

  test("a gateway that never answers is passed over", async () => {
    const fleet = new Fleet();
    const { room } = await fleet.join({ url: ["http://a", "http://b"] });
    await fleet.wait(4500);
    expect(new Set(fleet.dialled.map(({ socket }) => socket.url)).size).toBe(2);
    expect(room.status).toMatchObject({ state: "connecting", attempt: 2, error: { code: "network" } });
  });

  test("added lag delays both directions and keeps their order", async () => {
    const { fleet, room } = await live();
    Object.assign(room.lag, { delay: 100, jitter: 30 });
    for (let id = 0; id < 20; id++) fleet.last.socket.deliver(Uint8Array.of(4, id, 0));
    await fleet.wait(99);
    expect(fleet.last.sent).toHaveLength(1);
    await fleet.wait(61);
    expect(fleet.last.sent.slice(1).map((pong) => pong[1])).toEqual([...Array(20).keys()]);
  });
});

test("ready waits for the welcome, or for its signal", async () => {
  const fleet = new Fleet();
  const { room } = await fleet.join();
  const abort = new AbortController();
  const [patient, impatient] = [room.ready(), room.ready(abort.signal)];
  abort.abort(new Error("no time"));
  fleet.welcome();
  await expect(impatient).rejects.toThrow("no time");
  await expect(patient).resolves.toBeUndefined();
});

test("a listener that throws is reported, and the room goes on", async () => {
  const fleet = new Fleet();
  const { room } = await fleet.join();
  room.onWelcome(() => {
    throw new Error("a bug in the page");
  });
  fleet.welcome();
  await expect(fleet.wait(0)).rejects.toThrow("a bug in the page");
  expect(room.status.state).toBe("live");
});

test("an address that is not http is refused with the cause", () => {
  expect(() => join({ name: "arena" }, { url: "ws://a", platform: new Fleet().platform })).toThrow("http://");
});
