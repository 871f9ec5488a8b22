import { useEffect, useReducer } from 'react';

const TICK_MS = 20_000;

/** The time, in a component that is drawn again often enough for ages in minutes. */
export function useNow(): number {
  const [, tick] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const timer = setInterval(tick, TICK_MS);
    return () => clearInterval(timer);
  }, []);
  return Date.now();
}
