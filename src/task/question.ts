/** What the form of a text shows, in any language. */

export const withoutCode = (text: string): string => text.replace(/```.*?```|`[^`]*`/gs, "");

/** Whether a text holds a question mark, in any script. */
export const isAsked = (text: string): boolean => /[?？؟](\s|$)/.test(withoutCode(text));
