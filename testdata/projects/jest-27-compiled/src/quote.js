const core = require('@actions/core');
const Bank = require('./bank');
const settings = require('./settings');

exports.describeRate = () => `${core.getInput('prefix')}${settings.folder} ${new Bank().rate()}`;
