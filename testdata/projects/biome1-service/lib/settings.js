process.env.STAGE ??= 'staging';

exports.port = 8080;
