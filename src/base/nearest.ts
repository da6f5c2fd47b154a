function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let line = 0; line < a.length; line++) {
    const row = [line + 1];
    for (let column = 0; column < b.length; column++) {
      const replaced = (above[column] ?? 0) + (a[line] === b[column] ? 0 : 1);
      row.push(Math.min(replaced, (above[column + 1] ?? 0) + 1, (row[column] ?? 0) + 1));
    }
    above = row;
  }
  return above[b.length] ?? 0;
}

/** Gives ` Did you mean "model"?` for `modle`, and nothing if no name is near. */
export function didYouMean(word: string, names: readonly string[]): string {
  const typed = word.slice(0, 100).toLowerCase();
  const [best] = names
    .map((name) => ({ name, distance: editDistance(typed, name.toLowerCase()) }))
    .filter(({ distance }) => distance <= Math.max(2, typed.length / 3))
    .sort((a, b) => a.distance - b.distance);
  const name = best?.name ?? names.find((name) => typed.length > 2 && name.toLowerCase().includes(typed));
  return name ? ` Did you mean "${name}"?` : "";
}
