import units from '../units.json';

export function format(bytes: number): string {
  const step = Math.floor(Math.log(bytes) / Math.log(1024));
  return `${bytes / 1024 ** step} ${units[step]}`;
}
