import assert from "node:assert/strict";

import axe from "axe-core";

import { DESKTOP, PHONE, browserTests } from "./harness.js";
import { myTurn, press, slot } from "./table.js";

const test = browserTests();

async function assertAccessible(page, screen) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, [], screen);
  const fits = () => document.documentElement.scrollWidth <= innerWidth;
  assert.ok(await page.evaluate(fits), `${screen} scrolls sideways`);
}

for (const [colorScheme, viewport] of [
  ["light", DESKTOP],
  ["dark", PHONE],
]) {
  test(
    `every screen passes axe: ${colorScheme}, ${viewport.width} wide`,
    async ({ page, server, visit }) => {
      const check = async (screen, landmark) => {
        await page.locator(landmark).first().waitFor();
        await assertAccessible(page, screen);
      };
      const finished = await server.finish(await server.create(["random", "greedy", "greedy"]));
      const fresh = await server.create([null, "greedy", "greedy", "greedy"]);
      await visit();
      await check("home", ".hero");
      for (const dialog of ["Custom game", "Rules", "Settings"]) {
        await press(page, dialog);
        await check(dialog, "dialog");
        await page.keyboard.press("Escape");
      }
      await visit(`#/game/${fresh}`);
      await page.getByRole("switch", { name: "Coach" }).check();
      await page.getByText("Card counter").click();
      await press(page, "Hint");
      await slot(page, "0a").click();
      await check("game", ".felt .best");
      await visit(`#/game/${finished.id}`);
      await check("result", ".result");
      await visit(`#/review/${finished.id}`);
      await check("review", ".ledger");
      await visit("#/games");
      await check("games", ".games");
      await visit("#/editor");
      await press(page, "Ask the coach");
      await check("editor", ".moves");
    },
    { colorScheme, viewport, reducedMotion: "reduce" },
  );
}

test("tables of 2 to 8 fit the screen with their buttons, and no seats overlap", async ({
  page,
  server,
  visit,
}) => {
  for (let players = 2; players <= 8; players++) {
    await visit(`#/game/${await server.create([null, ...Array(players - 1).fill("greedy")])}`);
    await page.locator(`[data-players="${players}"]`).waitFor();
    await myTurn(page);
    for (const viewport of [DESKTOP, PHONE]) {
      await page.setViewportSize(viewport);
      const boxes = await page
        .locator(".seat, .centre, .bar")
        .evaluateAll((parts) => parts.map((part) => part.getBoundingClientRect().toJSON()));
      const where = `${players} players, ${viewport.width} wide`;
      for (const [index, a] of boxes.entries()) {
        assert.ok(a.left >= 0 && a.right <= viewport.width && a.bottom <= viewport.height, where);
        const apart = (b) =>
          a.right <= b.left || b.right <= a.left || a.bottom <= b.top || b.bottom <= a.top;
        assert.ok(boxes.slice(0, index).every(apart), where);
      }
    }
  }
});

for (const [players, height] of [
  [4, 664],
  [8, 844],
]) {
  test(
    `on a phone no note covers the bar: ${players} players, ${height} high`,
    async ({ page, server, visit }) => {
      const isOnTop = (part) => {
        const { left, top, width, height } = part.getBoundingClientRect();
        const hit = (y) => document.elementFromPoint(left + width / 2, y);
        return [top + 2, top + height - 2].every((y) => part.contains(hit(y)));
      };
      const assertUncovered = async (note) => {
        await note.waitFor();
        await page.evaluate(() => scrollTo(0, 0));
        // The bar is measured in the frame after it changes.
        await page.evaluate(async () => {
          for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        });
        for (const part of [
          page.getByRole("button", { name: "Pass" }),
          page.locator(".status"),
          note,
        ]) {
          assert.ok(await part.evaluate(isOnTop), await part.textContent());
        }
      };
      await visit(`#/game/${await server.create([null, ...Array(players - 1).fill("greedy")])}`);
      await myTurn(page);
      await assertUncovered(page.locator(".note", { hasText: "The goal" }));
      await page.getByRole("switch", { name: "Coach" }).check();
      await press(page, "Hint");
      await assertUncovered(page.locator(".note", { hasText: "Best is to" }));
    },
    { viewport: { ...PHONE, height } },
  );
}

test(
  "the chosen theme overrides the system's, and is remembered",
  async ({ page, visit }) => {
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    await visit();
    const light = await background();
    await press(page, "Settings");
    await page.getByLabel("Dark").check();
    await page.reload();
    await page.locator(".hero").waitFor();
    assert.notEqual(await background(), light);
  },
  { colorScheme: "light" },
);
