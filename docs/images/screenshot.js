// Usage: node screenshot.js PAGE.html OUT.png
// Takes the README's picture. The script beside this one runs it.
import { launch, visit } from "../../tests/browser/chromium.js";

const [path, picture] = process.argv.slice(2);
const browser = await launch();
const { page, faults } = await visit(browser, path, { viewport: { width: 1280, height: 720 } });
await page.fill("#search", "/^print_sorted/");
await page.press("#search", "Enter");
await page.press("#search", "Escape");

// Paths are those of the machine that recorded, so only their ends are shown.
await page.$$eval(".path", (lines) =>
	lines.forEach((line) => (line.textContent = line.textContent.split("/").at(-1))),
);
await page.screenshot({ path: picture });
await browser.close();
if (faults.length) throw new Error(faults.join("\n"));
