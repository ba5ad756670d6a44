exports.parse = function (field) {
  const value = Number(field);
  return Number.isNaN(value) ? field : value;
};

exports.parseAll = (fields) => fields.map((field) => exports.parse(field));
