/** The major and minor number in what `--version` printed. Development builds say 0.0.0, which tells nothing. */
export function releaseOf(printed: string): { major: number; minor: number } | undefined {
  const [, major, minor] = /(\d+)\.(\d+)\.\d/.exec(printed) ?? [];
  const release = { major: Number(major), minor: Number(minor) };
  return release.major > 0 || release.minor > 0 ? release : undefined;
}
