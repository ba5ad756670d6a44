exports.h = new Date(0).getHours();
