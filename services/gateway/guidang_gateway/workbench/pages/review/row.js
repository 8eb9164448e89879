// One record's line in the queue.

import { captionOf, factsOf, labelsOf } from "../captions.js";
import { fill, h } from "../dom.js";
import { errorOf, said } from "../messages.js";
import { percent, STATUSES, t } from "../words.js";
import { isEdited } from "./drafts.js";

export const DESTROYED = t("已销毁", "Destroyed");

export const heldBy = ({ name, isOpen }) => (isOpen ? t(`${name} 正在看`, `${name} has it open`) : t(`${name} 已勾选`, `${name} has ticked it`));

/** A failed record says so in place of its category. */
function statusTag({ destroyed_at, category, review, archival_code, decided }) {
  if (destroyed_at) return h("span.tag.status.destroyed", DESTROYED);
  if (!category) return null;
  if (review.length) return h("span.tag.status.doubt", STATUSES.doubtful);
  if (archival_code || decided) return h("span.tag.status.good", archival_code ? STATUSES.numbered : STATUSES.reviewed);
  return h("span.tag.status", STATUSES.accepted);
}

function note(record, holder) {
  if (isEdited(record)) return h("span.sureness.wrong", t("未保存", "Not saved"));
  if (holder) return h("span.sureness.holder", heldBy(holder));
  const sureness = Math.min(record.category?.confidence ?? 0, record.retention?.confidence ?? 1);
  return h("span.sureness", record.decided ? `✓ ${record.decided.by}` : record.category && percent(sureness, 0));
}

export function drawRow({ seen: { record, request }, holder, element, isExample }, withStatus) {
  element.classList.toggle("held", Boolean(holder));
  return fill(
    element,
    h("span.caption", captionOf(record)),
    h("span.labels", labelsOf(record)),
    h("span.facts",
      isExample && h("span.tag.status", t("示例", "Example")),
      (withStatus || Boolean(record.destroyed_at)) && statusTag(record),
      said(errorOf(record)) ?? (request ? t("请示：", "Request: ") + captionOf(request.record) : factsOf(record))),
    note(record, holder),
  );
}
