import type { Env } from '../../base/places.ts';

/** A Model Context Protocol server that an agent starts and talks to over standard input and output. */
export interface McpServer {
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly env: Readonly<Record<string, string>>;
}

export interface LaunchAdditions {
  /** They go before the launch's other arguments. */
  readonly args?: readonly string[];
  readonly env?: Env;
}

export interface LaunchPlace {
  readonly env: Env;
  /** Writes a file in Rethread's own cache, and gives its path. */
  readonly save: (name: string, text: string) => string;
}

/** How an agent is given an MCP server. */
export interface McpSupport {
  /** The settings file that the agent reads in this environment. `home` is the user's. */
  file(env: Env, home: string): string;
  /** What to merge into that file. */
  config(server: McpServer): string;
  /** The arguments of its own command that adds the server to the user's settings. Absent if it has none that asks nothing. */
  add?(server: McpServer, version: () => string): readonly string[] | undefined;
  /** Adds the server beside the user's own, for one launch. Absent if the agent has no way to. */
  launch?(server: McpServer, place: LaunchPlace): LaunchAdditions;
}

/** The shape that most agents share. `more` is added to the server's entry. */
export const mcpServersOf = ({ name, ...entry }: McpServer, more: object = {}) => ({
  mcpServers: { [name]: { ...entry, ...more } },
});

export const mcpServersJson = (server: McpServer): string => JSON.stringify(mcpServersOf(server), null, 2);

/** The usual form of `mcp add`. `options` go before the server's name. */
export const addArguments = ({ name, command, args, env }: McpServer, ...options: string[]): string[] => [
  'mcp',
  'add',
  ...options,
  name,
  ...Object.entries(env).map(([variable, value]) => `--env=${variable}=${value}`),
  '--',
  command,
  ...args,
];

/** Gemini CLI and its descendants want the program before the `--`. */
export function addArgumentsProgramFirst(server: McpServer): string[] {
  const words = addArguments(server, '--scope', 'user');
  const program = words.indexOf('--') + 1;
  return words.toSpliced(program, 1).toSpliced(words.indexOf(server.name) + 1, 0, server.command);
}

/** A JSON string, or a list of them, is TOML too. */
export function tomlFields({ command, args, env }: McpServer): string[] {
  const variables = Object.entries(env).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return [
    `command = ${JSON.stringify(command)}`,
    `args = ${JSON.stringify(args)}`,
    `env = {${variables.join(', ')}}`,
  ];
}

export const mcpServersToml = (server: McpServer): string =>
  [`[mcp_servers.${server.name}]`, ...tomlFields(server)].join('\n');
