// What a person does and sees at the table.

/** Seat 0 is to move with a 3 and a king against an ace and a king. */
export const OPENING = {
  position: { rules: { players: 2 }, turn: 0, main: 46, seats: [{ zone: "3K?" }, { zone: "AK?" }] },
};

export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const slot = (page, spot) => page.locator(`[data-spot="${spot}"]`);
export const gameId = (page) => page.url().split("/").at(-1);
export const logged = (page) => page.locator(".log li").allTextContents();

/** Every slot, as a screen reader names it. */
export const cards = (page) =>
  page.locator(".slot").evaluateAll((slots) => slots.map((slot) => slot.ariaLabel.split(":")[0]));

/** Waits for a person's turn and returns true, or for the game's end and returns false. */
export async function myTurn(page) {
  const found = await page.waitForFunction(
    () => document.querySelector(".status.urgent, .result")?.className,
  );
  return (await found.jsonValue()) !== "result";
}

/** Attacks if there is a target, a weaker one for choice; or else flips or passes. */
export async function clickAMove(page) {
  const ready = page.locator("[data-offer=ready]");
  if (await ready.count()) {
    await ready.first().click();
    const winning = page.locator("[data-offer=win]");
    const others = page.locator("[data-offer=tie], [data-offer=loss]");
    await ((await winning.count()) ? winning : others).first().click();
  } else {
    await press(page, (await page.locator("[data-offer=flip]").count()) ? "Flip" : "Pass");
  }
}
