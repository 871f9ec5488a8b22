import type { Command } from '../bindings.ts';
import * as carrying from './carry-on.ts';
import type { Handler } from './context.ts';
import { exportSession } from './export.ts';
import * as organising from './organise.ts';
import { showCost, showLog, showSecrets } from './review.ts';

/** Loaded when a key first asks for one, so that none of this delays the first frame. */
export const COMMANDS: Record<Command, Handler> = {
  resume: carrying.resume,
  plan: carrying.showPlan,
  fork: carrying.fork,
  handOff: carrying.handOff,
  carryOn: carrying.carryOn,
  forkInWorktree: carrying.forkInWorktree,
  attach: carrying.attach,
  copy: carrying.copyCommand,
  export: exportSession,
  favorite: organising.toggleFavorite,
  archive: organising.toggleArchived,
  rename: organising.rename,
  delete: organising.deleteOne,
  log: showLog,
  secrets: showSecrets,
  cost: showCost,
  deleteListed: organising.deleteListed,
};
