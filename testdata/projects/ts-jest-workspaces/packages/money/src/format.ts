import fs from 'fs';

const currency = fs.readFileSync(`${__dirname}/../currency.txt`, 'utf8').trim();

export const format = (cents: number): string => `${(cents / 100).toFixed(2)} ${currency}`;
