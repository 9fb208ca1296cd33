import { expect, test } from "vitest";
import { Fleet, jwt, refusal } from "../fleet.testkit";
import { Lobby } from "./index";

const ticket = (state: string, waited = 0) => Response.json({ id: "t", state, waited_ms: waited });

/** A lobby whose requests get these answers, in order. */
function lobbyOf(...answers: Response[]) {
  const fleet = new Fleet();
  fleet.respond = () => answers.shift()!;
  const lobby = new Lobby({ url: "http://a", token: "secret", platform: fleet.platform });
  return { fleet, lobby, paths: () => fleet.requests.map(({ url }) => url.slice("http://a/v1/".length)) };
}

test("a search waits through an outage, and queues again when its ticket is lost", async () => {
  const { fleet, lobby, paths } = lobbyOf(
    ticket("waiting"),
    refusal("unavailable", true),
    refusal("not_found"),
    ticket("waiting", 7),
    ticket("matched"),
  );
  const waits: number[] = [];
  const found = lobby.findMatch("dots", { onWait: ({ waitedMs }) => waits.push(waitedMs) });
  while (fleet.requests.length < 5) await fleet.wait(100);
  expect((await found).state).toBe("matched");
  expect(waits).toEqual([0, 7]);
  expect(paths()).toEqual(["tickets", "tickets/t?wait", "tickets/t?wait", "tickets", "tickets/t?wait"]);
});

test.each(["matched", "cancelled"])("an aborted search ends as its cancel does: %s", async (state) => {
  const { lobby, paths } = lobbyOf(ticket("waiting"), ticket(state));
  const abort = new AbortController();
  const found = lobby.findMatch("dots", { signal: abort.signal, onWait: () => abort.abort("cancelled") });
  expect(await found.then((last) => last.state).catch((reason: unknown) => reason)).toBe(state);
  expect(paths()).toEqual(["tickets", "tickets/t"]);
});

test("a party is watched from its last version, until the session is in none", async () => {
  const { lobby, paths } = lobbyOf(Response.json({ version: 4 }), refusal("not_found"));
  await lobby.watchParty(() => undefined);
  expect(paths()).toEqual(["party?after=0", "party?after=4"]);
});

test.each([
  ["a function renews it", (refused: boolean) => jwt("ada", +refused), "matched", `GET ${jwt("ada", 1)}`],
  ["nothing can, so the ticket goes", jwt("ada", 0), "unauthorized", `DELETE ${jwt("ada", 0)}`],
])("a token expires in the queue, and %s", async (_, token, outcome, last) => {
  const fleet = new Fleet();
  const answers = [ticket("waiting"), refusal("unauthorized"), ticket("matched")];
  fleet.respond = () => answers.shift()!;
  const found = new Lobby({ url: "http://a", token, platform: fleet.platform }).findMatch("dots");
  expect(await found.then(({ state }) => state).catch(({ code }) => code)).toBe(outcome);
  expect(fleet.requests.map(({ method, token }) => `${method} ${token}`).slice(2)).toEqual([last]);
});

test("a guest whose session expires in the queue cancels its ticket, and queues as a new one", async () => {
  const fleet = new Fleet();
  const session = (token: string) => Response.json({ token });
  const answers = [session("old"), ticket("waiting"), refusal("unauthorized"), session("new"), refusal("not_found")];
  answers.push(ticket("cancelled"), ticket("matched"));
  fleet.respond = () => answers.shift()!;
  await new Lobby({ url: "http://a", platform: fleet.platform }).findMatch("dots");
  expect(fleet.requests.slice(-2)).toMatchObject([
    { method: "DELETE", token: "old" },
    { method: "POST", token: "new" },
  ]);
});
