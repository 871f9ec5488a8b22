// What a conversation's database and its log have in common.
import { type JsonObject, string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import { textPart, toolPart } from '../toolkit/parts.ts';

/** From a name as it is shown, such as `Gemini 3.5 Flash (Medium)`. The ids that Antigravity records are its own. */
export const modelName = (shown: string | undefined): string | undefined =>
  string(shown?.split('(')[0]?.trim().toLowerCase().replaceAll(' ', '-'));

/** By `notify_user` the model only speaks. Plans and task lists are files in Antigravity's own folder, not the project's. */
export function callPart(callId: string | undefined, name: string, input: JsonObject): Part {
  if (name === 'notify_user') return textPart(input.Message);
  const isArtifact = /[\\/]antigravity[\w-]*[\\/]brain[\\/]/.test(string(input.TargetFile) ?? '');
  return toolPart({ callId, name, input, files: isArtifact ? [] : undefined });
}
