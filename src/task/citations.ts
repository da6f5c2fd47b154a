/** A file that an answer or a report cites, in the version that the citation was checked against. */
export interface Citation {
  /** The path as the text spells it, with the first line that it cites. */
  key: string;
  path: string;
  hash: string;
}

export const isDocument = (path: string): boolean => /\.(md|markdown)$/i.test(path);
