import { isTestPath } from "./path.ts";

const LIBRARY_PLACE =
  /node_modules\/|[( ]node:|^node:|\(internal\/|-packages\/|\/lib\/python\d|<frozen |\/rustc\/|\.cargo\/registry|\/gems\/|\/lib\/ruby\/|\/pkg\/mod\/|\/src\/(testing|runtime|reflect)\/|\((native|<anonymous>|index \d+|unknown)[:)]|at (java|javax|jdk|sun|junit|org\.(junit|apache\.maven|opentest4j|gradle))\./;
const FRAME = /^\s*(at |❯ |File "|# \S+:\d|\S+:\d+(: in |: \w*$| \+0x|$))|:\d+:\d+\)?$|\((<anonymous>|index \d+)\)$/;
const PLACE = /(?<![^\s("'])([^\s("']+\.[a-z]{1,4})(?::|", line )(\d+)/;
const NAMELESS_CALLER = /(?:at (?:async )?)?(?<!\S)\S*<anonymous> \((\S+:\d+)\)(?: \{)?$/;
const POINTER = /^[\s|]*-*[\^~]+$/;
const SOURCE_LINE = /^[\s>]*\d+ ?\|/;

export function isLibraryFrame(line: string): boolean {
  return LIBRARY_PLACE.test(line) && FRAME.test(line.replace(/ \{$/, ""));
}

/** Whose code a line points at, if it points at any. */
export function placeOf(line: string): "test" | "source" | undefined {
  const path = PLACE.exec(line)?.[1];
  if (!path || LIBRARY_PLACE.test(line)) return undefined;
  return isTestPath(path) ? "test" : "source";
}

/** A failure's lines without library frames, repeated frames, blank lines and rules, and of quoted source only the line pointed at. */
export function withoutNoise(body: string[]): string[] {
  const kept: string[] = [];
  for (let i = 0; i < body.length; i++) {
    const line = body[i] ?? "";
    const python = /^\s*File "(.*)", line (\d+)/.exec(line);
    if (python) {
      const code = /^ {4}(?!File ")/.test(body[i + 1] ?? "") ? body[++i]?.trim() : "";
      if (!isLibraryFrame(line)) kept.push(`${python[1]}:${python[2]}: ${code}`);
    } else if (SOURCE_LINE.test(line)) {
      if (POINTER.test(body[i + 1] ?? "")) kept.push(line.replace(/^[\s>]*(\d+) ?\|\s*/, "$1|"));
    } else if (!(isLibraryFrame(line) || POINTER.test(line) || /^\s*([-=⎯]{5,}|Traceback.*:)?$/.test(line))) {
      kept.push(line.replace(NAMELESS_CALLER, "at $1").replace(/ \+0x[\da-f]+$/, ""));
    }
  }
  return withoutRepeatedFrames(kept);
}

function withoutRepeatedFrames(lines: string[]): string[] {
  const seen = new Set<string>();
  return lines.filter((line) => {
    const [, path, number] = PLACE.exec(line) ?? [];
    const place = `${path?.replace(/^\.\//, "")}:${number}`;
    const isRepeat = path && seen.has(place) && /^\s*(at|❯|#) /.test(line);
    seen.add(place);
    return !isRepeat;
  });
}
