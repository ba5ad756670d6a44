exports.fill = (grams) => `${grams} g`;
