export type UrlQuery = Record<string, string | undefined>;

/** A number from an address. Anything else there counts as not given. */
export const numberIn = (text: string | undefined): number | undefined =>
  /^\d{1,9}$/.test(text ?? "") ? Number(text) : undefined;

/** Several paths in one value of an address. They are separated by NUL, which no path holds. */
export const pathsIn = (text: string | undefined): string[] => (text ? text.split("\0") : []);

/** The last segment of an address and its query, whatever prefix a proxy has put before them. */
export function viewOf(address: string): { name: string; query: UrlQuery } {
  const url = URL.parse(address, "http://loa.invalid/");
  return { name: url?.pathname.split("/").at(-1) ?? "", query: Object.fromEntries(url?.searchParams ?? []) };
}
