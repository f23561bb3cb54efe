// A second device on Actual's server. Each line of input is a call of its API; each line of output, the result.
const api = require("@actual-app/api");
const { createInterface } = require("node:readline");

console.log = console.info = console.error;

async function main([dataDir, serverURL, password]) {
  await api.init({ dataDir, serverURL, password });
  const [budget] = await api.getBudgets();
  await api.downloadBudget(budget.groupId);
  for await (const line of createInterface({ input: process.stdin })) {
    const [method, ...values] = JSON.parse(line);
    await api.sync();
    const result = await api[method](...values);
    await api.sync();
    process.stdout.write(`${JSON.stringify(result ?? null)}\n`);
  }
  await api.shutdown();
}

main(process.argv.slice(2));
