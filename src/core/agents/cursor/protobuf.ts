const VARINT = 0;
const LENGTH_DELIMITED = 2;
const FIXED_SIZES: Partial<Record<number, number>> = { 1: 8, 5: 4 };

/** Every value of one `bytes` or `string` field of a protobuf message, up to any damage. */
export function bytesField(message: Buffer | undefined, field: number): Buffer[] {
  const values: Buffer[] = [];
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
    const type = tag % 8;
    if (type === VARINT) {
      varint();
      continue;
    }
    const size = type === LENGTH_DELIMITED ? varint() : FIXED_SIZES[type];
    if (size === undefined || !(at + size <= message.length)) break;
    if (tag === field * 8 + LENGTH_DELIMITED) values.push(message.subarray(at, at + size));
    at += size;
  }
  return values;
}
