import { copyLink } from "./clipboard";
import { button, element } from "./dom";
import type { Synthesizer } from "./sound";

const SPEAKER = "M4 9.5v5h3.5L12 18.5v-13L7.5 9.5z";
/** Strokes on a square of 24. */
const ICONS = {
  leave: "M10 5H6a1 1 0 0 0-1 1v12a1 1 0 0 0 1 1h4M15 8l4 4-4 4M19 12h-9",
  link: "M9.5 14.5l5-5M11 7l1.5-1.5a4.2 4.2 0 0 1 6 6L17 13M13 17l-1.5 1.5a4.2 4.2 0 0 1-6-6L7 11",
  watch: "M3 12s3.2-6 9-6 9 6 9 6-3.2 6-9 6-9-6-9-6zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z",
  sound: `${SPEAKER}M15.5 9.5a3.5 3.5 0 0 1 0 5M18 7a7 7 0 0 1 0 10`,
  muted: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5`,
  help: "M8.5 9a3.5 3.5 0 1 1 5.2 3c-1.1.7-1.7 1.3-1.7 2.6M12 18.4v.1",
  graph: "M6 19v-4M12 19v-9M18 19V5",
  scores: "M9 7h10M9 12h10M9 17h10M5 7v.1M5 12v.1M5 17v.1",
  more: "M5.5 11.5v1M12 11.5v1M18.5 11.5v1",
  screen: "M5 9V5h4M15 5h4v4M19 15v4h-4M9 19H5v-4",
};

function icon(name: keyof typeof ICONS): SVGElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", ICONS[name]);
  return svg;
}

interface Tools {
  sound: Synthesizer;
  leave(): void;
  /** The address that brings a friend into this room. */
  link(): string;
  stepOut(): void;
  say(text: string): void;
  /** Runs `act` at once, or after a question where one stray touch would cost a seat. */
  confirm(question: string, yes: string, act: () => void): void;
  toggleScores(): void;
  toggleHint(): void;
  toggleGraph(): void;
}

/** Makes the row of buttons in the corner, and adds their keys to `shortcuts`. */
export function toolbar(tools: Tools, shortcuts: Map<string, () => void>): HTMLElement {
  const root = element("nav", "rt-toolbar rt-glass");
  const add = (name: keyof typeof ICONS, label: string, key: string, run: () => void) => {
    const tool = root.appendChild(button("", `rt-tool rt-tool-${name}`, run));
    tool.append(icon(name));
    tool.ariaLabel = label;
    tool.title = key ? `${label} (${key})` : label;
    if (key) shortcuts.set(`Key${key}`, run);
    return tool;
  };
  const showSound = () => {
    mute.replaceChildren(icon(tools.sound.muted ? "muted" : "sound"));
    mute.ariaPressed = String(tools.sound.muted);
  };

  add("leave", "Leave", "", () => tools.confirm("Leave this room?", "Leave", tools.leave));
  add("link", "Copy the link to this room", "", () => void copyLink(tools.link(), tools.say));
  add("watch", "Give up the seat and watch", "", () => tools.confirm("Give up your seat?", "Watch", tools.stepOut));
  // Where there is little room, the tools after this one wait behind it.
  const more = add("more", "More", "", () => (more.ariaExpanded = String(more.ariaExpanded !== "true")));
  more.ariaExpanded = "false";
  root.addEventListener("click", ({ target }) => more.contains(target as Node) || (more.ariaExpanded = "false"));
  add("scores", "All scores", "B", tools.toggleScores);
  const mute = add("sound", "Mute", "M", () => {
    tools.sound.toggle();
    showSound();
  });
  showSound();
  add("help", "Goal and controls", "H", tools.toggleHint);
  add("graph", "Net graph", "N", tools.toggleGraph);
  if (document.fullscreenEnabled) {
    add("screen", "Full screen", "", () => {
      const change = document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen();
      change.catch(() => tools.say("The browser refused full screen."));
    });
  }
  return root;
}
