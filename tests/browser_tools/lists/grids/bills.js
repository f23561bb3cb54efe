// The rows that every grid shows, and where it keeps the ones that were pinned.

export const bills = Array.from({ length: 120 }, (_, at) => ({
  id: at + 1,
  payee: `Payment ${at + 1}`,
  state: at % 50 === 9 ? "Due" : "Paid",
  amount: at * 10 + 0.25,
}));
export const fields = ["payee", "state", "amount"];
export const titleOf = (field) => field[0].toUpperCase() + field.slice(1);
export const app = document.querySelector("#app");
export const paged = app.dataset.part === "paged";

window.pinned = [];
export const pin = (bill) => window.pinned.push(bill.id);
