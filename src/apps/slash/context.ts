import type { ContextPack, PackItem } from '../../core/context/pack.ts';
import type { Outgoing } from '../../live/chat/model.ts';
import type { Client } from '../client/client.ts';

/** What a message takes along of the pack that is on screen. */
export const carriedOf = (pack: ContextPack | undefined): Outgoing['pack'] =>
  pack?.items.filter(({ isOn }) => isOn).map(({ label, text }) => ({ label, text }));

/** A file or earlier messages that are switched off are no longer attached. */
export async function switchContextItem(
  { client, id, forgetEarlier }: { client: Client; id: string; forgetEarlier: () => void },
  { kind, id: item }: PackItem,
  isOn: boolean,
): Promise<void> {
  if (kind === 'message') forgetEarlier();
  else if (kind === 'file') await client.call('chat.detach', { id, attachment: item });
  else await client.call('chat.switchPackItem', { id, item, isOn });
}
