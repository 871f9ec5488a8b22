const VARINT = 0;
const LENGTH_DELIMITED = 2;
const FIXED_SIZES: Partial<Record<number, number>> = { 1: 8, 5: 4 };

/** The numbers, strings, bytes and messages in a protobuf message, up to any damage. */
export function fieldsOf(message: Buffer | undefined): [field: number, value: number | Buffer][] {
  const fields: ReturnType<typeof fieldsOf> = [];
  let at = 0;
  const varint = () => {
    let value = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = message?.[at++] ?? 0;
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  };
  while (message && at < message.length) {
    const tag = varint();
    const [field, type] = [Math.floor(tag / 8), tag % 8];
    if (type === VARINT) {
      fields.push([field, varint()]);
      continue;
    }
    const size = type === LENGTH_DELIMITED ? varint() : FIXED_SIZES[type];
    if (size === undefined || !(at + size <= message.length)) break;
    if (type === LENGTH_DELIMITED) fields.push([field, message.subarray(at, at + size)]);
    at += size;
  }
  return fields;
}

/** Every value of one `bytes`, `string` or message field. */
export const bytesField = (message: Buffer | undefined, field: number): Buffer[] =>
  fieldsOf(message).flatMap(([own, value]) => (own === field && typeof value !== 'number' ? [value] : []));

export function numberField(message: Buffer | undefined, field: number): number | undefined {
  const value = fieldsOf(message).find(([own]) => own === field)?.[1];
  return typeof value === 'number' && Number.isSafeInteger(value) ? value : undefined;
}

/** Follows a path of field numbers into nested messages. */
export const nestedField = (message: Buffer | undefined, ...path: number[]): Buffer | undefined =>
  path.reduce<Buffer | undefined>((outer, field) => bytesField(outer, field)[0], message);

export const stringField = (message: Buffer | undefined, ...path: number[]): string | undefined =>
  nestedField(message, ...path)?.toString() || undefined;
