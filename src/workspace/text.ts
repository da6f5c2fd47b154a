const decoder = new TextDecoder();

/** The text of a file, for showing: the BOM is dropped and bytes that are not UTF-8 become U+FFFD. Never write it back. */
export function decode(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** Git's rule: a NUL byte near the start. */
export function isBinary(bytes: Uint8Array): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** Lines without their endings. A lone `\r` ends no line, so the numbers agree with tree-sitter's. */
export function splitLines(text: string): string[] {
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** At most `max` characters: the start and the end of a longer line, with the amount left out between them. */
export function capLine(line: string, max: number): string {
  if (line.length <= max) return line;
  const half = Math.floor((max - `[… ${line.length} characters …]`.length) / 2);
  if (half < 1) return line.slice(0, Math.max(0, max)).toWellFormed();
  return `${line.slice(0, half)}[… ${line.length - 2 * half} characters …]${line.slice(-half)}`.toWellFormed();
}
