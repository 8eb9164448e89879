// Watching one of the trainer's jobs.

import { follow, post } from "./api.js";
import { button, fill, h, muted } from "./dom.js";
import { english, t } from "./words.js";

const STEPS = {
  "Reading the files": "读取文件",
  "Reading the examples": "整理样例",
  Encoding: "语义编码",
  "Cutting words": "分词",
  "Learning categories": "学习类别",
  "Learning periods": "学习保管期限",
  Classifying: "逐条试算",
  Queueing: "重新排队",
  Numbering: "编号",
};

function stepName({ state, step }) {
  if (state === "queued") return t("等待训练进程", "Waiting for the trainer");
  return (!english && STEPS[step]) || step || t("开始", "Starting");
}

/** Shows its progress in `element`, or why it failed, and returns the finished job. */
export async function watchJob(element, id, signal) {
  const [bar, step] = [h("progress"), muted()];
  fill(element, h(".running", bar, step, button(t("取消", "Cancel"), () => post(`jobs/${id}/cancel`), "plain")));
  const show = (job) => {
    if (job.done) bar.value = job.done;
    fill(step, stepName(job));
  };
  const job = await follow(`jobs/${id}`, show, signal);
  fill(
    element,
    job.state === "failed" && h("p.wrong", t("未能完成：", "It failed: "), job.error),
    job.state === "cancelled" && muted(t("已取消", "Cancelled")),
  );
  return job;
}
