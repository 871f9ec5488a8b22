import type { PackItem } from '../../core/context/pack.ts';
import type { Client } from '../client/client.ts';

/** A file or earlier messages that are switched off are no longer attached. */
export async function switchContextItem(
  { client, id }: { client: Client; id: string },
  { kind, id: item }: PackItem,
  isOn: boolean,
): Promise<void> {
  if (kind === 'message') await client.call('chat.selectEarlier', { id, selection: 'none' });
  else if (kind === 'file') await client.call('chat.detach', { id, attachment: item });
  else await client.call('chat.switchPackItem', { id, item, isOn });
}
