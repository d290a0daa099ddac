// The merge of two people's versions of an item, which needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { merge } from "../../web/console/merchandising/merge.js";

const ids = (...versions) => {
  const { merged, hasClash } = merge(...versions.map((text) => ({ productIds: [...text] })));
  return [merged.productIds.join(""), hasClash];
};

/** A dot is an automatic row, a letter is a collection's, and a capital is the same with a title. */
const rows = (...versions) => {
  const rowOf = (sign) =>
    sign === "." ? {} : { collection: sign.toLowerCase(), title: sign === sign.toLowerCase() ? "" : "Title" };
  const signOf = ({ collection = ".", title }) => (title ? collection.toUpperCase() : collection);
  const { merged, hasClash } = merge(...versions.map((text) => ({ rows: [...text].map(rowOf) })));
  return [merged.rows.map(signOf).join(""), hasClash];
};

test("a list keeps each person's additions, removals and order", () => {
  assert.deepEqual(ids("abc", "abcx", "aybc"), ["aybcx", false]);
  assert.deepEqual(ids("abc", "ac", "abcy"), ["acy", false]);
  assert.deepEqual(ids("abc", "cab", "abyc"), ["caby", false]);
  assert.deepEqual(ids("abc", "abcx", "abcx"), ["abcx", false]);
  assert.deepEqual(ids("abc", "cab", "bac"), ["cab", true]);
});

test("a layout's rows are followed through changes, moves and insertions", () => {
  assert.deepEqual(rows(".....", ".a...", "...b."), [".a.b.", false]);
  assert.deepEqual(rows("ab.", "ba.", "Ab."), ["bA.", false]);
  assert.deepEqual(rows("a..", "xa..", "A.b"), ["xA.b", false]);
  assert.deepEqual(rows("abc", "ac", "abC"), ["aC", false]);
  assert.deepEqual(rows("a..", "x..", "y.."), ["x..", true]);
  assert.deepEqual(rows("abc", "ac", "aBc"), ["ac", true]);
});

test("a changed row is known by its source, and a guess at one that both changed is a clash", () => {
  const [deals, gifts] = [{ collection: "deals" }, { collection: "gifts" }];
  const [title, titles] = ["Deals", { de: "Angebote" }];
  const mergedWith = (mine) => merge({ rows: [deals, {}] }, { rows: mine }, { rows: [{ ...deals, titles }, {}] });
  assert.deepEqual(mergedWith([gifts, { ...deals, title }, {}]), {
    merged: { rows: [gifts, { ...deals, title, titles }, {}] },
    hasClash: false,
  });
  const twice = mergedWith([gifts, { ...deals, title }, { ...deals, title: "More" }, {}]);
  assert.deepEqual([twice.merged.rows[0], twice.hasClash], [gifts, true]);
  assert.deepEqual(rows("ab.", "BA.", "ab.x"), ["BA.x", false]);
  assert.equal(rows("a.", "xy.", "A.")[1], true);
  assert.equal(rows("a.", ".x", "A.")[1], true);
  assert.deepEqual(rows("ab", "xyb", "aB"), ["xyB", false]);
});

test("fields within fields are merged, and of alternatives only one is left", () => {
  const rule = { target: { brand: "A" }, timing: { end: "", paused: false }, audience: {} };
  const changed = (fields) => ({ ...rule, ...fields });
  assert.deepEqual(merge(rule, changed({ timing: { end: "2099" } }), changed({ timing: { paused: true } })), {
    merged: changed({ timing: { end: "2099", paused: true } }),
    hasClash: false,
  });
  assert.deepEqual(merge(rule, changed({ target: { brand: "B" } }), changed({ target: { productId: "p" } })), {
    merged: changed({ target: { brand: "B" } }),
    hasClash: true,
  });
  const { merged, hasClash } = merge(
    rule,
    changed({ audience: { brand: "B" } }),
    changed({ audience: { interestId: "1" } }),
  );
  assert.deepEqual([merged.audience, hasClash], [{ brand: "B" }, true]);
});

test("the server's spelling of a price or a time is no change", () => {
  const mine = { maxPrice: "30", endTime: "2099-01-01T00:00:00.000Z" };
  assert.equal(merge(undefined, mine, { maxPrice: "30.00", endTime: "2099-01-01T00:00:00+00:00" }).hasClash, false);
});
