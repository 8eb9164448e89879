// The filters above the queue. They stand in the address too, so a view can be passed on.

import { get, latestOnly } from "../api.js";
import { batchName } from "../batch.js";
import { button, debounced, h, isComposing, select } from "../dom.js";
import { link, periodName } from "../session.js";
import { reasonName } from "../messages.js";
import { count, LABELS, STATUSES, t } from "../words.js";
import { REPLIES } from "./replies.js";

const FACETS = {
  category: [LABELS.category, String],
  period: [t("期限", "Period"), periodName],
  year: [t("年度", "Year"), (year) => (year === "0" ? t("年度不详", "Unknown year") : year)],
  reason: [t("原因", "Reason"), reasonName],
};

// Each facet takes a scan. So before it is counted again unasked, this many times as long must pass.
const REST_FACTOR = 200;
const LONGEST_REST_MILLISECONDS = 30000;

/** `onChange(isBack)` is told whether a search has ended, and the earlier list is back. */
export function filterBar(filter, tools, onChange, signal) {
  const nextSignal = latestOnly(signal);
  // The facets whose counts may be out of date.
  const stale = new Set();
  let counting = null;
  let beforeSearch = filter.q ? { status: "doubtful" } : null;

  const set = (name, value) => change({ ...filter, [name]: value });

  async function change(changed, isBack = false) {
    for (const name of Object.keys(filter)) delete filter[name];
    Object.assign(filter, changed);
    nextSignal();
    showFilter();
    history.replaceState(null, "", link("review", filter));
    await onChange(isBack);
    recount();
  }

  function showFilter() {
    element.classList.toggle("bare", filter.status === REPLIES);
    for (const [name, one] of Object.entries(selects)) {
      const value = filter[name] ?? "";
      if (![...one.options].some((option) => option.value === value)) one.add(new Option(FACETS[name]?.[1](value) ?? value, value));
      one.value = value;
    }
    due.hidden = !filter.due;
  }

  function chooser(name, label, choices) {
    const element = select(choices, filter[name], { name, "aria-label": label });
    element.onchange = async () => {
      // Otherwise the next Enter or digit would go to the list of choices.
      if (!element.dataset.byKeys) document.querySelector(".rows").focus();
      await set(name, element.value);
    };
    element.onkeydown = () => (element.dataset.byKeys = "yes");
    element.onfocus = () => stale.has(name) && countFacet(name, signal).catch(() => {});
    element.onpointerdown = () => delete element.dataset.byKeys;
    return element;
  }

  function offer(name, label, choices) {
    const value = filter[name] ?? "";
    const kept = choices.some(([one]) => one === value) || !value ? [] : [[value, FACETS[name]?.[1](value) ?? value]];
    selects[name].replaceChildren(...select([["", label], ...kept, ...choices]).children);
    selects[name].value = value;
  }

  const counted = (by, value, size) => `${FACETS[by][1](value)}（${count(size)}）`;

  /** Each count is the length of the list that choosing its value would give. */
  async function countFacet(by, until) {
    if (filter.status === REPLIES) return;
    const asked = link("review", filter);
    const counts = Object.entries(await get("records/counts", { ...filter, [by]: null, by }, until));
    if (asked !== link("review", filter)) return;
    if (by === "year") counts.reverse();
    offer(by, FACETS[by][0], counts.map(([value, size]) => [value, counted(by, value, size)]));
  }

  /** With `isUnasked`, it waits its turn, and leaves alone a list of choices that may be open. */
  async function recount(isUnasked = false) {
    for (const by of Object.keys(FACETS)) stale.add(by);
    if (isUnasked && counting) return;
    clearTimeout(counting?.timer);
    const [own, until] = [(counting = {}), nextSignal()];
    let quickest = Infinity;
    try {
      for (const by of Object.keys(FACETS).filter((name) => !isUnasked || selects[name] !== document.activeElement)) {
        stale.delete(by);
        const started = performance.now();
        await countFacet(by, until);
        quickest = Math.min(quickest, performance.now() - started);
      }
    } catch (error) {
      // The queue reports an outage itself.
      if (!error.headline && error.name !== "AbortError") throw error;
    }
    own.timer = setTimeout(() => {
      if (counting !== own) return;
      counting = null;
      if (!signal.aborted && [...stale].some((by) => selects[by] !== document.activeElement)) recount(true);
    }, Math.min(REST_FACTOR * quickest, LONGEST_REST_MILLISECONDS));
  }

  /** The values that are chosen count just what the list has. */
  function showTotal(total) {
    for (const by of Object.keys(FACETS).filter((name) => filter[name])) selects[by].selectedOptions[0].text = counted(by, filter[by], total);
  }

  const allBatches = t("全部批次", "All batches");
  const selects = {
    status: chooser("status", t("状态", "Status"), Object.entries(STATUSES)),
    batch: chooser("batch", t("批次", "Batch"), [["", allBatches]]),
  };
  for (const [name, [label]] of Object.entries(FACETS)) selects[name] = chooser(name, label, [["", label]]);

  /** A search looks everywhere. The filters can narrow it afterwards. */
  function searchFor() {
    const q = search.value.trim();
    if (q === (filter.q ?? "")) return;
    if (!filter.q) beforeSearch = { ...filter };
    return q ? change({ status: "all", q }) : change(beforeSearch, true);
  }

  const searchSoon = debounced(() => signal.aborted || searchFor(), 250);
  const search = h("input", {
    type: "search",
    value: filter.q,
    maxLength: 100,
    placeholder: t("搜索全部记录　/", "Search all records   /"),
    title: t("题名、文号、责任者、年度、文件名、新旧档号或来源编号", "Title, number, author, year, file name, old or new code, or the sender's id"),
    oninput: (event) => event.isComposing || searchSoon(),
    onkeydown: async (event) => {
      if (event.key !== "Enter" || isComposing(event)) return;
      document.querySelector(".rows").focus();
      await searchFor();
    },
  });
  search.addEventListener("compositionend", searchSoon);
  // At once, or the list would change under the keys that follow.
  search.addEventListener("change", searchFor);
  const due = button(t(`${filter.due} 年到期 ×`, `Due in ${filter.due} ×`), () => change({ ...filter, due: "", overdue: "" }));

  get("batches", { limit: 200 }, signal).then(({ batches }) =>
    offer("batch", allBatches, batches.map((batch) => [batch.id, batchName(batch)])));
  let otherStatus = "doubtful";

  function toggleReplies() {
    const isShown = filter.status === REPLIES;
    if (!isShown) otherStatus = filter.status;
    return set("status", isShown ? otherStatus : REPLIES);
  }

  const element = h(".filters", Object.values(selects), filter.due ? due : null, search, tools);
  showFilter();
  return {
    element,
    recount,
    showTotal,
    toggleReplies,
    focusSearch: () => (search.focus(), search.select()),
  };
}
