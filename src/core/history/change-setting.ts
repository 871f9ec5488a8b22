import fs from 'node:fs';
import { listProfiles } from '../agents/profiles.ts';
import { object } from '../base/json.ts';
import type { Places } from '../base/places.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { loadSettings, parseSettings, settingsFile, settingsText } from '../base/settings.ts';
import { planLibraryMove } from '../library/location.ts';

const withValue = (inner: unknown, [field, ...rest]: readonly string[], value: unknown): unknown =>
  field === undefined ? value : { ...object(inner), [field]: withValue(object(inner)[field], rest, value) };

/** Writes one value of the settings file, or removes it if undefined. A file that is or would be invalid is left alone. */
export function changeSetting(places: Places, key: readonly string[], value: unknown): void {
  const { storePath } = loadSettings(places).session;
  const exists = fs.existsSync(settingsFile(places));
  // It may be a link into someone's dotfiles.
  const file = exists ? fs.realpathSync(settingsFile(places)) : settingsFile(places);
  const before: unknown = JSON.parse(settingsText(places).trim() || '{}');
  const content = `${JSON.stringify(withValue(before, key, value), null, 2)}\n`;
  const changed = parseSettings(content, places);
  listProfiles(changed, places);
  if (changed.session.storePath !== storePath) planLibraryMove(places, changed.session.storePath);
  writePrivateFile(file, content);
}
