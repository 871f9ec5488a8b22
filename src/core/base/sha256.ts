/** In hexadecimal. node:crypto is loaded on first use, which most commands never get to. */
export const sha256 = (text: string): string => process.getBuiltinModule('node:crypto').hash('sha256', text);
