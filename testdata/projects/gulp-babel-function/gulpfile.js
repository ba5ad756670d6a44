const { src, dest, parallel } = require('gulp');
const babel = require('gulp-babel');
const concat = require('gulp-concat');

const paths = { library: 'src/**/*.js', page: ['browser/*.js'] };

const library = () => src(paths.library).pipe(babel()).pipe(dest('lib'));
const page = () => src(paths.page).pipe(concat('page.js')).pipe(dest('dist'));

exports.page = page;
exports.default = parallel(library, page);
