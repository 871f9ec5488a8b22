import fc from 'fast-check';
import { expect, test } from 'vitest';
import { AGENTS } from '../../../src/core/agents/agents.ts';
import { splitInjected } from '../../../src/core/agents/toolkit/injected.ts';
import { wrapContext } from '../../../src/core/session/attached-context.ts';
import { textOf } from '../../../src/core/session/model.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';

const split = (text) => splitInjected({ type: 'text', text });
const block = (tag) => `<${tag} from="host">\nRules.\n</${tag}>`;

test.each([
  `${block('system_instruction')}\n\nFix the tax`,
  `${block('in-app-browser-context')}${block('ide_selection')} Fix the tax`,
  `Fix the tax\n${block('environment_details')}\n${block('system-reminder')}\n`,
  `${block('ADDITIONAL_METADATA')}\n<user_request>\nFix the tax\n</user_request>`,
])('wrappers are context: %j', (text) => {
  expect(textOf(split(text))).toBe('Fix the tax');
});

test.each([
  `${block('context')}\n${block('task')}`,
  `${block('error_log')}\nWhy?`,
  `${block('date-picker')} does not open`,
  '<system-reminder> shows in titles',
  'Strip <system-reminder>this</system-reminder>',
  `Why is\n${block('system-reminder')}\nshown?`,
])('tags that a person wrote stay: %j', (text) => {
  expect(split(text)).toEqual([{ type: 'text', text }]);
});

test('splitting loses nothing but white space', () => {
  const piece = fc.constantFrom(
    '<hook_context>',
    '</hook_context>',
    '<task>',
    '</task>',
    '\n',
    ' ',
    'word',
    '<',
    '>',
  );
  const bare = (text) => text.replace(/\s/g, '');
  const property = fc.property(fc.array(piece, { maxLength: 14 }), (pieces) => {
    expect(
      bare(
        split(pieces.join(''))
          .map((part) => 'text' in part && part.text)
          .join(''),
      ),
    ).toBe(bare(pieces.join('')));
  });
  fc.assert(property, { seed: 15, numRuns: 1000 });
});

test.each(AGENTS)("a host application's text is no prompt in $name", (agent) => {
  const wrapper = block('system_instruction');
  const store = STORE_BUILDERS[agent.name](1, [`${wrapper}\nFix the tax`, 'Fixed.', wrapper, 'Noted.']);
  const [session] = readStore(agent, scratchHome(store.files));
  expect(session.prompts).toEqual(['Fix the tax']);
  expect(session.messages.filter(({ role }) => role === 'user')).toHaveLength(1);
});

test.each(AGENTS)('$name knows every kind of record in a plain session', (agent) => {
  const [session] = readStore(agent, scratchHome(STORE_BUILDERS[agent.name](1, ['Hi', 'Hello.']).files));
  expect(session.unknownKinds).toBeUndefined();
});

test.each(AGENTS)("Rethread's own context keeps its label and loses its tags in $name", (agent) => {
  const store = STORE_BUILDERS[agent.name](1, [`Go on\n\n${wrapContext('Notes', 'Be brief.')}`, 'Yes.']);
  const [{ parts }] = readStore(agent, scratchHome(store.files));
  expect(parts).toContainEqual({ type: 'context', label: 'Notes', text: 'Be brief.' });
});
