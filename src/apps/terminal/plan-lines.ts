import type { PlanView } from '../../core/continuity/plan-view.ts';
import { plainLine } from './text.ts';

export const planLines = ({ continuity, reason, warnings, facts }: PlanView): string[] =>
  [
    `${continuity}: ${reason}`,
    ...warnings.map((text) => `  ! ${text}`),
    ...facts.flatMap(({ label, text, items = [] }) => [
      `  ${label}: ${text}`,
      ...items.map((item) => `    ${item}`),
    ]),
  ].map(plainLine);
