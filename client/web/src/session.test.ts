import { describe, expect, test } from "vitest";
import { Fleet } from "./fleet.testkit";
import { listGames, listRooms } from "./lobby/index";
import { SESSION_KEY } from "./platform";

const refusal = (code: string, retry: boolean) =>
  Response.json({ error: { code, message: `because ${code}`, retry } }, { status: 400 });

describe("sessions", () => {
  test("a reload joins with the same session, and does not insist on a seat that may be gone", async () => {
    const fleet = new Fleet();
    await fleet.join({ name: "Ada" });
    fleet.welcome();
    await fleet.join({ name: "Ada" });
    expect(fleet.open()).toEqual({ token: "guest1", game: "arena" });
    expect(fleet.requests).toEqual([{ url: "http://a/v1/sessions", body: { name: "Ada" } }]);
  });

  test.each([
    ["version 1", '{"token":"kept","name":"Ada","expires":4102444800}', "kept"],
    ["another name", '{"token":"kept","name":"Bob","expires":4102444800}', "guest1"],
    ["an expired session", '{"token":"kept","name":"Ada","expires":1000}', "guest1"],
    ["damage", '{"tok', "guest1"],
    ["null", "null", "guest1"],
  ])("a stored record with %s", async (_, record, token) => {
    const fleet = new Fleet();
    fleet.stored.set(SESSION_KEY, record);
    await fleet.join({ name: "Ada" });
    expect(fleet.open().token).toBe(token);
  });

  test("a stored token that the fleet no longer knows is replaced, once", async () => {
    const fleet = new Fleet();
    await fleet.join();
    const { room } = await fleet.join();
    fleet.close("unauthorized", false);
    await fleet.wait(0);
    expect(fleet.open().token).toBe("guest2");
    fleet.close("unauthorized", false);
    expect(room.status.state).toBe("closed");
  });

  test("a token of the page's own is never swapped for a guest's", async () => {
    const fleet = new Fleet();
    const { room } = await fleet.join({ token: "signed" });
    expect(fleet.open().token).toBe("signed");
    fleet.close("unauthorized", false);
    expect(room.status.state).toBe("closed");
    expect(fleet.requests).toEqual([]);
  });

  test("a session that cannot be made now is asked for again", async () => {
    const fleet = new Fleet();
    const { respond } = fleet;
    fleet.respond = () => refusal("unavailable", true);
    const { room } = await fleet.join();
    expect(room.status).toMatchObject({ state: "connecting", error: { code: "unavailable" } });
    fleet.respond = respond;
    await fleet.wait(200);
    expect(fleet.open().token).toBe("guest2");
  });
});

describe("lists", () => {
  test("a gateway that is down, or is no gateway, is passed over", async () => {
    const fleet = new Fleet();
    fleet.respond = (url) => {
      if (url.startsWith("http://a")) throw new TypeError("fetch failed");
      if (url.startsWith("http://b")) return new Response("<h1>Bad Gateway</h1>", { status: 502 });
      return Response.json({ games: [{ name: "dots", tick_rate: 30 }] });
    };
    const games = await listGames({ url: ["http://a", "http://b", "http://c"], platform: fleet.platform });
    expect(games).toEqual([{ name: "dots", tickRate: 30, options: [] }]);
  });

  test("a final refusal ends the search, with its cause", async () => {
    const fleet = new Fleet();
    fleet.respond = () => refusal("bad_request", false);
    const rooms = listRooms({ url: ["http://a", "http://b"], game: "a&b", limit: 5, platform: fleet.platform });
    await expect(rooms).rejects.toMatchObject({ code: "bad_request", message: "because bad_request" });
    expect(fleet.requests).toMatchObject([{ url: "http://a/v1/rooms?game=a%26b&limit=5" }]);
  });
});
