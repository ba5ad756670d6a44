module.exports = { stage: 1 };
setTimeout(() => { module.exports = { stage: 2 }; }, 1);
