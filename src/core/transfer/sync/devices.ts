// The devices of a store. Their names, and which are retired, are journal events.
import { RethreadError } from '../../base/errors.ts';
import type { Library } from '../../library/library.ts';

export interface DeviceStatus {
  readonly id: string;
  readonly name: string;
  readonly isThis: boolean;
  readonly isRetired: boolean;
  /** When it last wrote to the store, by its own clock, in ISO 8601. */
  readonly lastSeen: string | null;
}

const isSameName = (a: string, b: string) => a.normalize().toLowerCase() === b.normalize().toLowerCase();

/** This one first, then the latest seen. */
export function listDevices(library: Library): DeviceStatus[] {
  const series = library.sync.allSeries();
  const devices = [...new Set([library.device.id, ...library.journal.keys('device')])].map((id) => {
    const time = Math.max(0, ...series.flatMap((one) => (one.device === id ? one.time : [])));
    return {
      id,
      name: library.nameOfDevice(id),
      isThis: id === library.device.id,
      isRetired: library.journal.fields('device', id).retired === true,
      lastSeen: time ? new Date(time).toISOString() : null,
    };
  });
  return devices.sort(
    (a, b) => Number(b.isThis) - Number(a.isThis) || (b.lastSeen ?? '').localeCompare(a.lastSeen ?? ''),
  );
}

/** Once the log has been read: gives this device a name that no other has. Throws if it was retired. */
export function introduceDevice(library: Library): void {
  const { device, journal } = library;
  const { name: given, retired } = journal.fields('device', device.id);
  if (retired)
    throw new RethreadError(
      'refused',
      'This machine was retired from sync. "rethread sync setup PLACE" lets it in again, and "rethread sync off" leaves it out.',
    );
  if (given) return;
  const others = listDevices(library).filter(({ isThis }) => !isThis);
  const base = device.name.replace(/[^\p{L}\p{N}._-]/gu, '-').slice(0, 40);
  let name = base;
  for (let count = 2; others.some((other) => isSameName(other.name, name)); count++)
    name = `${base}-${count}`;
  journal.record('device', device.id, { name });
}

/** By its name, or the start of its id. */
function findDevice(library: Library, text: string): DeviceStatus {
  const devices = listDevices(library);
  const named = devices.filter(({ name, isThis }) => isSameName(name, text) || (isThis && text === 'this'));
  const [found, other] = named.length > 0 ? named : devices.filter(({ id }) => text && id.startsWith(text));
  const all = devices.map(({ name, id }) => `${name} (${id.slice(0, 8)})`).join(', ');
  if (!found) throw new RethreadError('not-found', `No machine is "${text}". There are: ${all}.`);
  if (other)
    throw new RethreadError('ambiguous', `"${text}" could be several machines. Give the id of one: ${all}.`);
  return found;
}

/** It must be one word, to be typed after `machine:`. */
export function checkDeviceName(name: string): void {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._-]{0,47}$/u.test(name) || isSameName(name, 'this'))
    throw new RethreadError(
      'usage',
      'A machine\'s name has up to 48 letters, digits, ".", "_" and "-", and is not "this".',
    );
}

export function renameDevice(library: Library, text: string, name: string): void {
  const { id } = findDevice(library, text);
  checkDeviceName(name);
  if (listDevices(library).some((other) => other.id !== id && isSameName(other.name, name)))
    throw new RethreadError('refused', `Another machine is called ${name}.`);
  library.journal.record('device', id, { name });
}

/** Returns its name. Its sessions stay, and it stops syncing when it hears of this. */
export function retireDevice(library: Library, text: string): string {
  const { id, name, isThis } = findDevice(library, text);
  if (isThis) throw new RethreadError('usage', 'That is this machine. "rethread sync off" stops it syncing.');
  library.journal.record('device', id, { retired: true });
  return name;
}
