import { type Command, Option } from 'commander';
import { dataCommand } from './options.ts';

const commands = () => import('../commands/sync.ts');
const MACHINE_HELP = 'its name, or the start of its id';

export function addSyncCommands(program: Command): void {
  const sync = dataCommand(program, 'sync', 'share one history between your machines, end-to-end encrypted')
    .addOption(new Option('--background').hideHelp())
    .action(async (options) => (await commands()).syncNow(options));

  dataCommand(sync, 'setup', 'choose the storage that your machines share')
    .argument('<place>', 'a folder, s3://BUCKET/PREFIX or ssh://HOST/~/FOLDER')
    .option('--key-file <file>', 'the key from "rethread sync key"; "-" reads standard input')
    .option('--name <name>', "this machine's name (default: its host name)")
    .action(async (place, options) => (await commands()).setUp(place, options));

  dataCommand(sync, 'key', 'print the key, to give to the next machine').action(async (options) =>
    (await commands()).printKey(options),
  );

  dataCommand(sync, 'status', 'list the machines, when each was last seen and what is waiting').action(
    async (options) => (await commands()).status(options),
  );

  dataCommand(sync, 'rename', 'give this machine, or another, a new name')
    .usage('[options] [machine] <name>')
    .argument('<machine>', `${MACHINE_HELP} (default: this one)`)
    .argument('[name]')
    .action(async (first, second, options) =>
      (await commands()).rename(second === undefined ? 'this' : first, second ?? first, options),
    );

  dataCommand(sync, 'retire', 'have a machine stop syncing; its sessions stay')
    .argument('<machine>', MACHINE_HELP)
    .action(async (machine, options) => (await commands()).retire(machine, options));

  dataCommand(sync, 'off', 'stop syncing here, and forget the key; every session stays').action(
    async (options) => (await commands()).turnOff(options),
  );
}
