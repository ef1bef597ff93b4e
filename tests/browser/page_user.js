// What a user does with the page and sees on it.
import { open } from "./harness.js";

const FRAME_HEIGHT = 20;

export async function openPage(test, name, options) {
	const page = await open(test, name, options);
	await page.waitForSelector("#app");
	return page;
}

/** The rows in sight, each as its texts joined by "|", with ">" for each level below the first. */
export function rows(page, id) {
	return page.$$eval(`#${id} .body .row`, (all) =>
		all.map((row) => {
			const cells = [...row.querySelectorAll(".value, .name, .badge, .line, .code")];
			const indent = ">".repeat(Math.max(row.ariaLevel - 1, 0));
			return indent + cells.map((cell) => cell.textContent).join("|");
		}),
	);
}

/** A point at a fraction of an element's width, and some pixels from its top. */
export async function pointIn(page, selector, across, down) {
	const box = await page.locator(selector).boundingBox();
	return [box.x + box.width * across, box.y + down];
}

export function framePoint(page, across, depth) {
	return pointIn(page, "#flame canvas", across, (depth + 0.5) * FRAME_HEIGHT);
}

/** The name and total in the tooltip of a frame, or "" where there is none. */
export async function frame(page, across, depth) {
	await page.mouse.move(...(await framePoint(page, across, depth)));
	return page.$eval("#tooltip", (tooltip) => {
		const parts = [".name", ".value"].map((part) => tooltip.querySelector(part)?.textContent);
		return tooltip.hidden ? "" : parts.join("|");
	});
}

/** Which of red, green and blue is strongest at a point of a canvas; or "grey", or "none". */
export function hue(page, id, across, down) {
	return page.$eval(
		`#${id} canvas`,
		(canvas, [x, y]) => {
			const context = new OffscreenCanvas(1, 1).getContext("2d");
			context.drawImage(canvas, -Math.round(x * canvas.width), -y);
			const [red, green, blue, alpha] = context.getImageData(0, 0, 1, 1).data;
			const most = Math.max(red, green, blue);
			if (!alpha) return "none";
			if (most - Math.min(red, green, blue) < 20) return "grey";
			return most === red ? "red" : most === green ? "green" : "blue";
		},
		[across, down],
	);
}

export function frameHue(page, across, depth) {
	return hue(page, "flame", across, depth * FRAME_HEIGHT + 3);
}

export async function drag(page, from, to) {
	await page.mouse.move(...from);
	await page.mouse.down();
	await page.mouse.move(...to);
	await page.mouse.up();
}

export async function press(page, ...keys) {
	for (const key of keys) await page.keyboard.press(key);
}

/** Edits the address, as a user might, and waits for the page to follow. */
export function go(page, fragment) {
	return page.evaluate(
		(hash) =>
			new Promise((resolve) => {
				addEventListener("hashchange", () => resolve(), { once: true });
				location.hash = hash;
			}),
		fragment,
	);
}
