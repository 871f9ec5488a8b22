import fs from 'node:fs';
import path from 'node:path';
import { AGENTS } from '../../core/agents/agents.ts';
import { findPlaces } from '../../core/base/places.ts';
import { createPrivateFile } from '../../core/base/private-files.ts';
import { serviceState } from '../../core/service/service.ts';
import { joinedWithAnd } from '../../core/session/labels.ts';
import { tell } from './output.ts';

export function serviceOffer(): string {
  const days = Math.min(...AGENTS.map(({ deletesAfterDays = Infinity }) => deletesAfterDays));
  const soonest = AGENTS.filter(({ deletesAfterDays }) => deletesAfterDays === days);
  const names = joinedWithAnd(soonest.map(({ label }) => label));
  return `${names} delete their own history after ${days} days, and Rethread keeps only what it has seen.
"rethread service install" has it look every hour, even while you never open it.`;
}

export function offerServiceOnce(): void {
  const marker = path.join(findPlaces(process.env).config, 'service-offered');
  if (fs.existsSync(marker) || serviceState(process.env) !== 'absent') return;
  try {
    createPrivateFile(marker);
  } catch {
    // In a read-only home the offer could not be made only once, nor taken up.
    return;
  }
  tell(`\n${serviceOffer()}`);
}
