const { v4: uuid } = require('uuid');

exports.create = async () => ({ id: uuid() });
