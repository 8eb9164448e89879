// One record: what it is, why it was classified so, and the reviewer's choice.

import { get, pause } from "../api.js";
import { captionOf, placeOf } from "../captions.js";
import { button, fill, h, key, labelled, muted } from "../dom.js";
import { failureOf } from "../failures.js";
import { periodName, session } from "../session.js";
import { count, FIELDS, LABELS, moment, reasonText, t } from "../words.js";
import { highlighted, historyOf, pastRecords, reasoning } from "./evidence.js";
import { Group } from "./group.js";
import { pageViewer } from "./pages.js";

export const PERIOD_KEYS = [..."QWERTY"];
const CATEGORY_KEYS = [..."1234567890"];
// Holding an arrow key must not ask the server about every record on the way.
const SETTLE_MILLISECONDS = 60;

export class RecordPane {
  #closing = new AbortController();
  #commands = {};
  #inputs = {};

  constructor(seen, filter, { settle, markGroup }) {
    const { record } = seen;
    Object.assign(this, { seen, record, settle });
    this.chosen = { category: record.category?.name, period: record.retention?.period };
    this.group = new Group((ids) => (markGroup(ids), this.#drawButtons()));
    this.#commands.G = () => this.group.move(0);
    this.buttons = h(".row.end");
    const slots = { why: h(".halves"), past: h("div"), history: h("div"), original: h(".original") };
    const main = h(".main", this.#head(filter.batch), slots.why, this.group.element, slots.past, slots.history);
    this.parts = [h(".body", main, slots.original), record.category && this.#choices()];
    fill(slots.why, reasoning(record));
    this.#drawButtons();
    this.#loadRest(filter, slots);
  }

  close = () => this.#closing.abort();
  commandFor = (code) => this.#commands[code.replace(/^(Key|Digit|Numpad)/, "")];

  /** The request that settles it, or null if there is nothing to settle yet. */
  decision(withGroup) {
    if (!this.record.category || (withGroup && !this.group.isLoaded)) return null;
    const edited = Object.entries(this.#inputs).map(([name, input]) => [name, input.value]);
    const own = { id: this.record.id, revision: this.seen.revision, ...Object.fromEntries(edited) };
    return { ...this.chosen, records: [own, ...(withGroup ? this.group.members() : [])] };
  }

  async #loadRest({ status, ...filter }, slots) {
    const { record } = this;
    const { signal } = this.#closing;
    await pause(SETTLE_MILLISECONDS);
    const alike = async (query) => (await get(`records/${record.id}/alike`, query, signal)).records;
    const detail = get(`records/${record.id}`, {}, signal).then(({ clauses, history, text }) => {
      fill(slots.why, reasoning(record, clauses));
      fill(slots.history, historyOf(history));
      return pageViewer(slots.original, record, text, signal);
    });
    const others = async () => {
      if (!record.category) return;
      const open = ["doubtful", "accepted"].includes(status) ? status : "undecided";
      this.group.show(await alike({ ...filter, status: open }));
      fill(slots.past, pastRecords(record, await alike({ status: "reviewed", limit: 3 })));
    };
    await Promise.all([detail, others()]);
  }

  #head(batch) {
    const { record } = this;
    const fields = h(".facts");
    const edit = () => {
      if (!this.#inputs.title) {
        for (const name in FIELDS) this.#inputs[name] = h("input", { name, value: record.fields[name] ?? "" });
        fields.className = "fields";
        fill(fields, Object.entries(FIELDS).map(([name, label]) => labelled(label, this.#inputs[name])));
      }
      this.#inputs.title.focus();
    };
    const fact = (label, value) => value && h("span", muted(label), value);
    if (record.category) this.#commands.F = edit;
    fill(
      fields,
      ["doc_number", "author", "date"].map((name) => fact(FIELDS[name], record.fields[name] && highlighted(record, name))),
      fact(t("档号", "Code"), record.archival_code),
      fact(t("原定", "Declared"), Object.values(record.declared ?? {}).join(" · ")),
      record.category && button([t("修改", "Edit"), key("F")], edit, "plain"),
    );
    const decided = record.decided && `${record.decided.by} · ${moment(record.decided.at)}`;
    return h(
      ".head",
      placeOf(record) !== captionOf(record) && h("p.place", placeOf(record)),
      h("h1", record.fields.title ? highlighted(record, "title") : captionOf(record)),
      fields,
      h(".row",
        record.review.map((doubt) => h("span.tag.doubt", { title: doubt.reason }, reasonText(doubt))),
        record.duplicate_of && h("span.tag.doubt", t("此文件以前传过", "This file was sent before")),
        decided && h("span.tag.good", t("已复核 ", "Reviewed by "), decided)),
      record.error && failureOf(record, batch),
    );
  }

  #choices() {
    const { categories, periods } = session.scheme;
    const names = categories.map(({ name }) => name);
    const many = names.length > CATEGORY_KEYS.length;
    // With more categories than digits, the digits go to those that the evidence mentions.
    const mentioned = [this.chosen.category, ...this.record.category.evidence.map((one) => one.label ?? one.category)];
    const offered = many ? mentioned.filter((name) => names.includes(name)) : names;
    const codes = periods.map(({ code }) => code);
    return h(
      ".choices",
      this.#chooser("category", offered, CATEGORY_KEYS, String, many && names),
      (codes.length > 0 || this.chosen.period) && this.#chooser("period", codes, PERIOD_KEYS, periodName),
      this.buttons,
    );
  }

  #chooser(label, offered, keys, nameOf, findable) {
    const proposed = this.chosen[label];
    const options = h(".row");
    const choose = (value) => {
      this.chosen[label] = value;
      const values = [...new Set([...offered, proposed, value])].filter(Boolean);
      fill(options, values.map((one, at) => {
        if (keys[at]) this.#commands[keys[at]] = () => choose(one);
        const state = { "aria-pressed": one === value, "data-proposed": one === proposed };
        const pick = { type: "button", tabIndex: keys[at] ? -1 : 0, onmousedown: (event) => event.preventDefault() };
        return h("button.choice", { ...state, ...pick, onclick: () => choose(one) }, keys[at] && key(keys[at]), nameOf(one));
      }));
      this.#drawButtons();
    };
    choose(proposed);
    return h(".chooser", muted(LABELS[label]), options, findable && this.#finder(findable, choose));
  }

  #finder(names, choose) {
    const input = h("input", { list: "categories", placeholder: t("其他类别　C", "Another   C") });
    const take = (name) => {
      if (!name) return;
      choose(name);
      input.value = "";
      document.querySelector(".rows").focus();
    };
    input.onchange = () => take(names.find((name) => name === input.value));
    input.onkeyup = (event) => event.key === "Enter" && input.value && take(names.find((name) => name.includes(input.value)));
    this.#commands.C = () => input.focus();
    return [input, h("datalist", { id: "categories" }, names.map((value) => h("option", { value })))];
  }

  #drawButtons() {
    const { category, retention } = this.record;
    const isChanged = this.chosen.category !== category?.name || this.chosen.period !== retention?.period;
    const others = this.group.members().length;
    fill(
      this.buttons,
      others > 0 && button([t(`连同 ${count(others)} 条同类`, `With ${count(others)} alike`), key("⇧ Enter")], () => this.settle(true)),
      button([isChanged ? t("改正", "Correct") : t("确认", "Accept"), key("Enter")], () => this.settle(false), "primary"),
    );
  }
}
