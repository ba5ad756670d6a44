module.exports = class User { kind = 'user'; };
