// The list of records, loaded a page at a time.

import { get, latestOnly } from "../api.js";
import { button, fill, h, muted } from "../dom.js";
import { NOT_FILED, session } from "../session.js";
import { count, STATUSES, t } from "../words.js";
import { isEdited, labelsIn } from "./drafts.js";
import { replyPage, REPLIES } from "./replies.js";
import { drawRow } from "./row.js";

const LOAD_AHEAD = 15;
// In place of a cursor, to go through the list again for records that have joined it.
const FIRST_PAGE = Symbol("first page");
// How many rows are offered in a claim, and how many are passed in search of one that nobody has.
const OFFERED = 50;
const PASSED = 500;
// How many rows, the nearest first, are kept up to date.
const WATCHED = { shown: 300, hidden: 50 };
// The lists that a record leaves once a person has settled it, or has settled it in a certain way.
const LEAVES = {
  doubtful: () => true,
  accepted: () => true,
  undecided: () => true,
  copy: ({ distinct }) => distinct,
  without_period: ({ period }) => Boolean(period),
  not_filed: ({ period }) => period !== NOT_FILED,
  uncategorised: ({ category }) => session.scheme.categories.some(({ name }) => name === category),
};

export class Queue {
  heading = h(".heading");
  element = h(".rows", { role: "listbox", tabIndex: 0, "aria-label": t("记录", "Records") });
  failure = h(".failure");
  // Settled rows are only hidden, so that undoing puts them back in their place.
  // A row `isUnlisted` once the filter no longer finds it. One that `isGuest` stays even so.
  #rows = new Map();
  #current = null;
  #next = null;
  #paging = null;
  #total = 0;
  #nextSignal;
  #loading;

  /** `reload` is offered when the first page does not come. */
  constructor(filter, { team, onSelect, onCount, reload }, signal) {
    Object.assign(this, { filter, team, onSelect, onCount, reload });
    this.#nextSignal = latestOnly(signal);
    this.element.onscroll = ({ target }) =>
      target.scrollHeight - target.scrollTop < 2 * target.clientHeight && this.#loadAhead();
  }

  /** Whether no row in hand means that there is none. */
  get isWhole() {
    return !this.#next && !this.failure.hasChildNodes();
  }

  get size() {
    return this.#total;
  }

