// A question that the picker asks, and how each key answers it.
import { edit, type Field, textIn } from './input/field.ts';
import type { Key } from './input/keys.ts';

export interface Option {
  readonly label: string;
  readonly detail?: string;
}

export type Dialog = { readonly title: string; readonly lines: readonly string[] } & (
  | { readonly kind: 'confirm' | 'info' }
  | { readonly kind: 'menu'; readonly options: readonly Option[]; readonly selected: number }
  | { readonly kind: 'input'; readonly field: Field }
);

/** An option's index, the text, `true` for yes, or null if cancelled. */
export type Answer = number | string | true | null;

export type DialogStep = { readonly dialog: Dialog } | { readonly answer: Answer };

const MENU_MOVES: Readonly<Record<string, number>> = {
  up: -1,
  k: -1,
  'ctrl+p': -1,
  'shift+tab': -1,
  down: 1,
  j: 1,
  'ctrl+n': 1,
  tab: 1,
};

export function pressInDialog(dialog: Dialog, key: Key): DialogStep {
  const { name } = key;
  if (name === 'escape') return { answer: null };
  switch (dialog.kind) {
    case 'info':
      return { answer: null };
    case 'confirm':
      if (['y', 'Y', 'enter'].includes(name)) return { answer: true };
      return ['n', 'N'].includes(name) ? { answer: null } : { dialog };
    case 'input':
      if (name === 'enter') return { answer: textIn(dialog.field) };
      return { dialog: { ...dialog, field: edit(dialog.field, key) ?? dialog.field } };
    case 'menu': {
      const { length } = dialog.options;
      if (name === 'enter') return { answer: dialog.selected };
      if (/^[1-9]$/.test(name) && Number(name) <= length) return { answer: Number(name) - 1 };
      return {
        dialog: { ...dialog, selected: (dialog.selected + (MENU_MOVES[name] ?? 0) + length) % length },
      };
    }
  }
}
