/** Random choices that a seed repeats. */
export function dice(seed: number) {
  let throws = 0;
  const below = (limit: number) => Bun.hash.xxHash32(`${seed} ${throws++}`) % limit;
  return {
    below,
    oneIn: (odds: number) => below(odds) === 0,
    pick: <T>(choices: readonly T[]) => choices[below(choices.length)] as T,
  };
}

export type Dice = ReturnType<typeof dice>;
