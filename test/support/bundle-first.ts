import { execFileSync } from 'node:child_process';

export default function bundleFirst() {
  execFileSync(process.execPath, ['scripts/bundle.cjs'], { stdio: 'inherit' });
}
