const self = module.exports = { a: () => 1, b: () => self.a() + 1 };
