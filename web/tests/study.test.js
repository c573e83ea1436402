import assert from "node:assert/strict";

import { browserTests } from "./harness.js";
import { OPENING, cards, gameId, logged, myTurn, press, slot } from "./table.js";

const test = browserTests();

test("the coach is off at first, then gives chances, a count, a hint and a take-back", async ({
  page,
  server,
  visit,
}) => {
  const id = await server.create([null, "greedy"], OPENING);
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
  const { hint } = await server.api(`games/${id}/hint`);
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
  async ({ page, server, visit }) => {
    const { id, turns } = await server.finish(await server.create(["random", "random", "random"]));
    await visit(`#/game/${id}`);
    await page.getByRole("link", { name: "Review", exact: true }).click();
    await page.getByText(`Turn 1 of ${turns}`).waitFor();
    assert.equal(await page.locator(".chart polyline").count(), 3);
    assert.equal(await page.locator(".ledger tbody tr").count(), 3);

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

test("the review gives a reason for a better move, and passes over costs within noise", async ({
  page,
  server,
  visit,
}) => {
  const { id } = await server.finish(await server.create(["random", "random"]));
  const reviewed = await server.api(`games/${id}/review`);
  const { review, actions } = reviewed;
  const [noisy, exact, large] = [...review.turns.keys()].filter(
    (turn) => review.turns[turn].seat === 0 && actions[turn].reason,
  );
  for (const turn of review.turns) turn.cost = 0;
  Object.assign(review.turns[noisy], { cost: 0.019, exact: false });
  Object.assign(review.turns[exact], { cost: 0.003, exact: true });
  Object.assign(review.turns[large], { cost: 0.021, exact: false });
  await page.route("**/api/games/*/review", (route) => route.fulfill({ json: reviewed }));
  await visit(`#/review/${id}`);
  await page.locator(".mistakes button").first().click();
  await page.locator(".comment").getByText(actions[large].reason).waitFor();
  const costs = await page.locator(".mistakes b").allTextContents();
  assert.deepEqual(
    costs.map((cost) => cost.slice(0, 4)),
    ["−2.1", "−0.3"],
  );

  await page.getByRole("slider", { name: "Turn" }).fill(`${noisy}`);
  await page.getByText(`Turn ${noisy + 1} of`).waitFor();
  assert.equal(await page.locator(".felt .best, .comment .better").count(), 0);
});

test(
  "a record file opens in the review, and a game can be deleted",
  async ({ page, server, visit }) => {
    const { id, turns } = await server.finish(await server.create(["greedy", "random"]));
    const record = await server.api(`games/${id}/record`);
    const lines = [record, { ...record, players: ["Ann", "Bo"] }].map((game) =>
      JSON.stringify(game),
    );
    const open = async (text) => {
      const chooser = page.waitForEvent("filechooser");
      await press(page, "Open a record file");
      const buffer = Buffer.from(text);
      await (await chooser).setFiles({ name: "games.jsonl", mimeType: "text/plain", buffer });
    };
    await visit("#/games");
    await open("not a record\n");
    await page.getByRole("alert").getByText("Cannot open games.jsonl: line 1").waitFor();
    await open(lines.join("\r\n"));
    await page.getByLabel("Game, 1 to 2").fill("2");
    await press(page, "Review");
    await page.getByText(`Turn 1 of ${turns}`).waitFor();
    const uploaded = gameId(page);

    await visit("#/games");
    const row = page.getByRole("listitem").filter({ hasText: "Ann, Bo" });
    await row.getByRole("button", { name: "Delete" }).click();
    await page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await row.waitFor({ state: "detached" });
    const ids = (await server.api("games")).games.map((game) => game.id);
    assert.ok(ids.includes(id) && !ids.includes(uploaded));
  },
  { expected: /status of 422/ },
);

test(
  "the editor answers from pile sizes, survives a reload and starts a game",
  async ({ page, visit }) => {
    await visit("#/editor");
    await page.getByLabel("Players").fill("2");
    await slot(page, "0a").click();
    await press(page, "3");
    await page.getByRole("textbox", { name: "Seat 0’s deck" }).fill("6");
    await page.getByRole("textbox", { name: "Seat 1’s deck" }).fill("k 10 ?");
    await page.reload();
    await page.getByRole("img", { name: "Main pile: 37 cards" }).waitFor();
    await press(page, "Ask the coach");
    await page.getByText("Best is to").waitFor();
    await page.getByText(/averaged over \d+ ways/).waitFor();

    await page.getByRole("textbox", { name: "Seat 1’s deck" }).fill("AAAA");
    await press(page, "Ask the coach");
    await page.getByText("The rank A occurs more than").waitFor();
    await page.getByRole("textbox", { name: "Seat 1’s deck" }).fill("2");
    await page.getByLabel("The main pile is gone").check();
    await page.getByRole("img", { name: "Casualties: 38 cards" }).waitFor();

    await press(page, "JSON");
    const seats = [
      { zone: "2♠Q♥A♦", deck: "3QT6" },
      { zone: "598", deck: "8A7K" },
    ];
    await page.getByLabel("paste another").fill(JSON.stringify({ main: 0, seats }));
    await press(page, "Load");
    await press(page, "Ask the coach");
    await page.getByText("These figures are exact").waitFor();
    assert.equal(await page.locator(".moves b").first().textContent(), "51.4%");

    await press(page, "JSON");
    await page.getByLabel("paste another").fill(JSON.stringify(OPENING.position).toLowerCase());
    await press(page, "Load");
    await press(page, "Play from here");
    await press(page, "Play");
    await myTurn(page);
    assert.deepEqual((await cards(page)).slice(0, 2), ["Fox’s ace", "Fox’s king"]);
  },
  { expected: /status of 422/ },
);
