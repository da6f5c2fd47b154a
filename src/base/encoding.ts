/** The encoding of text that is saved as UTF-16 or UTF-32. A BOM tells it, or a NUL beside each letter of its start. */
export function wideEncodingOf(bytes: Uint8Array): "UTF-16LE" | "UTF-16BE" | "UTF-32" | undefined {
  if (bytes[0] !== 0 && bytes[1] !== 0 && (bytes[0] ?? 0) < 0xfe) return undefined;
  const head = String.fromCharCode(...bytes.subarray(0, 64));
  if (/^(\xff\xfe\0\0|\0\0\xfe\xff)/.test(head)) return "UTF-32";
  if (/^\xff\xfe|^([\t\r\n -~]\0){4,}$/.test(head)) return "UTF-16LE";
  return /^\xfe\xff|^(\0[\t\r\n -~]){4,}$/.test(head) ? "UTF-16BE" : undefined;
}
