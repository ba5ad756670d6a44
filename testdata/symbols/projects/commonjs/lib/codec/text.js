const SEPARATOR = ',';

function split(line) {
  return line.split(SEPARATOR).map((field) => field.trim());
}

module.exports = { split, separator: SEPARATOR };
