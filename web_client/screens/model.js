// The pinned models and a turn's limits. A model is saved only once it has passed a trial.

import { api, path } from "../app/api.js";
import { h, toast } from "../app/dom.js";
import { save } from "../app/saved.js";
import { bar, field, folded, form, help, input, loading, screen } from "./kit.js";

/** @typedef {Record<string, string | number | null> & {has_key: boolean, fixed: string[]}} Settings */

const PROVIDERS = {
  "": "None: plain commands only",
  anthropic: "Anthropic",
  openai: "OpenAI",
  google: "Google Gemini",
  openrouter: "OpenRouter",
  own: "An OpenAI-compatible server",
};
const TRY_MS = 600_000;

export function open() {
  const content = loading(async (reload) => {
    /** @type {Settings} */
    const settings = await api("GET", path`/settings`);
    const variables = settings.fixed.map((name) => `GOFER_${name.toUpperCase()}`).join(", ");
    return [
      variables ? h("p", "warning", `Set where Gofer runs, and changed only there: ${variables}.`) : null,
      settings.doubt ? h("p", "warning", String(settings.doubt)) : null,
      models(settings, reload),
      h(
        "section",
        "stack",
        h("h2", {}, "Limits of one turn"),
        help("A turn is the work on one message, and a round is one call of the model. At a limit Gofer pauses and keeps everything, and you can continue."),
        limits(settings),
      ),
    ];
  });
  return screen(bar("Model and limits", "#/settings"), content);
}

/** @param {Settings} settings @param {string} name @param {Partial<HTMLInputElement>} [props] */
const inputFor = (settings, name, props) =>
  input({ value: String(settings[name] ?? ""), disabled: settings.fixed.includes(name), ...props });

/** @param {Settings} settings @param {Record<string, unknown>} values */
const changeable = ({ fixed }, values) =>
  Object.fromEntries(Object.entries(values).filter(([name]) => !fixed.includes(name)));

/** @param {Settings} settings @param {() => Promise<void>} reload */
function models(settings, reload) {
  const pinned = String(settings.model ?? "");
  const [prefix, ...rest] = pinned.split(":");
  const hosted = Boolean(pinned) && !settings.model_url;
  const options = Object.entries(hosted ? { [prefix]: prefix, ...PROVIDERS } : PROVIDERS).map(([value, label]) =>
    h("option", { value }, label),
  );
  const provider = h("select", { className: "input", disabled: settings.fixed.includes("model") }, ...options);
  const was = (provider.value = hosted ? prefix : pinned && "own");
  const name = inputFor(settings, "model", { required: true, value: hosted ? rest.join(":") : pinned });
  const url = inputFor(settings, "model_url", {
    required: true,
    type: "url",
    placeholder: "http://127.0.0.1:11434/v1",
  });
  const key = inputFor(settings, "model_key", { type: "password", autocomplete: "new-password" });
  const [reflecting, judging] = ["reflecting_model", "judging_model"].map((purpose) =>
    inputFor(settings, purpose, { placeholder: "The same model" }),
  );
  const others = folded(
    "Other models for background work",
    h(
      "div",
      "form",
      field("Reflecting", reflecting, "Distils turns into memory. As provider:name."),
      field("Judging", judging, "Tells what a step puts at stake, and how it went."),
    ),
  );
  const fields = h("div", "form");
  const draw = () => {
    const own = provider.value === "own";
    key.placeholder =
      settings.has_key && provider.value === was
        ? "Stored. Leave empty to keep it"
        : own
          ? "If the server needs one"
          : "";
    const shown = [field("Model name", name, "As the provider spells it."), field("API key", key), others];
    fields.replaceChildren(
      ...(own ? [field("Server address", url, "As seen from where Gofer runs.")] : []),
      ...(provider.value ? shown : []),
    );
  };
  provider.onchange = draw;
  draw();

  const pin = async () => {
    const own = provider.value === "own";
    const chosen = {
      model: provider.value && (own ? name.value : `${provider.value}:${name.value.trim()}`),
      model_url: own ? url.value : null,
      model_key: key.value || undefined,
      reflecting_model: provider.value && reflecting.value,
      judging_model: provider.value && judging.value,
    };
    await api("PUT", path`/settings/models`, changeable(settings, chosen), TRY_MS);
    save("me", await api("GET", path`/me`));
    toast(provider.value ? "The model answered, and is saved." : "Saved.");
    await reload();
  };
  return form("Try and save", pin, field("Provider", provider), !pinned && help("Choose one, and Gofer takes errands in your own words."), fields);
}

/** @param {Settings} settings */
function limits(settings) {
  const labels = { max_rounds: "Rounds", max_minutes: "Minutes", max_usd: "US dollars" };
  const boxes = Object.keys(labels).map((name) =>
    inputFor(settings, name, {
      name,
      type: "number",
      inputMode: "decimal",
      min: name === "max_rounds" ? "1" : "0.001",
      step: name === "max_rounds" ? "1" : "any",
      required: true,
    }),
  );
  const store = async () => {
    await api(
      "PUT",
      path`/settings/limits`,
      changeable(settings, Object.fromEntries(boxes.map((box) => [box.name, box.valueAsNumber]))),
    );
    toast("Saved.");
  };
  return form(
    "Save limits",
    store,
    h("div", "pair", ...Object.values(labels).map((label, index) => field(label, boxes[index]))),
  );
}
