import type { ITheme } from '@xterm/xterm';
import type { Colours } from '../../../live/terminal/model.ts';

const HUES = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];

const bright = (hue: string) => `bright${hue.charAt(0).toUpperCase()}${hue.slice(1)}`;

/** The emulator takes plain colours, so the tokens are worked out on an element. */
export function themeOf(element: HTMLElement): ITheme & Colours {
  function colour(token: string): string {
    element.style.color = `var(${token})`;
    const channels = getComputedStyle(element).color.match(/\d+/g) ?? [];
    return `#${channels.map((channel) => Number(channel).toString(16).padStart(2, '0')).join('')}`;
  }
  const palette = HUES.flatMap((hue) => [
    [hue, colour(`--ansi-${hue}`)],
    [bright(hue), colour(`--ansi-bright-${hue}`)],
  ]);
  const [foreground, background] = [colour('--text'), colour('--surface')];
  return {
    ...Object.fromEntries(palette),
    foreground,
    background,
    cursor: foreground,
    cursorAccent: background,
    selectionBackground: `${colour('--accent-solid')}55`,
  };
}

/** Returns the function that ends it. */
export function onThemeChange(listener: () => void): () => void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const chosen = new MutationObserver(listener);
  system.addEventListener('change', listener);
  chosen.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  return () => {
    system.removeEventListener('change', listener);
    chosen.disconnect();
  };
}
