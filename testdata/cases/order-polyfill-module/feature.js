exports.has = typeof fancyFetch;
