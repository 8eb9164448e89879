// The confirmation that a shorter period needs, wherever it comes from.

import { post } from "../api.js";
import { ask, h, notify } from "../dom.js";
import { count, t } from "../words.js";

/** Runs `send(false)`, and `send(true)` if the server asks and the user agrees. Null if not. */
export async function confirmingShorter(send) {
  try {
    return await send(false);
  } catch (error) {
    if (error.code !== "shorter") throw error;
    const warning = t(
      `${count(error.records)} 条记录的保管期限将短于现定或原定的期限，会更早到期鉴定，可能因此被销毁。`,
      `Records that would get a shorter period than they have, or came with: ${count(error.records)}. They fall due sooner, and may then be destroyed.`,
    );
    const agreed = await ask(t("确定缩短保管期限？", "Shorten the period?"), h("p", warning), t("确定缩短", "Shorten it"), true);
    return agreed ? send(true) : null;
  }
}

export async function undoDecision(id) {
  const outcome = await confirmingShorter((confirm_shorter) => post(`decisions/${id}/undo`, { confirm_shorter }));
  if (outcome) {
    notify([
      t(`已撤销 ${count(outcome.records)} 条`, `Undone: ${count(outcome.records)}`),
      outcome.skipped > 0 && t(`；另有 ${count(outcome.skipped)} 条此后被改过或已编号，保持不变`,
        `; changed or numbered since, and left alone: ${count(outcome.skipped)}`),
    ]);
  }
  return outcome;
}