  /** Whether no record is open, though one could be by now. */
  get canResume() {
    if (this.#current || this.failure.hasChildNodes()) return false;
    const shown = this.#shown();
    return shown.length ? shown.some((row) => !row.isUnlisted && !this.#holderOf(row)?.isOpen) : this.#total > 0;
  }

  /** `wanted` is the id of a record to open, if it is on the first page. */
  async load(wanted = null) {
    this.#loading = this.#nextSignal();
    this.#next = this.#paging = null;
    try {
      const [page] = await Promise.all([this.#fetch(FIRST_PAGE, this.reload), this.#isShared && this.team.renew()]);
      this.#clear();
      this.#count(page.total ?? 0);
      this.#add(page);
    } catch (error) {
      if (error.name === "AbortError") throw error;
      // The rows of another filter, or of before a change, must not pass for this list.
      this.#clear();
      this.#select(undefined);
      throw error;
    }
    this.#current = null;
    await this.#open(() => [...this.#among([wanted]), ...this.#shown()], () => undefined);
  }

  async move(step) {
    const rows = () => (step > 0 ? this.#following() : this.#preceding());
    const row = await this.#firstFree(rows, step > 0);
    if (row) this.#select(row);
  }

  /** Call it when the colleagues' claims have changed. */
  showHolders() {
    for (const row of this.#shown()) if (row.holder?.name !== this.#holderOf(row)?.name || row.holder?.isOpen !== this.#holderOf(row)?.isOpen) this.#draw(row);
  }

  /** The records that `keepUp` is to be told about. */
  watched() {
    const rows = [...this.#rows.values()];
    const at = rows.indexOf(this.#current);
    const nearest = rows.map((row, place) => [Math.abs(place - at), row]).sort(([a], [b]) => a - b).map(([, row]) => row);
    const some = (isHidden, most) => nearest.filter((row) => row.element.hidden === isHidden).slice(0, most);
    return [...some(false, WATCHED.shown), ...some(true, WATCHED.hidden)].map((row) => row.seen);
  }

  /** Takes in what others have done to the records with these `ids`. The open record stays. */
  keepUp(ids, { total, listed, changed, deleted }) {
    const [isListed, isReplies] = [new Set(listed), this.filter.status === REPLIES];
    for (const row of this.#among(deleted)) row.isGuest = false;
    for (const seen of changed) {
      for (const row of this.#among([seen.record.id])) this.#draw(Object.assign(row, { seen: { ...row.seen, ...seen }, isGuest: false }));
    }
    for (const row of this.#among(ids)) {
      row.isUnlisted = !isListed.has(row.seen.record.id);
      if (!row.isUnlisted && !isReplies) row.element.hidden = false;
    }
    this.#dropUnlisted();
    const shown = this.#shown();
    if (this.failure.hasChildNodes() && !shown.length) return;
    this.#count(isReplies ? shown.length : total + shown.filter((row) => row.isUnlisted).length);
    if (shown.length && !this.#next && shown.length < this.#total) this.#findNew().catch(() => {});
    if (!this.#current) this.#select(undefined);
  }

  mark(ids) {
    for (const [id, row] of this.#rows) row.element.classList.toggle("grouped", ids.has(id));
  }

  async settled(request) {
    const ids = request.records.map(({ id }) => id);
    if (LEAVES[this.filter.status]?.(request)) return this.removed(ids);
    try {
      await this.#reread(ids);
    } finally {
      await this.#open(() => this.#following(ids), () => this.#current);
    }
  }

  async removed(ids) {
    for (const row of this.#among(ids)) row.element.hidden = true;
    this.#count(this.#total - ids.length);
    if (!this.#shown().length) return this.load();
    await this.#openNext();
  }

  async restored(ids, size) {
    if (size < ids.length || !this.#rows.has(ids[0])) return this.load();
    const hidden = this.#among(ids).filter((row) => row.element.hidden);
    for (const row of hidden) row.element.hidden = row.isUnlisted = false;
    if (hidden.length) this.#count(this.#total + size);
    await this.#reread(hidden.length ? hidden.filter(({ seen }) => seen.record.decided).map(({ seen }) => seen.record.id) : ids);
    this.#select(this.#rows.get(ids[0]));
  }

  /** Records that were made of others' pages take their place, whether or not the filter fits them. */
  async replaced(oldIds, made) {
    const old = this.#among(oldIds);
    const current = this.#current;
    const rows = this.#insert(made, old.includes(current) ? current : (old[0] ?? current));
    // Some keep their rows, with their ids.
    const gone = old.filter((row) => !rows.includes(row));
    for (const row of gone) row.element.hidden = true;
    if (rows.length) this.#select(rows[0]);
    else await this.#openNext();
    await this.#recount();
  }

  /** Records that were ready only after the reviewer had gone on. They come next. */
  async add(made) {
    const rows = this.#insert(made, this.#current, 1);
    if (!this.#current) this.#select(rows[0]);
    await this.#recount();
  }

  /** After a refusal. What others have settled leaves the list, but for the record in hand. */
  async refresh(ids) {
    await this.#reread(ids);
    const isDone = ({ seen: { record } }) => record.decided && LEAVES[this.filter.status]?.({ ...labelsIn(record), distinct: record.distinct });
    const done = this.#among(ids).filter((row) => row !== this.#current && !row.element.hidden && isDone(row));
    for (const row of done) row.element.hidden = true;
    this.#count(this.#total - done.length);
    if (this.#current?.element.hidden) await this.removed([]);
    else this.#select(this.#current);
  }

  #shown = () => [...this.#rows.values()].filter((row) => !row.element.hidden);
  #among = (ids) => ids.map((id) => this.#rows.get(id)).filter(Boolean);
  #holderOf = (row) => this.team.holderOf(row.seen.record.id);
  #draw = (row) => drawRow(Object.assign(row, { holder: this.#holderOf(row) }), this.filter.status === "all");

  /** Whether it is a list to work through, which colleagues divide, and not one to look things up in. */
  get #isShared() {
    return this.filter.status === REPLIES || (this.filter.status in LEAVES && this.filter.status !== "not_filed");
  }

  #following(except = []) {
    const rows = [...this.#rows.values()];
    return rows.slice(rows.indexOf(this.#current) + 1).filter((row) => !row.element.hidden && !except.includes(row.seen.record.id));
  }

  #preceding() {
    const rows = [...this.#rows.values()];
    return rows.slice(0, Math.max(rows.indexOf(this.#current), 0)).filter((row) => !row.element.hidden).reverse();
  }

  /** What is open, or has been typed into, stays. */
  #dropUnlisted() {
    const gone = this.#shown().filter((row) => row.isUnlisted && !row.isGuest && row !== this.#current && !isEdited(row.seen.record));
    for (const row of gone) row.element.hidden = true;
    if (gone.length) this.#count(this.#total - gone.length);
  }

  async #findNew() {
    const known = this.#rows.size;
    this.#next = FIRST_PAGE;
    while (this.#next && this.#rows.size === known) await this.#loadMore();
  }

  #insert(made, beside, offset = 0) {
    const order = [...this.#rows.values()];
    const rows = made.map((seen) => Object.assign(this.#rows.get(seen.record.id) ?? this.#newRow(seen), { seen, isGuest: true }));
    const others = (some) => some.filter((row) => !rows.includes(row));
    const at = Math.max(order.indexOf(beside), 0) + offset;
    const later = others(order.slice(at));
    this.#rows = new Map([...others(order.slice(0, at)), ...rows, ...later].map((row) => [row.seen.record.id, row]));
    for (const row of rows) this.element.insertBefore(this.#draw(row), later[0]?.element ?? null).hidden = false;
    return rows;
  }

  /** What was replaced may have stood on a page that has not been loaded. */
  async #recount() {
    const isCounted = this.#next && this.filter.status !== REPLIES;
    this.#count(isCounted ? (await get("records", { ...this.filter, limit: 1 }, this.#loading)).total : this.#shown().length);
  }

  #newRow(seen) {
    const row = { seen, element: h(seen.record.parts ? ".entry.paged" : ".entry", { role: "option", onclick: () => this.#select(row) }) };
    return row;
  }

  #reread(ids) {
    return Promise.all(this.#among(ids).map(async (row) => {
      try {
        row.seen = await get(`records/${row.seen.record.id}`);
        this.#draw(row);
      } catch (error) {
        if (error.status !== 404) throw error;
        row.element.hidden = true;
        this.#count(this.#total - 1);
      }
    }));
  }

  #clear() {
    this.#rows.clear();
    fill(this.heading);
    fill(this.element).scrollTop = 0;
  }

  #count(total) {
    this.#total = Math.max(total, 0);
    const name = STATUSES[this.filter.status];
    const isRanked = !["reviewed", "failed", "not_filed", REPLIES].includes(this.filter.status);
    const order = this.filter.spot_check ? muted(t("随机顺序", "In random order")) : isRanked && muted(t("最没把握的在前", "Least sure first"));
    this.onCount(this.#total);
    fill(this.heading, h("b", `${name} ${count(this.#total)}${this.filter.status === REPLIES && this.#next ? "+" : ""}`), order);
  }

  #add({ records, next, examples = [] }) {
    this.#next = next;
    for (const seen of records.filter(({ record }) => !this.#rows.has(record.id))) {
      const row = Object.assign(this.#newRow(seen), { isExample: examples.includes(seen.record.id) });
      this.#rows.set(seen.record.id, row);
      this.element.append(this.#draw(row));
    }
    // The replies come without a total.
    if (this.filter.status === REPLIES) this.#count(this.#shown().length);
  }

  async #fetch(place, retry) {
    const cursor = place === FIRST_PAGE ? null : place;
    try {
      const page = await (this.filter.status === REPLIES ? replyPage(cursor, this.#loading) : get("records", { ...this.filter, cursor }, this.#loading));
      fill(this.failure);
      return page;
    } catch (error) {
      if (error.name !== "AbortError") {
        fill(this.failure, muted(t("列表没有载入完", "The list did not load in full")), button(t("重试", "Try again"), retry, "plain"));
      }
      throw error;
    }
  }

  /** The cursor moves on only when its page has come, so a page that failed is asked for again. */
  async #loadMore() {
    if (!this.#next) return;
    const paging = (this.#paging ??= this.#fetch(this.#next, () => this.#loadMore()).then((page) => this.#add(page)));
    await paging.finally(() => this.#paging === paging && (this.#paging = null));
  }

  // Nobody waits for it yet, and a failure shows above the list.
  #loadAhead = () => this.#loadMore().catch(() => {});

  /** After the open record has gone: the next that is free, or else the nearest before it. */
  #openNext() {
    return this.#open(() => this.#following(), () => undefined, () => this.#preceding());
  }

  /** Opens the first free one of `rows()`, then of `earlier()`, or else `otherwise()`. */
  async #open(rows, otherwise, earlier = () => []) {
    let row;
    try {
      row = await this.#firstFree(rows, true);
    } catch (error) {
      if (error.name !== "AbortError") this.#select((await this.#firstFree(earlier, false)) ?? otherwise());
      throw error;
    }
    this.#select(row ?? (await this.#firstFree(earlier, false)) ?? otherwise());
  }

  /** Claims the first of `rows()` that no colleague has, or failing that one which a colleague has only ticked. */
  async #firstFree(rows, mayLoad) {
    const loading = this.#loading;
    const refused = new Set();
    const isFree = (row) => !this.#isShared || !this.#holderOf(row);
    const left = () => rows().filter((row) => !refused.has(row));
    for (;;) {
      while (mayLoad && this.#next && !left().some(isFree) && left().length < PASSED) await this.#loadMore();
      const offered = [...left().filter(isFree), ...left().filter((row) => !isFree(row))].slice(0, OFFERED);
      const [first] = offered;
      if (!first || !this.#isShared || (isFree(first) && (first.isGuest || first.isUnlisted))) return first;
      // Copies take a scan to find, and replies are no status.
      const status = ["copy", REPLIES].includes(this.filter.status) ? "all" : this.filter.status;
      const taken = await this.team.take(offered.map((row) => row.seen.record.id), { status });
      loading.throwIfAborted();
      if (!taken) return first;
      for (const seen of taken) {
        const row = this.#rows.get(seen.record.id);
        this.#draw(Object.assign(row, { seen: { ...row.seen, ...seen } }));
        return row;
      }
      for (const row of offered) {
        refused.add(row);
        row.isUnlisted ||= !this.#holderOf(row);
      }
    }
  }

  #select(row) {
    if (this.#current) this.#draw(this.#current);
    this.#current?.element.removeAttribute("aria-selected");
    this.#current = row;
    this.team.hold(row?.seen.record.id);
    this.#dropUnlisted();
    row?.element.setAttribute("aria-selected", "true");
    row?.element.scrollIntoView({ block: "nearest" });
    this.mark(new Set());
    this.onSelect(row?.seen);
    if (this.#shown().slice(-LOAD_AHEAD).includes(row)) this.#loadAhead();
  }
}
