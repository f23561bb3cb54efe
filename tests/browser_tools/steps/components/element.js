import ElementPlus from "element-plus";
import "element-plus/dist/index.css";
import { createApp } from "vue/dist/vue.esm-bundler.js";
import { countries, findCities, hold, part, rows, states, toppings } from "./data.js";

const item = (label, field) => `<el-form-item label="${label}">${field}</el-form-item>`;
const list = (label, names, more = "") =>
  item(
    label,
    `<el-select v-model="form.${label}" @change="hold('${label}', $event)" ${more}>
      <el-option v-for="name in ${names}" :key="name" :value="name" /></el-select>`,
  );
const toggle = (label) => item(label, `<el-switch v-model="form.${label}" @change="hold('${label}', $event)" />`);

const parts = {
  select: list("Country", "countries") + list("Toppings", "toppings", "multiple"),
  autocomplete:
    item("City", `<el-autocomplete v-model="form.City" :fetch-suggestions="suggest" @select="hold('City', $event.value)" />`) +
    list("Stops", "found", `multiple filterable remote :remote-method="search"`),
  range: item(
    "Stay",
    `<el-date-picker v-model="form.Stay" type="daterange" value-format="YYYY-MM-DD" start-placeholder="Check-in"
      end-placeholder="Check-out" @change="hold('Check-in', $event[0]), hold('Check-out', $event[1])" />`,
  ),
  time: item(
    "Pick-up",
    `<el-date-picker v-model="form.At" type="datetime" value-format="YYYY-MM-DD HH:mm" @change="hold('Pick-up', $event)" />`,
  ),
  switch: toggle("Alerts") + toggle("Digest"),
  grid: `<el-table :data="rows" @selection-change="hold('ticked', $event.map((row) => row.id))"
      @cell-dblclick="(row) => (editing = row.id)">
    <el-table-column type="selection" /><el-table-column prop="item" label="Item" />
    <el-table-column label="Quantity" #default="{ row }">
      <el-input v-if="editing === row.id" v-model.number="row.quantity" @blur="save(row)" />
      <span v-else>{{ row.quantity }}</span></el-table-column>
    <el-table-column label="State" #default="{ row }"><el-select v-model="row.state" @change="save(row)">
      <el-option v-for="name in states" :key="name" :value="name" /></el-select></el-table-column></el-table>`,
};

createApp({
  template: `<el-form style="width: 600px">${parts[part]}</el-form>`,
  data: () => ({ form: { Digest: true }, found: [], editing: null, countries, toppings, rows, states }),
  methods: {
    hold,
    suggest: (text, give) => void findCities(text).then((names) => give(names.map((value) => ({ value })))),
    async search(text) {
      this.found = await findCities(text);
    },
    save(row) {
      this.editing = null;
      hold(row.item, [row.quantity, row.state]);
    },
  },
})
  .use(ElementPlus)
  .mount("#app");
