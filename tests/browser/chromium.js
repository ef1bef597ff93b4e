// Opens files in Chromium, for tests, benchmarks and screenshots.
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** $CHROMIUM is the program's path. */
export function launch() {
	return chromium.launch({
		executablePath: process.env.CHROMIUM,
		args: ["--disable-gpu", "--disable-quic"],
	});
}

/**
 * A "#fragment" may follow the path, and the options are those of a Playwright context. faults
 * collects errors, warnings, dialogs and requests for anything but the file itself.
 */
export async function visit(browser, path, options = {}) {
	const [file, fragment] = path.split("#");
	const address = pathToFileURL(file).href;
	const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
	const page = await context.newPage();
	const faults = [];
	page.on("pageerror", (error) => faults.push(error.stack));
	page.on("console", (message) => {
		if (["error", "warning"].includes(message.type())) faults.push(message.text());
	});
	page.on("dialog", (dialog) => {
		faults.push(`dialog: ${dialog.message()}`);
		dialog.dismiss();
	});
	page.on("request", (request) => {
		if (request.url().split("#")[0] !== address) faults.push(`request: ${request.url()}`);
	});
	await page.goto(fragment ? `${address}#${fragment}` : address);
	return { page, faults };
}
