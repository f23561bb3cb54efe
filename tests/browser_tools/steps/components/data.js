// What the applications offer, and where they keep what they were given.

export const countries = [...Array.from({ length: 120 }, (_, at) => `Land ${at}`), "Guinea-Bissau", "Guinea"];
export const toppings = ["Ham", "Olives", "Onion"];
export const rows = [
  { id: 1, item: "Lamp", quantity: 3, state: "Open" },
  { id: 2, item: "Desk", quantity: 3, state: "Open" },
  { id: 3, item: "Chair", quantity: 8, state: "Open" },
];
export const states = ["Open", "Ordered", "Delivered"];

export const findCities = (text) =>
  new Promise((resolve) => setTimeout(resolve, 200)).then(() =>
    ["Lima", "Lisbon", "Lisburn"].filter((city) => text && city.toLowerCase().startsWith(text.toLowerCase())),
  );

window.held = {};
export const hold = (name, value) => void (window.held[name] = value);
export const part = document.querySelector("#app").dataset.part;
