/* global document, innerWidth, innerHeight, matchMedia */
// Runs in a game's page, and returns what is wrong with its layout.
export default () => {
  const PARTS = `.rt-toolbar, .rt-room, .rt-net, .rt-feed, .rt-stick, .rt-clock, .rt-status, .rt-question, .rt-board, .rt-banner,
    .rt-lock, .rt-hint, .rt-badge, .rt-key, .rt-area > *, .rt-replay`;
  const TOUCH_TARGET = 44;
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((part) => part.offsetHeight > 0);
  const nameOf = (part) => `${part.classList[0] ?? part.tagName} "${(part.ariaLabel ?? part.innerText).slice(0, 20)}"`;
  const faults = [];

  const parts = shown(PARTS).map((part) => ({ name: nameOf(part), part, box: part.getBoundingClientRect() }));
  parts.forEach(({ name, part, box }, i) => {
    if (box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight)
      faults.push(`${name} is off the screen`);
    if (part.matches(".rt-banner, .rt-hint") && part.scrollHeight > part.clientHeight + 1)
      faults.push(`${name} is cut short`);
    for (const { name: other, box: b } of parts.slice(0, i)) {
      const across = Math.min(box.right, b.right) - Math.max(box.left, b.left);
      const down = Math.min(box.bottom, b.bottom) - Math.max(box.top, b.top);
      if (across > 1 && down > 1) faults.push(`${name} covers ${other}`);
    }
  });
  for (const control of matchMedia("(pointer: coarse)").matches ? shown("button, select") : []) {
    if (Math.min(control.offsetWidth, control.offsetHeight) < TOUCH_TARGET)
      faults.push(`${nameOf(control)} is too small for a finger`);
  }
  return faults;
};
