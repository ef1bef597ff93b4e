// The flame graphs that tests/test_svg_output.py writes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { open } from "./harness.js";

const box = (page, name) =>
	page.locator("#frames g", { has: page.locator("text", { hasText: name }) }).first();
const widthOf = async (page, name) => Math.round((await box(page, name).boundingBox()).width);
const labels = (page) => page.locator("#frames text").allTextContents();

async function search(page, text) {
	await page.keyboard.press("Control+f");
	await page.keyboard.insertText(text);
	return page.locator("#matched").textContent();
}

test("zoom and search", async (t) => {
	const page = await open(t, "plain.svg");
	const whole = await widthOf(page, "main");
	await box(page, "parse").click();
	assert.equal(await widthOf(page, "parse"), whole);
	assert.deepEqual(await labels(page), ["all", "app", "main", "parse", "lex", "parse", "lex"]);
	await page.locator("#reset").click();
	assert.ok((await labels(page)).includes("run"));

	assert.equal(await search(page, "PARSE"), "Matched: 40.00%"); // recursion counts once
	assert.equal(await page.locator(".match").count(), 2);
	assert.equal(await search(page, "^(lex|run)$"), "Matched: 100.00%");
	assert.equal(await search(page, "("), "No match");
	await box(page, "run").click();
	await page.keyboard.press("Escape");
	await page.keyboard.press("Escape");
	assert.equal(await page.locator("#matched").textContent(), "");
	assert.ok((await labels(page)).includes("lex"));
});

test("names stay text, and labels stay in their boxes", async (t) => {
	const page = await open(t, "awkward.svg");
	assert.ok((await labels(page)).includes('<script>alert("x")</script>'));
	assert.equal(await search(page, "]]>&amp"), "Matched: 20.00%");
	const spills = (text) => text.getBBox().width > text.previousSibling.getBBox().width;
	for (const text of await page.locator("#frames text").all())
		assert.ok(!(await text.evaluate(spills)));
});

test("the script draws what the still picture shows", async (t) => {
	const viewport = { width: 1216, height: 600 };
	const live = await open(t, "diff.svg", { viewport });
	const still = await open(t, "diff.svg", { viewport, javaScriptEnabled: false });
	assert.deepEqual(await labels(live), await labels(still));
	assert.equal(await search(live, "grown"), "Matched: 20.00% of base, 37.50% of new");
});

test("zoom reaches frames below the last row", async (t) => {
	const page = await open(t, "tall.svg");
	const deepest = () => page.locator("#frames g:not(.rest) title").last().textContent();
	assert.equal(await deepest(), "again (142, 47.49%)");
	await page.locator("#frames g").last().click();
	assert.equal(await deepest(), "again (1, 0.33%)");
});

test("search counts frames that the file leaves out", async (t) => {
	const page = await open(t, "wide.svg");
	await page.locator("#frames .rest").first().click();
	assert.ok((await labels(page)).includes("[other callees]"));
	assert.equal(await search(page, "needle"), "Matched: 10.00%");
	assert.match(await search(page, "needle|pin"), /^Matched: 10.00 to 1[45].\d\d%$/);
});
