import { Options } from './options';

export { Filter, defaults } from './options';
export { Options };
export const version: string = require('../package.json').version;

export default function format(text: string, options: Options = {}): string {
  return options.filter ? options.filter(text) : text;
}

module.exports = format;
module.exports.default = format;
module.exports.version = version;
