declare module 'cross-spawn/lib/util/escape.js' {
  export function command(text: string): string;
  export function argument(text: string, isReadTwice: boolean): string;
}

declare module 'read-cmd-shim' {
  /** The script or program that one of npm's launchers runs, relative to the launcher. Throws for any other file. */
  export function sync(file: string): string;
}
