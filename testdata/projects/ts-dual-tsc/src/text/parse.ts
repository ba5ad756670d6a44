import units from '../units.json';

export function parse(text: string): number {
  const [amount, unit] = text.split(' ');
  return Number(amount) * 1024 ** units.indexOf(unit);
}
