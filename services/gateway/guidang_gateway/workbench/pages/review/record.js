// One record: what it is, why it was classified so, and the reviewer's choice.

import { get, pause } from "../api.js";
import { captionOf, placeOf, secrecyTag } from "../captions.js";
import { button, fill, h, ignoreDoubleClicks, isComposing, key, muted } from "../dom.js";
import { failureOf } from "../failures.js";
import { isAdmin, periodName, session } from "../session.js";
import { doubtsOf } from "../messages.js";
import { count, LABELS, moment, t } from "../words.js";
import { ClauseChooser } from "./clauses.js";
import { copyPanel } from "./copies.js";
import { draftOf, isEdited, labelsIn, proposedFor } from "./drafts.js";
import { FieldEditor } from "./editing.js";
import { highlighted, historyOf, likeliestOf, pastRecords, reasoning } from "./evidence.js";
import { Group } from "./group.js";
import { PageViewer } from "./pages.js";
import { requestPanel } from "./replies.js";
import { DESTROYED, heldBy } from "./row.js";
import { candidatesOf } from "./schedule.js";

// Without Y, which agrees to a question.
export const PERIOD_KEYS = [..."QWERTU"];
const CATEGORY_KEYS = [..."1234567890"];
// Holding an arrow key must not ask the server about every record on the way.
const SETTLE_MILLISECONDS = 60;
// In any other list, a group is made of records that nobody has decided.
const GROUPED_WITHIN = ["doubtful", "accepted", "copy", "uncategorised"];

export class RecordPane {
  #closing = new AbortController();
  #commands = {};
  #slots = { colleague: h(".colleague", { role: "status" }), failure: h(".failure"), hold: h("div"), copy: h("div"), request: h("div"), why: h(".halves"), past: h("div"), history: h("div") };
  #buttons = ignoreDoubleClicks(h(".row.end"));
  #copyButtons = h(".row");
  #clauses;
  // Each draws its row of choices anew.
  #choosers = [];
  #loading;
  #detail;
  // What has become of the record since it was opened, in words.
  #overtaken = null;

