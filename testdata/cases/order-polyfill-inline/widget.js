exports.agent = typeof window === 'undefined' ? 'none' : window.agent;
exports.last = [1, 2].last();
