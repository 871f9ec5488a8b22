import type { Part } from './model.ts';

const OPEN = '<rethread-context';
const BLOCK = /<rethread-context label="([^"\n]*)"( kind="file")?>\n([\s\S]*?)\n<\/rethread-context>/g;

/** Marks text that travels inside a prompt but was not typed, so that every agent's record of it can be told apart. */
export function wrapContext(label: string, text: string, isFile = false): string {
  const body = text.replaceAll('</rethread-context>', '<\\/rethread-context>');
  return `${OPEN} label="${label.replace(/["\n]/g, ' ')}"${isFile ? ' kind="file"' : ''}>\n${body}\n</rethread-context>`;
}

/** Takes the blocks of `wrapContext` out of a prompt. */
export function splitContext(part: Part): Part[] {
  if (part.type !== 'text' || !part.text.includes(OPEN)) return [part];
  const parts: Part[] = [];
  const typed = part.text.replace(BLOCK, (_block, label: string, kind: string | undefined, text: string) => {
    parts.push({ type: 'context', label, text, ...(kind && { isFile: true }) });
    return '';
  });
  return typed.trim() ? [...parts, { type: 'text', text: typed.trim() }] : parts;
}

/** An agent may make a title from the start of a prompt, context and all. */
export const beforeContext = (title: string): string => title.split(OPEN, 1)[0] ?? '';
