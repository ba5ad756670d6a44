if (process.env.MAX_OPEN === '0') throw new Error('MAX_OPEN must be positive');

module.exports = { maxOpen: Number(process.env.MAX_OPEN ?? 3) };
