// segment.cjs HOST WRITE_KEY SHOPPER sends one visit with Segment's library, and prints how many calls failed.

const { Analytics } = require("@segment/analytics-node");

const [host, writeKey, anonymousId] = process.argv.slice(2);
const analytics = new Analytics({ host, writeKey, maxRetries: 0 });
const userId = `user-${anonymousId}`;
const start = Date.now() - 10_000;
let [sent, failed] = [0, 0];
analytics.on("error", () => failed++);

const send = (call, message) =>
  analytics[call]({ anonymousId, messageId: `${anonymousId}-${++sent}`, timestamp: new Date(start + sent), ...message });

send("page", { name: "Home" });
send("track", { event: "Product Viewed", properties: { product_id: "p1" } });
send("track", { event: "Newsletter Joined" });
send("identify", { userId, traits: { plan: "plus" } });
send("track", { userId, event: "Product Added", properties: { product_id: "p2", quantity: 1 } });
send("track", {
  userId,
  event: "Order Completed",
  properties: { order_id: anonymousId, currency: "EUR", discount: 1, products: [{ product_id: "p3", price: 10 }] },
});
analytics.closeAndFlush().then(() => console.log(`${failed} failed`));
