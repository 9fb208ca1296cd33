// Runs before a game's script under `roomtide dev`. It reloads the page when its files change, and shows their mistakes.

import "./reload.css";
import { element } from "../../../../client/web/src/shell/dom";

const RETRY_MS = 500;

const own: { revision?: string } = JSON.parse(document.getElementById("roomtide-page")?.textContent ?? "{}");
const text = element("pre");
const problem = element(
  "div",
  "rt-problem",
  element("h1", "", "The page has a mistake"),
  text,
  element("p", "", "Save the file again, and this page reloads into its seat."),
);
problem.role = "alert";

function listen(): void {
  const socket = new WebSocket(`ws${location.origin.slice(4)}${location.pathname}/news`);
  // The SDK takes this as its cue to reconnect, instead of waiting out its backoff.
  socket.addEventListener("open", () => dispatchEvent(new Event("online")));
  socket.addEventListener("close", () => setTimeout(listen, RETRY_MS));
  socket.addEventListener("message", ({ data }) => {
    const status: { revision: string; problem: string } = JSON.parse(data);
    text.textContent = status.problem;
    if (status.problem) document.body.append(problem);
    else if (status.revision !== own.revision) location.reload();
    else problem.remove();
  });
}

listen();
