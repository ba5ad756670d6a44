module.exports = { info: (text) => process.stderr.write(`${text}\n`) };