  /** `actions` are the screen's: settle, release, remove, editPages, joinRequest, markGroup and holderOf, and `act` to run one from a button. */
  constructor(seen, filter, actions) {
    const { record } = seen;
    const draft = draftOf(record.id);
    Object.assign(this, { seen, record, draft, filter, actions });
    this.isEditable = Boolean(record.category) && !record.destroyed_at;
    this.viewer = new PageViewer(record, () => actions.act(actions.editPages), this.#closing.signal);
    this.fields = new FieldEditor(record, draft, () => this.#drawButtons());
    this.group = new Group(draft.ticks, actions.holderOf, (ids) => (actions.markGroup(ids), this.#drawButtons()));
    this.#commands.G = async () => {
      if (!this.group.isLoaded) await this.#loading.catch(() => this.#load());
      this.group.move(0);
    };
    this.#commands.F = () => this.fields.open();
    this.#clauses = new ClauseChooser(record, (clause) => this.#chooseClause(clause), () => this.#widen());
    const { colleague, failure, hold, copy, request, why, past, history } = this.#slots;
    const main = h(".main", this.#head(), failure, hold, copy, request, this.isEditable && this.#clauses.element, this.group.element, why, past, history);
    this.parts = [h(".body", main, this.viewer.element), colleague, this.isEditable && this.#choices()];
    fill(why, reasoning(record));
    if (draft.labels.clause === "") this.#clauses.widen();
    this.#drawChoices();
    this.showHolders();
    this.#load();
  }

  close = () => this.#closing.abort();

  showHolders() {
    const holder = this.actions.holderOf(this.record.id);
    const words = this.#overtaken ?? (holder?.isOpen ? t(`${heldBy(holder)}这一条，以先保存的为准。`, `${heldBy(holder)} too. Whoever saves first decides.`) : "");
    // Written only when it differs, or a screen reader would say it again and again.
    if (this.#slots.colleague.textContent !== words) this.#slots.colleague.textContent = words;
    this.group.showHolders();
  }

  /** Only says what has happened: the record stays as it was read, and so does what is being typed. */
  keepUp(ids, progress) {
    const { id } = this.record;
    if (!ids.includes(id)) return;
    const now = progress.changed.find(({ record }) => record.id === id);
    const by = now?.record.decided?.by;
    if (progress.deleted.includes(id)) this.#overtaken = t("这一条刚被删除，或并入了别的件。", "This record has just been deleted, or made part of another.");
    else if (!now) this.#overtaken = null;
    else this.#overtaken = by ? t(`${by} 刚复核了这一条。按 ↓ 看下一条。`, `${by} has just settled this record. Press ↓ for the next.`) : t("这一条刚被改过。", "This record has just been changed.");
    this.group.keepUp(progress);
    this.showHolders();
  }

  /** Its details, which say whether it has pages and a request. */
  async detail() {
    return this.#detail.catch(() => (this.#load(), this.#detail));
  }

  commandFor(code) {
    const name = code.replace(/^(Key|Digit|Numpad)/, "");
    return this.isEditable && (this.#commands[name] ?? this.#clauses.commands[name]);
  }

  get chosen() {
    return { ...proposedFor(this.record), ...this.draft.labels };
  }

  /** This record first, and the ticked ones if they are wanted. */
  members = (withGroup) => [this.seen, ...(withGroup ? this.group.members() : [])];

  /** The request that settles it. */
  decision(withGroup) {
    const [own, ...others] = this.members(withGroup).map(({ record, revision }) => ({ id: record.id, revision }));
    return { ...this.chosen, records: [{ ...own, ...this.draft.fields }, ...others] };
  }

  #load() {
    const { failure } = this.#slots;
    fill(failure);
    const settled = pause(SETTLE_MILLISECONDS);
    this.#detail = settled.then(() => this.#loadDetail());
    this.#loading = Promise.all([this.#detail, settled.then(() => this.#loadAlike())]);
    this.#loading.catch((error) => {
      if (!error.isUnanswered) throw error;
      fill(failure, muted(error.headline), button(t("重试", "Try again"), () => void this.#load(), "plain"));
    });
    return this.#loading;
  }

  async #loadDetail() {
    const { record } = this;
    const { act, joinRequest } = this.actions;
    const slots = this.#slots;
    const detail = await get(`records/${record.id}`, {}, this.#closing.signal);
    this.isCopy = Boolean(detail.copy_of) && this.isEditable;
    fill(slots.hold, detail.held && h("p.warning", t("已冻结：不能删除、销毁或分件。可在“编目”页的“鉴定处置”中解除。",
      "It is under a hold, so it cannot be deleted, destroyed or regrouped. A hold is lifted on File, under Dispose.")));
    fill(slots.copy, this.isCopy && copyPanel(detail.copy_of.record, this.#copyButtons));
    fill(slots.request, !record.destroyed_at && detail.request && requestPanel(detail.request.record, () => act(joinRequest)));
    fill(slots.why, reasoning(record, detail.clauses));
    fill(slots.history, historyOf(detail.history));
    this.viewer.showDetail(detail);
    return detail;
  }

  async #loadAlike() {
    const { record } = this;
    const { status } = this.filter;
    if (!this.isEditable) return;
    const alike = async (query) => (await get(`records/${record.id}/alike`, query, this.#closing.signal)).records;
    this.group.show(await alike({ ...this.filter, status: GROUPED_WITHIN.includes(status) ? status : "undecided" }));
    fill(this.#slots.past, pastRecords(record, await alike({ status: "reviewed", limit: 3 })));
  }

  #head() {
    const { record } = this;
    const { act, remove } = this.actions;
    const decided = record.decided && `${record.decided.by} · ${moment(record.decided.at)}`;
    const showSource = ({ target }) => this.viewer.showField(target.closest("[data-field]")?.dataset.field);
    const head = h(
      ".head",
      placeOf(record) !== captionOf(record) && h("p.place", placeOf(record)),
      h(".title",
        h("h1", { "data-field": "title" }, record.fields.title ? highlighted(record, "title") : captionOf(record)),
        isAdmin() && !record.destroyed_at && button(t("删除", "Delete"), () => act(remove), "plain")),
      this.fields.element,
      h(".row",
        record.destroyed_at && h("span.tag.destroyed", `${DESTROYED} · ${moment(record.destroyed_at)}`),
        secrecyTag(record),
        doubtsOf(record).map(([text, { reason }]) => h("span.tag.doubt", { title: reason }, text)),
        likeliestOf(record),
        record.duplicate_of && h("span.tag.doubt", t("此文件以前传过", "This file was sent before")),
        record.distinct && h("span.tag.good", t("不是重复件", "Not a copy")),
        decided && h("span.tag.good", t("已复核 ", "Reviewed by "), decided)),
      record.error && failureOf(record, this.filter.batch),
    );
    for (const name of ["click", "focusin"]) head.addEventListener(name, showSource);
    return head;
  }

  /** What is chosen by hand takes the place of a clause that says otherwise. */
  #choose(label, value) {
    const clause = session.clauses.get(this.chosen.clause);
    if (label === "period" || (clause?.category ?? value) !== value) this.draft.labels.clause = "";
    this.draft.labels[label] = value;
    this.#widen();
  }

  #chooseClause({ id, period, category }) {
    const { labels } = this.draft;
    if (session.clauses.get(labels.clause)?.category) delete labels.category;
    Object.assign(labels, { clause: id, period }, category && { category });
    this.#drawChoices();
  }

  #widen() {
    this.#clauses.widen();
    this.#drawChoices();
  }

  #choices() {
    const { categories, periods } = session.scheme;
    const names = categories.map(({ name }) => name);
    const many = names.length > CATEGORY_KEYS.length;
    // With more categories than digits, the digits go to those that the evidence and the clauses mention.
    const { name, evidence } = this.record.category;
    const mentioned = [name, ...[...evidence, ...candidatesOf(this.record)].map((one) => one.label ?? one.category)];
    const offered = many ? mentioned.filter((one) => names.includes(one)) : names;
    const codes = periods.map(({ code }) => code);
    return h(
      ".choices",
      this.#chooser("category", offered, CATEGORY_KEYS, String, many && names),
      (codes.length > 0 || this.chosen.period) && this.#chooser("period", codes, PERIOD_KEYS, periodName),
      this.#buttons,
    );
  }

  #chooser(label, offered, keys, nameOf, findable) {
    const proposed = labelsIn(this.record)[label];
    const options = h(".row");
    const choose = (value) => this.#choose(label, value);
    const element = h(".chooser", muted(LABELS[label]), options, findable && this.#finder(findable, choose));
    this.#choosers.push(() => {
      const value = this.chosen[label];
      const values = [...new Set([...offered, proposed, value])].filter(Boolean);
      fill(options, values.map((one, at) => {
        if (keys[at]) this.#commands[keys[at]] = () => choose(one);
        const state = { "aria-pressed": one === value, "data-proposed": one === proposed };
        const pick = { type: "button", tabIndex: keys[at] ? -1 : 0, onmousedown: (event) => event.preventDefault() };
        return h("button.choice", { ...state, ...pick, onclick: () => choose(one) }, keys[at] && key(keys[at]), nameOf(one));
      }));
      const isOpen = label === "category" && !this.#clauses.givesCategory && this.record.review.some(({ on }) => on === label);
      element.hidden = this.#clauses.asksImportance && !isOpen;
    });
    return element;
  }

  #drawChoices() {
    this.#clauses.show(this.chosen.clause);
    for (const draw of this.#choosers) draw();
    this.#drawButtons();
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
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || isComposing(event) || !input.value) return;
      take(names.includes(input.value) ? input.value : names.find((name) => name.includes(input.value)));
    };
    this.#commands.C = () => (this.#widen(), input.focus());
    return [input, h("datalist", { id: "categories" }, names.map((value) => h("option", { value })))];
  }

  #drawButtons() {
    const { act, settle, release } = this.actions;
    const others = this.group.members().length;
    const withOthers = t(`连同 ${count(others)} 条同类`, `With ${count(others)} alike`);
    fill(
      this.#buttons,
      others > 0 && button([withOthers, key("⇧ Enter")], () => act(() => settle(true))),
      button([isEdited(this.record) ? t("改正", "Correct") : t("确认", "Accept"), key("Enter")], () => act(() => settle(false)), "primary"),
    );
    fill(
      this.#copyButtons,
      button([t("不是重复件", "Not a copy"), key("D")], () => act(() => release(false))),
      others > 0 && button([t(`连同勾选的 ${count(others)} 条都不是`, `Nor are the ${count(others)} ticked`), key("⇧ D")], () => act(() => release(true))),
    );
  }
}
