global.NET = 8;
