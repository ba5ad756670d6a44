module.exports = { test: (value) => value?.cents > 0, print: (value) => `${value.cents} ct` };
