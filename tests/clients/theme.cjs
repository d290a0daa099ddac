// theme.cjs TEMPLATE VARIABLES renders Liquid, runs its inline scripts, and prints their calls to the tag.

const { runInNewContext } = require("node:vm");
const { Liquid } = require("liquidjs");

const [template, variables] = process.argv.slice(2);
const html = new Liquid({ strictFilters: true }).parseAndRenderSync(template, JSON.parse(variables));
const window = { document: { addEventListener() {} } };
window.window = window;
for (const [, script] of html.matchAll(/<script>(.*?)<\/script>/gs)) runInNewContext(script, window);
console.log(JSON.stringify(Object.fromEntries(window.vitrine.q.map(([name, argument]) => [name, argument ?? null]))));
