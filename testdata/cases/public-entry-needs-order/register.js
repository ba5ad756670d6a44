process.env.FRESH_R = 'on';
require('./hook');
