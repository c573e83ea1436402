// Shows the screen that the address names.

import { fill, find, h } from "./dom.js";
import { editorScreen } from "./editor.js";
import { homeScreen } from "./home.js";
import { libraryScreen } from "./library.js";
import { playScreen } from "./play.js";
import { reviewScreen } from "./review.js";
import { openRules } from "./rules.js";
import { openSettings, remember, settings } from "./settings.js";
import { explain } from "./widgets.js";

/** @import { Screen } from "./types.js" */

/** @type {[RegExp, (argument: string) => Promise<Screen>, waiting?: string][]} */
const ROUTES = [
  [/^#\/game\/(\w+)$/, playScreen],
  [/^#\/review\/(\w+)$/, reviewScreen, "Weighing every move…"],
  [/^#\/games$/, libraryScreen],
  [/^#\/editor\/?(.*)$/, editorScreen],
];

/** @type {Screen | undefined} */
let screen;
let visits = 0;

/** @type {(error: unknown) => Screen} */
const failure = (error) => ({
  title: "Problem",
  element: h(
    "div",
    { class: "page" },
    h("h1", {}, "That did not work"),
    h("p", { class: "panel" }, explain(error)),
    h("p", {}, h("a", { href: "#/games" }, "See your games")),
  ),
});

function load() {
  for (const [pattern, make, waiting = ""] of ROUTES) {
    const match = pattern.exec(location.hash);
    if (!match) continue;
    document.body.dataset.waiting = waiting;
    return make(match[1]);
  }
  return homeScreen();
}

async function navigate() {
  const visit = ++visits;
  const main = find("main");
  screen?.close?.();
  screen = undefined;
  main.ariaBusy = "true";
  const next = await load().catch(failure);
  if (visit !== visits) return;
  main.ariaBusy = null;
  document.body.dataset.waiting = "";
  screen = next;
  document.title = `${screen.title} · Peace`;
  for (const link of document.querySelectorAll("nav a")) {
    const section = location.hash.split("/", 2).join("/") || "#/";
    link.ariaCurrent = link.getAttribute("href") === section ? "page" : null;
  }
  fill(main, screen.element);
  if (visit > 1) main.focus({ preventScroll: true });
  scrollTo(0, 0);
  screen.open?.();
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return;
  const isCharacter = key.length === 1;
  // Switches and radio buttons need the arrows, but have no use for letters.
  const owners = isCharacter ? "input:not([type=radio], [type=checkbox])" : "input, [role=log]";
  if (target.closest(`${owners}, select, textarea, dialog`)) return;
  if (isCharacter && (!settings.keys || event.repeat)) return;
  if (screen?.onKey?.(key)) event.preventDefault();
}

remember({});
find("#open-rules").onclick = openRules;
find("#open-settings").onclick = openSettings;
addEventListener("keydown", onKey);
addEventListener("keydown", () => (document.body.dataset.input = "keys"));
addEventListener("pointerdown", () => (document.body.dataset.input = "pointer"));
addEventListener("hashchange", navigate);
navigate();
