// Checks audit.html and graph.html in the working folder, and leaves screenshots beside them.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const browser = await chromium.launch({ executablePath: process.argv[2], args: ["--disable-background-networking"] });
const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, colorScheme: "light" });
/** @type {string[]} */
const faults = [];
page.on("request", (request) => /^(file|data):/.test(request.url()) || faults.push(request.url()));
page.on("pageerror", (error) => faults.push(error.message));
page.on("console", (message) => faults.push(message.text()));
page.on("dialog", (dialog) => faults.push(dialog.message()));

await page.goto(pathToFileURL("audit.html").href);
assert.equal(await page.title(), "kitroute audit");
const rows = page.locator("#helpers tbody tr:visible");
assert.ok((await rows.count()) > 300);

await page.locator(".node.load").first().click();
assert.match(await page.locator("aside [data-details]:visible").innerText(), /stack: /);
await page.screenshot({ path: "light.png", fullPage: true, clip: { x: 0, y: 0, width: 1200, height: 1000 } });
await page.locator(".node.technology").first().focus();
await page.keyboard.press("Enter");
assert.match(await page.locator("aside [data-details]:visible").innerText(), /pyproject\.toml|package\.json/);
await page.keyboard.press("Tab");
assert.equal(await page.locator(".node:focus").count(), 1);

const column = async () => (await rows.locator("td:nth-child(3)").allInnerTexts()).map(Number);
await page.getByRole("button", { name: "Tokens" }).press("Enter");
assert.deepEqual(await column(), (await column()).sort((a, b) => a - b));
await page.getByRole("button", { name: "Tokens" }).click();
assert.deepEqual(await column(), (await column()).sort((a, b) => b - a));
await page.getByLabel("Filter").fill("hostile");
assert.match(await rows.innerText(), /<script>document\.title/);
await page.getByLabel("Filter").fill("laravel");
assert.equal(await rows.count(), 10);

const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
const light = await background();
await page.getByRole("button", { name: "Light or dark" }).click();
assert.notEqual(await background(), light);
await page.screenshot({ path: "dark.png", fullPage: true });

await page.goto(pathToFileURL("graph.html").href);
await page.locator(".node").first().click();
assert.ok((await page.locator(".edge.chosen").count()) > 1);
await page.screenshot({ path: "graph.png" });

assert.deepEqual(faults, []);
await browser.close();
console.log("The pages pass.");
