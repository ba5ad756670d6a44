const { execSync } = require('child_process');
const axios = require('axios');

module.exports = async () => `${execSync('hostname')} ${(await axios.get('/status')).data}`;
