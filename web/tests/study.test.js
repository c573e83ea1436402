import assert from "node:assert/strict";

import { browserTests } from "./harness.js";
import {
  OPENING,
  cards,
  downloaded,
  gameId,
  importFile,
  logged,
  myTurn,
  press,
  reviewIsWhole,
  slot,
} from "./table.js";

const test = browserTests();

test("the coach is off at first, then gives chances, a count, a hint and a take-back", async ({
  page,
  backend,
  visit,
}) => {
  const id = await backend.create([null, "greedy"], OPENING);
  await visit(`#/game/${id}`);
  await myTurn(page);
  assert.equal(await page.getByRole("button", { name: "Hint" }).count(), 0);
  assert.equal(await page.locator(".chance:not(:empty)").count(), 0);

  await page.getByRole("switch", { name: "Coach" }).check();
  await page.getByRole("img", { name: /Chances to win: You \d+%, Fox \d+%/ }).waitFor();
  await page.getByText("Card counter").click();
  const unseen = await page.getByRole("row", { name: "Unseen" }).locator("td").allTextContents();
  assert.equal(unseen.join(""), "4344444444423");

  await press(page, "Hint");
  const { hint } = await backend.api(`games/${id}/hint?depth=2`);
  await page.getByText(hint.text).waitFor();
  assert.equal(await page.locator(".felt .best").count(), 1);

  const before = await cards(page);
  await press(page, "Flip");
  await myTurn(page);
  assert.equal((await logged(page)).length, 2);
  assert.equal(await page.locator(".felt .best").count(), 0);
  await press(page, "Take back");
  await myTurn(page);
  assert.deepEqual([await cards(page), await logged(page)], [before, []]);
});

test(
  "the review steps through a game, finds a costly move and plays on from it",
  async ({ page, backend, visit }) => {
    const { id, turns } = await backend.finish(
      await backend.create(["random", "random", "random"]),
    );
    await visit(`#/game/${id}`);
    await page.getByRole("link", { name: "Review", exact: true }).click();
    await page.getByText(`Turn 1 of ${turns}`).waitFor();
    await reviewIsWhole(page);
    assert.equal(await page.locator(".chart polyline").count(), 3);
    for (let seat = 0; seat < 3; seat++) {
      const cells = await page
        .locator(".ledger tbody tr")
        .nth(seat)
        .locator("td")
        .allTextContents();
      const [start, luck, own, others, end] = cells.map(
        (it) => +it.replace("−", "-").replace(".", ""),
      );
      assert.equal(start + luck + own + others, end);
    }

    const first = await cards(page);
    await page.keyboard.press("End");
    await page
      .locator(".comment")
      .getByText(/ wins\.$/)
      .waitFor();
    assert.ok(await page.getByRole("button", { name: "Play on from here" }).isDisabled());
    await press(page, "Previous turn");
    await page.getByText(`Turn ${turns} of ${turns}`).waitFor();
    await press(page, "First turn");
    await press(page, "Next turn");
    await page.getByText(`Turn 2 of ${turns}`).waitFor();
    await page.keyboard.press("ArrowLeft");
    await page.getByText(`Turn 1 of ${turns}`).waitFor();
    assert.deepEqual(await cards(page), first);

    // Whatever the model, it finds fault with some of thirty random moves.
    await page.getByLabel("Made by").selectOption("Fox");
    await page.locator(".mistakes button").first().click();
    await page.getByText("Better was to").waitFor();
    assert.equal(await page.locator(".felt .best, .felt .played").count(), 2);
    const shown = (await cards(page)).map((name) => name.replace("Fox’s", "Your"));
    await press(page, "Play on from here");
    await press(page, "Play");
    await myTurn(page);
    assert.notEqual(gameId(page), id);
    assert.deepEqual((await cards(page)).sort(), shown.sort());
  },
  { speed: "fast" },
);

test("the chance beside my name is the hint's, and is called exact when it is", async ({
  page,
  backend,
  visit,
}) => {
  const casualties = "222233334445555666777788999TTJJJQQQKKAAA";
  const seats = [
    { zone: "--K" },
    { zone: "9--" },
    { zone: "--A" },
    { zone: "K88", deck: "46TTJQ" },
  ];
  const late = { rules: { players: 4 }, turn: 0, passes: 2, main: 0, casualties, seats };
  const tooLarge = {
    ...late,
    casualties: "2233445556677788999TTJJJQQQKKAAA",
    seats: seats.with(3, { zone: "K88", deck: "2233445667TTJQ" }),
  };
  const duel = { rules: { players: 2 }, turn: 0, seats: [{ zone: "K--" }, { zone: "Q--" }] };
  for (const [sketch, isExact] of [
    [tooLarge, false],
    [late, true],
    [duel, true],
  ]) {
    const id = await backend.create(
      sketch.seats.map((_, seat) => (seat ? "greedy" : null)),
      { sketch },
    );
    await visit(`#/game/${id}`);
    await page.locator(`[data-players="${sketch.seats.length}"]`).waitFor();
    await page.getByRole("switch", { name: "Coach" }).check();
    await press(page, "Hint");
    const hint = await page.locator(".hint").getByText("Your chance to win").textContent();
    const [, exactly, figure] = /chance to win is (exactly )?([\d.]+)%/.exec(hint);
    const shown = await page.locator(".near .chance").textContent();
    assert.ok(Math.abs(parseFloat(shown) - figure) <= 0.5, `${shown} and ${hint}`);
    assert.deepEqual([shown.includes("exact"), exactly !== undefined], [isExact, isExact]);
  }
});

