const { limitOf, Quota, isOver } = require('./quota');
const path = require('node:path');

exports.stage = process.env.STAGE;
exports.plans = path.join(__dirname, '..', 'data', 'plans', 'default.json');
exports.allows = (plan, used) => !isOver(new Quota(limitOf(plan)), used + 1);
