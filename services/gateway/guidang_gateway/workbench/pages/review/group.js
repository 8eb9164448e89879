// The records whose titles are like the one in hand. Only ticked ones join its decision.

import { captionOf, labelsOf } from "../captions.js";
import { button, checkbox, fill, h, key, muted } from "../dom.js";
import { count, percent, t } from "../words.js";

export class Group {
  element = h(".group");
  isLoaded = false;
  #members = [];

  /** `ticks` remembers, by id, what the reviewer has ticked or unticked. */
  constructor(ticks, onChange) {
    this.ticks = ticks;
    this.changed = () => onChange(new Set(this.members().map(({ record }) => record.id)));
  }

  show(alike) {
    this.isLoaded = true;
    this.#members = alike.map((seen) => ({ ...seen, box: checkbox(this.ticks.get(seen.record.id) ?? seen.close) }));
    for (const member of this.#members) member.box.onchange = () => this.#tick([member], member.box.checked);
    this.#members.sort((a, b) => b.close - a.close);
    if (!alike.length) return;
    const tickAll = (checked) => () => {
      this.#tick(this.#members, checked);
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
    return this.#members.filter(({ box }) => box.checked);
  }

  move(step) {
    const at = this.#members.findIndex(({ box }) => box === document.activeElement);
    this.#members[Math.max(at + step, 0)]?.box.focus();
  }

  #tick(members, checked) {
    for (const { record, box } of members) {
      box.checked = checked;
      this.ticks.set(record.id, checked);
    }
    this.changed();
  }
}
