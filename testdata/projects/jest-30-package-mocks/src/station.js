const axios = require("axios");

exports.read = async (town) => (await axios.get(`/towns/${town}`)).data;