test("a review stops when it is left, and goes on from where it was", async ({
  page,
  backend,
  visit,
}) => {
  const { id } = await backend.finish(await backend.create(Array(8).fill("random")));
  await visit(`#/review/${id}`);
  await page.waitForFunction(
    () => document.querySelector("progress").value > 0 && (location.hash = "#/"),
  );
  await page.locator(".hero").waitFor();
  const step = async () => (await backend.api(`games/${id}/study`, {})).progress;
  const first = await step();
  await page.waitForTimeout(1000);
  const [second, third] = [await step(), await step()];
  assert.ok(first > 0 && third < 1);
  assert.ok(
    Math.abs(second - first - (third - second)) < 1e-9,
    "it went on with nobody to read it",
  );
});

test("progress reviews my games, and my worst moves come back as puzzles", async ({
  page,
  backend,
  visit,
}) => {
  for (const seed of ["1", "2"]) {
    await backend.finish(
      await backend.create([{ name: "Ann", bot: null }, "greedy"], undefined, seed),
    );
  }
  await visit("#/progress");
  const own = page.locator(".panel", { has: page.getByRole("heading", { name: "Ann" }) });
  await own.getByText(/In the last 2 games, a move lost \d/).waitFor();
  assert.equal(await own.locator(".losses a").count(), 2);
  await own.getByRole("link", { name: "Try again" }).first().click();
  await page.getByText("Find a better move").waitFor();
  const [id, turn] = page.url().split("/").slice(-2);
  const { legal, solution } = await backend.api(`games/${id}/puzzles/${turn}`);
  const attempt = async (move) => {
    if (!move.includes("x")) return press(page, move === "flip" ? "Flip" : "Pass");
    await slot(page, `0${move[0]}`).click();
    await slot(page, move.slice(2)).click();
  };
  await attempt(legal.at(-1).move);
  await page.getByText("points worse than the best").waitFor();
  await attempt(solution.move);
  await page.getByText(solution.text).waitFor();
  await press(page, "Next puzzle");
  await page.getByText("Find a better move").waitFor();
  await visit("#/progress");
  await own.getByText("solved").waitFor();
});

test("games are exported and imported with their names, and can be deleted", async ({
  page,
  backend,
  visit,
}) => {
  const seats = [
    { name: "Cy", bot: "greedy" },
    { name: "Di", bot: null },
  ];
  const { turns } = await backend.finish(await backend.create(seats));
  await visit("#/games");
  const exported = (await downloaded(page, "Export all")).split("\n");
  const line = exported.find((it) => it.includes('"Di"'));
  await importFile(page, `${line}\r\n${line}`);
  await page.getByLabel("Game, 1 to 2").fill("2");
  await press(page, "Open");
  await page.getByText(`Turn 1 of ${turns}`).waitFor();
  assert.deepEqual((await backend.api(`games/${gameId(page)}`)).seats, seats);

  await visit("#/games");
  await importFile(page, `${line}\n${line}`);
  await page.getByLabel("All 2 games").check();
  await press(page, "Open");
  const rows = page.getByRole("listitem").filter({ hasText: "Di against Greedy" });
  await rows.nth(3).waitFor();
  await rows.first().getByRole("button", { name: "Delete" }).click();
  await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
  await rows.nth(3).waitFor({ state: "detached" });
  assert.equal(await rows.count(), 3);
});

test(
  "a link holds a whole game, and one that is cut short says so",
  async ({ page, backend, visit }) => {
    const { id, turns } = await backend.finish(await backend.create(["greedy", "random", null]));
    const record = await backend.api(`games/${id}/record`);
    await visit(`#/game/${id}`);
    await press(page, "Share");
    const link = await page.getByLabel("Link").inputValue();
    const opened = [];
    for (let visits = 0; visits < 2; visits++) {
      await visit("#/games");
      await page.goto(link);
      await page.getByText(`Turn 1 of ${turns}`).waitFor();
      opened.push(gameId(page));
    }
    assert.ok(opened[0] !== id && opened[0] === opened[1]);
    assert.deepEqual(await backend.api(`games/${opened[0]}/record`), record);
    await page.goto(link.slice(0, -40));
    await page.getByText("Was all of it copied?").waitFor();
  },
  { expected: /status of 422/ },
);
