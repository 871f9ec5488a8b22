import { mcpServersJson, type McpSupport } from '../toolkit/mcp.ts';

export const mcp: McpSupport = { file: '~/.cursor/mcp.json', config: mcpServersJson };
