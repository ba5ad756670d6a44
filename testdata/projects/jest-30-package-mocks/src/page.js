const service = require("./service");

module.exports = async (town) => `${town}: ${await service.degrees(town)}`;
