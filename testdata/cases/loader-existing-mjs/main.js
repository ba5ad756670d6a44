import('./modern.mjs').then((m) => console.log(m.out));
