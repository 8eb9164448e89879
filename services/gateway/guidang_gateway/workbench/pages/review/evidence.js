// Why a record was classified as it was, and what people have done with it.

import { captionOf, labelsOf } from "../captions.js";
import { h, hint, muted } from "../dom.js";
import { NOT_FILED, periodName } from "../session.js";
import { decider, DECISION_KINDS, LABELS, moment, percent, t } from "../words.js";
import { changeInWords } from "./changes.js";
import { fullWording } from "./schedule.js";

const FOR_GOOD = "9999-12-31";

const ofKind = (answer, kind) => answer?.evidence.filter((one) => one.kind === kind) ?? [];

/** Words that spoke for the category are yellow, those for another grey, and the clause's underlined. */
export function highlighted(record, field, text = record.fields[field]) {
  // The server counts positions in code points.
  const characters = [...text];
  const marks = characters.map(() => new Set());
  const mark = (start, end, kind) => marks.slice(start, end).forEach((set) => set.add(kind));
  const markEach = (word, kind) => {
    for (let at = text.indexOf(word); word && at >= 0; at = text.indexOf(word, at + word.length)) {
      const start = [...text.slice(0, at)].length;
      mark(start, start + [...word].length, kind);
    }
  };
  for (const term of ofKind(record.category, "term")) {
    const kind = term.category === record.category.name ? "term" : "rival";
    if (field === "text") markEach(term.term, kind);
    else if (term.field === field) mark(term.start, term.end, kind);
  }
  for (const { word } of ofKind(record.category, "word")) markEach(word, "term");
  for (const { terms = [] } of field === "title" ? ofKind(record.retention, "clause") : []) {
    for (const word of terms) markEach(word, "clause");
  }
  const runs = [];
  characters.forEach((character, at) => {
    const kinds = [...marks[at]].join(".");
    if (runs.at(-1)?.kinds === kinds) runs.at(-1).text += character;
    else runs.push({ kinds, text: character });
  });
  return runs.map((run) => (run.kinds ? h(`mark.${run.kinds}`, run.text) : run.text));
}

export function reasoning({ category, retention }, clauses = []) {
  const chip = (word, note, isFor = true) => h(isFor ? "span.word.term" : "span.word", word, note && muted(note));
  const weight = (term) => (term.decisive ? t("决定", "decisive") : `+${term.weight}`);
  const wordingOf = (id) => (id === retention?.clause && retention.wording) || fullWording(clauses.find((one) => one.id === id) ?? {});
  const clause = (cited) => h("p.cited", h("b", cited.clause), " ", wordingOf(cited.clause), " ", muted(periodName(cited.period)));
  const words = (answer) => h(".row",
    ofKind(answer, "term").map((term) => chip(term.term, `${term.category} ${weight(term)}`, term.category === answer.name)),
    ofKind(answer, "word").map(({ word }) => !answer.evidence.some(({ term }) => term === word) && chip(word)));
  const panel = (label, answer, value, nameOf, ...rest) => h(
    ".answer",
    h(".heading", h("span", muted(label), h("b", nameOf(value))), muted(`${decider(answer.decided_by)} · ${percent(answer.confidence, 0)}`)),
    ofKind(answer, "clause").map(clause),
    words(answer),
    ofKind(answer, "runner_up").filter(({ label }) => label !== value).map((other) => hint(t("其次：", "Runner-up: "), nameOf(other.label))),
    rest,
  );
  return [
    category && panel(LABELS.category, category, category.name, String),
    retention && panel(LABELS.period, retention, retention.period, periodName, dueOf(retention)),
  ];
}

/** Beside the cautious period of a record in doubt. */
export function likeliestOf({ retention, review, decided }) {
  const { period, likeliest = period } = retention ?? {};
  // Of clauses that all fit badly, the least bad says nothing.
  return !decided && !review.some(({ code }) => code === "no_clause") && likeliest !== period && h("span.tag.likeliest",
    t(`暂按${periodName(period)}，最可能是`, `For now: ${periodName(period)}. Likeliest: `), h("b", periodName(likeliest)));
}

function dueOf({ period, due, event, event_date, extended_until }) {
  if (extended_until === FOR_GOOD) return hint(t("经鉴定永久保存", "Kept for good after appraisal"));
  if (period === NOT_FILED) return hint(t("确认后不编号，列入不归档清单", "Once settled it is listed apart, and never numbered"));
  const year = due?.slice(0, 4);
  return [
    event && hint(t(`自“${event}”起算`, `Runs from the event “${event}”`),
      !event_date && t("；按 F 填写起算日期后才有到期年度", "; it falls due only once F gives its date")),
    extended_until && hint(t(`经鉴定延期至 ${extended_until}`, `Extended to ${extended_until} after appraisal`)),
    year && hint(t(`${year} 年到期鉴定`, `Due for appraisal in ${year}`)),
  ];
}

/** The examples that the snapshot cites, and records like this one that people have settled. */
export function pastRecords(record, reviewed) {
  const examples = new Map();
  for (const [answer, nameOf] of [[record.category, String], [record.retention, periodName]]) {
    for (const { title, label } of ofKind(answer, "example").filter((one) => one.title)) {
      examples.set(title, new Set([...(examples.get(title) ?? []), nameOf(label)]));
    }
  }
  const line = (title, origin, tags) => h(".line", h("span.caption", title, " ", muted(origin)), tags);
  const lines = [
    ...reviewed.map(({ record: other }) => line(captionOf(other), `✓ ${other.decided.by}`, labelsOf(other))),
    ...[...examples].map(([title, labels]) => line(title, t("样例", "example"), [...labels].map((name) => h("span.tag", name)))),
  ];
  return lines.length > 0 && [h("h3", t("以往的相似记录", "Similar past records")), h(".lines", lines)];
}

export function historyOf(history) {
  const line = ({ kind, by, at, before, after }) =>
    h(".line", h("span.caption", `${DECISION_KINDS[kind]}　${changeInWords(before, after)}`), muted(`${by} · ${moment(at)}`));
  return history.length > 0 && [h("h3", t("修改记录", "History")), h(".lines", history.map(line))];
}
