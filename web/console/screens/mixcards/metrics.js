/** What a mixcard can weigh, in the order of their colours. */
export const METRICS = [
  { name: "conversion", title: "Conversion" },
  { name: "revenue", title: "Revenue" },
  { name: "trend", title: "Trend" },
  { name: "clickThrough", title: "Click-through" },
  { name: "addToCartRate", title: "Add-to-cart rate" },
  { name: "units", title: "Units sold" },
  { name: "margin", title: "Margin" },
];
