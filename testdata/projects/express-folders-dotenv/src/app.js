const { readdirSync } = require('fs');
const express = require('express');
const helmet = require('helmet');

const app = express();
app.use(helmet());
app.locals.shop = process.env.SHOP;
app.locals.mounted = [];

readdirSync(`${__dirname}/routes`).forEach((file) => {
  const mount = `/${file.replace('.js', '')}`;
  app.use(mount, require(`./routes/${file}`));
  app.locals.mounted.push(mount);
});

module.exports = app;
