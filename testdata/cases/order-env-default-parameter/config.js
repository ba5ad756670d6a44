exports.mode = process.env.MODE || 'prod';
