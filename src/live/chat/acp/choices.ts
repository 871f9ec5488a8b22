// An agent offers its model and mode as config options, or in two older ways. Here they are all choices.
import { type JsonObject, object, objects, string } from '../../../core/base/json.ts';
import type { Choice, Option, SlashCommand } from '../model.ts';

export interface AgentChoice extends Choice {
  readonly method: 'session/set_config_option' | 'session/set_mode' | 'session/set_model';
}

function optionsOf(items: unknown, key: string): Option[] {
  return objects(items).flatMap((item) => {
    const value = string(item[key]);
    if (!value) return optionsOf(item.options, key);
    return [{ value, label: string(item.name) ?? value, description: string(item.description) }];
  });
}

/** From the answer that opens a session, or from an update to its options. */
export function readChoices({ configOptions, modes, models }: JsonObject): AgentChoice[] {
  const choices = objects(configOptions).map((option): AgentChoice => {
    const id = string(option.id) ?? '';
    return {
      id,
      label: string(option.name) ?? id,
      category: string(option.category) ?? id,
      value: string(option.currentValue) ?? '',
      options: optionsOf(option.options, 'value'),
      method: 'session/set_config_option',
    };
  });
  const older = [
    ['model', 'Model', object(models).currentModelId, optionsOf(object(models).availableModels, 'modelId')],
    ['mode', 'Mode', object(modes).currentModeId, optionsOf(object(modes).availableModes, 'id')],
  ] as const;
  for (const [id, label, value, options] of older) {
    if (!choices.some(({ category }) => category === id))
      choices.push({
        id,
        label,
        category: id,
        value: string(value) ?? '',
        options,
        method: `session/set_${id}`,
      });
  }
  return choices.filter(({ options }) => options.length > 0);
}

export function paramsToSet({ id, method }: AgentChoice, value: string): JsonObject {
  return method === 'session/set_config_option' ? { configId: id, value } : { [`${id}Id`]: value };
}

export const readCommands = (commands: unknown): SlashCommand[] =>
  objects(commands).map(({ name, description, input }) => ({
    name: string(name) ?? '',
    description: string(description) ?? '',
    hint: string(object(input).hint),
  }));
