import { element, setText } from "../../../../client/web/src/shell/dom";
import type { Share, TextTable } from "./data";

/** Gives `parent` one child for each item, and keeps those it has, so that scrolling and selection survive an update. */
export function fill<T, E extends Element>(
  parent: Element,
  items: readonly T[],
  make: () => E,
  update: (child: E, item: T) => void,
): void {
  while (parent.children.length > items.length) parent.lastElementChild!.remove();
  items.forEach((item, i) => update((parent.children[i] as E | undefined) ?? parent.appendChild(make()), item));
}

export function showTables(parent: Element, tables: readonly TextTable[]): void {
  const make = () =>
    element(
      "article",
      "",
      element("h3", "", element("b"), element("span")),
      element("div", "scroll", element("table", "", element("thead", "", element("tr")), element("tbody"))),
    );
  fill(parent, tables, make, (article, { name, columns, rows, total, cap }) => {
    const shown = rows.length < total ? `, the first ${rows.length} shown` : "";
    article.dataset.name = name;
    setText(article.querySelector("b")!, name);
    setText(article.querySelector("span")!, cap ? `${total} of ${cap} rows${shown}` : "");
    fill(article.querySelector("thead tr")!, columns, () => element("th"), setText);
    fill(
      article.querySelector("tbody")!,
      rows,
      () => element("tr"),
      (line, cells) => fill(line, cells, () => element("td"), showCell),
    );
  });
}

/** A narrow column cuts a long value short, so the pointer shows it whole. */
function showCell(cell: Element, text: string): void {
  setText(cell, text);
  if (cell.getAttribute("title") !== text) cell.setAttribute("title", text);
}

/** Shows the shares as bars, after their sum. */
export function showShares(parent: Element, shares: readonly Share[]): void {
  const total = shares.reduce((sum, { bytes }) => sum + bytes, 0);
  const make = () => element("li", "", element("span"), element("meter"), element("span", "number"));
  fill(parent, [{ name: "Total", bytes: total }, ...shares], make, (line, { name, bytes }) => {
    setText(line.firstElementChild!, name);
    line.querySelector("meter")!.value = total > 0 ? bytes / total : 0;
    setText(line.lastElementChild!, Math.round(Math.max(bytes, 0)).toLocaleString("en"));
  });
}
