import { Markdown } from "../code/markdown.tsx";
import type { ShownTask } from "./shown.ts";

/** A reply that is on its way: all of its answer so far, or else the end of its reasoning, or else what is waited for. */
export const Writing = ({ answer, text, activity }: ShownTask["doing"][number]) =>
  answer.trim() ? <Markdown text={answer} /> : <p class="quiet text">{text.trim() || activity}</p>;
