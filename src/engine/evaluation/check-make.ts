/** The commands of these targets, or of the first, and of all that they depend on, with plain variables filled in. */
export function recipeLines(makefile: string, targets: string[]): string[] {
  const joined = makefile.replaceAll("\r\n", "\n").replaceAll("\\\n", " ");
  const variables = new Map([...joined.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]));
  variables.set("MAKE", "make");
  const text = joined.replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? "");
  const rules = [...text.matchAll(/^([^\s.#:=][^:=\n]*):(?!=)(.*)((?:\n(?:\t.*|#.*|$))*)/gm)].map(
    ([, names = "", needs = "", recipe = ""]) => ({
      names: names.trim().split(/\s+/),
      needs: needs.trim().split(/\s+/),
      recipe,
    }),
  );
  const wanted = new Set(targets.length > 0 ? targets : rules[0]?.names);
  const lines: string[] = [];
  for (const target of wanted) {
    for (const rule of rules.filter(({ names }) => names.includes(target))) {
      for (const need of rule.needs) wanted.add(need);
      lines.push(...rule.recipe.split("\n").map((line) => line.replace(/^\t[@+-]*/, "")));
    }
  }
  return lines;
}
