// The records whose titles are like the one in hand. Only ticked ones join its decision.

import { captionOf, labelsOf } from "../captions.js";
import { button, checkbox, fill, h, key, muted } from "../dom.js";
import { count, percent, t } from "../words.js";

export class Group {
  element = h(".group");
  isLoaded = false;
  #members = [];

  constructor(onChange) {
    this.changed = () => onChange(new Set(this.members().map(({ id }) => id)));
    this.element.onchange = this.changed;
  }

  show(alike) {
    this.isLoaded = true;
    this.#members = alike.map((seen) => ({ ...seen, box: checkbox(seen.close) }));
    this.#members.sort((a, b) => b.close - a.close);
    if (!alike.length) return;
    const tickAll = (checked) => () => {
      for (const { box } of this.#members) box.checked = checked;
      this.changed();
      this.move(0);
    };
    const line = ({ record, likeness, box }) =>
      h("label.line", box, h("span.caption", captionOf(record), " ", muted(record.fields.author)), labelsOf(record), muted(percent(likeness, 0)));
    fill(
      this.element,
      h(".heading",
        h("h3", t(`同类记录 ${count(alike.length)} 条`, `Alike: ${count(alike.length)}`), key("G")),
        h(".row", button(t("全选", "All"), tickAll(true), "plain"), button(t("全不选", "None"), tickAll(false), "plain"))),
      h(".lines", this.#members.map(line)),
    );
    this.changed();
  }

  members() {
    return this.#members.filter(({ box }) => box.checked).map(({ record, revision }) => ({ id: record.id, revision }));
  }

  move(step) {
    const at = this.#members.findIndex(({ box }) => box === document.activeElement);
    this.#members[Math.max(at + step, 0)]?.box.focus();
  }
}
