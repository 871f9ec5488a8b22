import fs from 'node:fs';
import path from 'node:path';
import { AGENTS } from '../../core/agents/agents.ts';
import { createPrivateFile, findPlaces } from '../../core/base/places.ts';
import { serviceState } from '../../core/history/service/service.ts';
import { joinedWithAnd } from '../../core/session/labels.ts';
import { tell } from './output.ts';

export function serviceOffer(): string {
  const deleting = AGENTS.filter(({ deletesAfterDays }) => deletesAfterDays);
  const names = joinedWithAnd(deleting.map(({ label }) => label));
  const days = Math.min(...deleting.map(({ deletesAfterDays = Infinity }) => deletesAfterDays));
  return `${names} delete their own history after ${days} days, and Rethread keeps only what it has seen.
"rethread service install" has it look every hour, even while you never open it.`;
}

export function offerServiceOnce(): void {
  const marker = path.join(findPlaces(process.env).config, 'service-offered');
  if (fs.existsSync(marker) || serviceState(process.env) !== 'absent') return;
  createPrivateFile(marker);
  tell(`\n${serviceOffer()}`);
}
