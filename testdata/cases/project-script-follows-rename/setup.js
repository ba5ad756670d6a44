global.base = 5;
