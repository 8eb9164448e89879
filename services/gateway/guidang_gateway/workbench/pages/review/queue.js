// The list of records, loaded a page at a time.

import { get, latestOnly } from "../api.js";
import { captionOf, labelsOf } from "../captions.js";
import { fill, h, muted } from "../dom.js";
import { said } from "../messages.js";
import { count, percent, STATUSES, t } from "../words.js";

const LOAD_AHEAD = 15;
// The lists that a record leaves once a person has settled it.
const OPEN = ["doubtful", "accepted", "undecided"];

export class Queue {
  heading = h(".heading");
  element = h(".rows", { role: "listbox", tabIndex: 0, "aria-label": t("记录", "Records") });
  // Settled rows are only hidden, so that undoing puts them back in their place.
  #rows = new Map();
  #current = null;
  #next = null;
  #total = 0;
  #nextSignal;
  #loading;

  constructor(filter, onSelect, signal) {
    Object.assign(this, { filter, onSelect });
    this.#nextSignal = latestOnly(signal);
    this.element.onscroll = ({ target }) =>
      target.scrollHeight - target.scrollTop < 2 * target.clientHeight && this.#loadMore();
  }

  async load() {
    this.#loading = this.#nextSignal();
    this.#next = null;
    const page = await get("records", this.filter, this.#loading);
    this.#rows.clear();
    fill(this.element).scrollTop = 0;
    this.#count(page.total);
    this.#add(page);
    this.#select(this.#shown()[0]);
  }

  move(step) {
    const shown = this.#shown();
    const row = shown[shown.indexOf(this.#current) + step];
    if (row) this.#select(row);
  }

  mark(ids) {
    for (const [id, row] of this.#rows) row.element.classList.toggle("grouped", ids.has(id));
  }

  async settled(ids) {
    const before = this.#shown();
    const at = before.indexOf(this.#current);
    if (!OPEN.includes(this.filter.status)) {
      await this.#reread(ids);
      return this.#select(before.slice(at + 1).find((row) => !ids.includes(row.seen.record.id)) ?? this.#current);
    }
    for (const row of this.#among(ids)) row.element.hidden = true;
    this.#count(this.#total - ids.length);
    if (!this.#shown().length) return this.load();
    this.#select(before.slice(at).find((row) => !row.element.hidden) ?? this.#shown().at(-1));
  }

  async restored(ids, size) {
    if (size < ids.length || !this.#rows.has(ids[0])) return this.load();
    const hidden = this.#among(ids).filter((row) => row.element.hidden);
    for (const row of hidden) row.element.hidden = false;
    if (hidden.length) this.#count(this.#total + size);
    else await this.#reread(ids);
    this.#select(this.#rows.get(ids[0]));
  }

  async refresh(ids) {
    try {
      await this.#reread(ids);
      this.#select(this.#current);
    } catch (error) {
      if (error.status !== 404) throw error;
      await this.load();
    }
  }

  #shown = () => [...this.#rows.values()].filter((row) => !row.element.hidden);
  #among = (ids) => ids.map((id) => this.#rows.get(id)).filter(Boolean);

  #reread(ids) {
    return Promise.all(this.#among(ids).map(async (row) => {
      row.seen = await get(`records/${row.seen.record.id}`);
      draw(row);
    }));
  }

  #count(total) {
    this.#total = Math.max(total, 0);
    const name = STATUSES[this.filter.status];
    const order = !["reviewed", "failed"].includes(this.filter.status) && muted(t("最没把握的在前", "Least sure first"));
    fill(this.heading, h("b", `${name} ${count(this.#total)}`), order);
  }

  #add({ records, next }) {
    this.#next = next;
    for (const seen of records.filter(({ record }) => !this.#rows.has(record.id))) {
      const row = { seen, element: h(".entry", { role: "option", onclick: () => this.#select(row) }) };
      this.#rows.set(seen.record.id, row);
      this.element.append(draw(row));
    }
  }

  async #loadMore() {
    const cursor = this.#next;
    this.#next = null;
    if (cursor) this.#add(await get("records", { ...this.filter, cursor }, this.#loading));
  }

  #select(row) {
    this.#current?.element.removeAttribute("aria-selected");
    this.#current = row;
    row?.element.setAttribute("aria-selected", "true");
    row?.element.scrollIntoView({ block: "nearest" });
    this.mark(new Set());
    this.onSelect(row?.seen);
    if (this.#shown().slice(-LOAD_AHEAD).includes(row)) this.#loadMore();
  }
}

function draw({ seen: { record }, element }) {
  const { doc_number, author, date } = record.fields;
  const sureness = Math.min(record.category?.confidence ?? 0, record.retention?.confidence ?? 1);
  return fill(
    element,
    h("span.caption", captionOf(record)),
    h("span.labels", labelsOf(record)),
    h("span.facts", said(record.error) ?? [record.archival_code, doc_number, author, date].filter(Boolean).join("　")),
    h("span.sureness", record.decided ? `✓ ${record.decided.by}` : record.category && percent(sureness, 0)),
  );
}
