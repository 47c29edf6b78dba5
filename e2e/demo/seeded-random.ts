/** Returns a pseudorandom generator for `seed`, so that every demo has the same data. */
export function createSeededRandom(seed: number) {
  let state = seed;
  const nextInt = (limit: number): number => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  };
  return { nextInt, pickElement: <T>(choices: readonly T[]): T => choices[nextInt(choices.length)] as T };
}
