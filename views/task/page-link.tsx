import type { Child } from "hono/jsx";

/**
 * A link such as Next or Previous. With nowhere to lead, it keeps its place and its name. Otherwise its neighbour would
 * slide under the pointer, or take over the keyboard's focus.
 */
export const PageLink = ({ href, children }: { href?: string | false; children: Child }) => (
  <a href={href || undefined} role={href ? undefined : "link"} tabindex={0} aria-disabled={href ? undefined : "true"}>
    {children}
  </a>
);
