exports.mode = process.env.FRESH_MODE || 'unset';
