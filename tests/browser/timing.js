// Prints how long each of the console's screens takes to load in full: `node timing.js ADMIN_URL`.

import { settled, show } from "./console.js";
import { DESKTOP, launchBrowser } from "./harness.js";

const SCREENS = [
  ["preview", "audience", "cards", "shopper?visitorId=visitor-0", "rules", "mixcards/+new", "experiments"],
  ["products", "opportunities", "listings", "cards", "slots"].map((report) => `engagement/${report}`),
  ["feeds/runs", "history", "overview"],
].flat();

async function time(name, load) {
  const started = performance.now();
  await load();
  console.log(`  ${(performance.now() - started).toFixed(0).padStart(6)} ms  ${name}`);
}

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: DESKTOP });
console.log("the console's screens:");
await time("opening it", () => page.goto(process.argv[2]).then(() => settled(page)));
for (const screen of SCREENS) await time(screen, () => show(page, screen));
await browser.close();
